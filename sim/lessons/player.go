package lessons

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/indexq/indexq/sim/script"
)

// Beat is what a player shows between two steps.
type Beat struct {
	Number  int // how many steps have been made
	Caption string
	Choices []string // set while a question waits for a guess
	// Next is the command that the next step runs first, if any.
	Next string
	// Verdict judges the guess, after the command that the question was about.
	Verdict string
	Wrong   bool
	Result  *script.Result // of the step's last command, or of an expect that failed
	Earlier []string       // the commands that ran together, before that of Result
	Pane    string         // to bring to the front, if set

	Line, Lines  int // progress, in commands
	Asked, Right int
	Done         bool
}

// Player steps through a lesson.
type Player struct {
	session *script.Session
	left    []script.Command
	choices []*script.Cue
	beat    Beat
}

// NewPlayer returns a player before its first step.
func NewPlayer(l Lesson, s *script.Session) *Player {
	return &Player{session: s, left: l.Commands, beat: Beat{Lines: len(l.Commands)}}
}

// NoGuess steps past a question without answering it.
const NoGuess = -1

// silent commands take no step of their own.
func silent(c script.Command) bool {
	return slices.Contains([]string{"expect", "source", "connector"}, c.Verb)
}

// Step plays up to the next thing worth seeing. guess is an index into Choices.
func (p *Player) Step(ctx context.Context, guess int) (Beat, error) {
	b := &p.beat
	b.Number, b.Choices, b.Verdict, b.Wrong, b.Result, b.Earlier, b.Pane, b.Next = b.Number+1, nil, "", false, nil, nil, "", ""
	shown, together := false, false
	for ; len(p.left) > 0; p.left = p.left[1:] {
		c := p.left[0]
		if shown && !silent(c) && c.Verb != "choice" && (!together || c.Cue != nil) {
			break
		}
		if c.Cue != nil {
			shown, together = p.narrate(c.Cue) || shown, c.Cue.Kind == script.Together
			continue
		}
		result, err := p.session.Run(ctx, c)
		if err == nil && len(p.choices) > 0 && b.Choices == nil && !silent(c) {
			err = p.judge(ctx, guess)
		}
		if err != nil {
			return *b, err
		}
		if (!silent(c) || result.Failed()) && (b.Result == nil || !b.Result.Failed()) {
			if b.Result != nil {
				b.Earlier = append(b.Earlier, b.Result.Command)
			}
			b.Result, shown = &result, true
		}
	}
	if i := slices.IndexFunc(p.left, func(c script.Command) bool { return !silent(c) }); i >= 0 && p.left[i].Cue == nil {
		b.Next = p.left[i].Text
	}
	b.Line, b.Done = b.Lines-len(p.left), len(p.left) == 0
	return *b, nil
}

func (p *Player) narrate(cue *script.Cue) (shown bool) {
	switch cue.Kind {
	case script.Say, script.Ask:
		p.beat.Caption, p.choices = cue.Text, nil
		return true
	case script.Choice:
		p.beat.Choices, p.choices = append(p.beat.Choices, cue.Text), append(p.choices, cue)
	case script.Show:
		p.beat.Pane = cue.Text
	}
	return false
}

// judge asks the engine, not the lesson, which choice is right.
func (p *Player) judge(ctx context.Context, guess int) error {
	var right []string
	guessed := false
	for i, choice := range p.choices {
		holds, err := p.session.Holds(ctx, choice)
		if err != nil {
			return err
		}
		if holds {
			right, guessed = append(right, choice.Text), guessed || i == guess
		}
	}
	b, answer := &p.beat, fmt.Sprintf("The answer: %s.", strings.Join(right, "; or: "))
	if len(right) == 0 {
		answer = "None of the choices came true."
	}
	switch b.Caption = ""; {
	case guess < 0 || guess >= len(p.choices):
		b.Verdict = answer
	case guessed:
		b.Asked, b.Right, b.Verdict = b.Asked+1, b.Right+1, fmt.Sprintf("Right: %s.", p.choices[guess].Text)
	default:
		b.Asked, b.Wrong, b.Verdict = b.Asked+1, true, strings.TrimSpace(fmt.Sprintf("Not quite. %s %s", answer, p.choices[guess].Because))
	}
	p.choices = nil
	return nil
}

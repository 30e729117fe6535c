package lessons

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/indexq/indexq/sim/script"
)

// Beat is what a player shows between two steps.
type Beat struct {
	Number  int // how many steps have been made
	Caption string
	Choices []string // set while a question waits for a guess
	// Picture, if set, is shown in place of the pane. Its lines must not be wrapped.
	Picture []string
	// Next is the command that the next step runs first, if any.
	Next string
	// Coming is the next step, if that runs a command.
	Coming Preview
	// Verdict judges the guess, after the command that the question was about.
	Verdict string
	Wrong   bool
	Result  *script.Result // of the step's last command, or of an expect that failed
	Earlier []string       // the commands that ran together, before that of Result
	Pane    string         // to bring to the front, if set
	// Simulation, if set, is to be played to its end before the next step.
	Simulation *script.Simulation

	// Pause is how much longer than its reading time the beat stays up, when the script plays by itself.
	Pause time.Duration
	// Speed is the pace that the script has set, where 1 is normal.
	Speed float64

	Line, Lines  int // progress, in commands
	Asked, Right int
	Done         bool
}

// Preview is how a step begins.
type Preview struct{ Caption, Command string }

// Player steps through a lesson.
type Player struct {
	// OpensStill keeps commands out of the first step, so that an audience sees where the story starts.
	OpensStill bool

	session *script.Session
	left    []script.Command
	beat    Beat
	// question is the one that waits for its command, and answered the last whose command has run.
	question, answered question

	// The state of the step under way.
	hasContent bool // it has something to show
	hasCaption bool // it has a new caption, which must be seen before another replaces it
	together   bool // it takes in the commands up to the next cue
}

// NewPlayer returns a player before its first step.
func NewPlayer(l Lesson, s *script.Session) *Player {
	p := &Player{session: s, left: l.Commands, beat: Beat{Speed: 1}}
	for _, c := range l.Commands {
		if countsAsProgress(c) {
			p.beat.Lines++
		}
	}
	return p
}

// countsAsProgress is false for the lines of a picture, which are all shown at once.
func countsAsProgress(c script.Command) bool { return !c.IsCue(script.Picture) }

// NoGuess steps past a question without answering it.
const NoGuess = -1

// Step plays up to the next thing worth seeing. guess is an index into Choices.
func (p *Player) Step(ctx context.Context, guess int) (Beat, error) {
	p.beginStep()
	for len(p.left) > 0 && p.belongsToStep(p.left[0]) {
		command := p.left[0]
		if command.Cue != nil {
			p.narrate(command)
		} else if err := p.run(ctx, command, guess); err != nil {
			return p.beat, err
		}
		p.left = p.left[1:]
		if countsAsProgress(command) {
			p.beat.Line++
		}
	}
	next := slices.IndexFunc(p.left, func(c script.Command) bool { return !c.Silent() })
	if next >= 0 && p.left[next].Cue == nil {
		p.beat.Next = p.left[next].Text
	}
	p.beat.Coming = p.preview()
	p.beat.Done = len(p.left) == 0
	return p.beat, nil
}

func (p *Player) preview() Preview {
	caption, isNew := p.beat.Caption, false
	for _, c := range p.left {
		switch {
		case c.IsCue(script.Caption) && !isNew:
			caption, isNew = c.Cue.Text, c.Cue.Text != ""
		case c.Silent(), c.IsCue(script.Title, script.Show, script.Together, script.Speed):
		case c.Cue == nil:
			return Preview{Caption: caption, Command: c.Text}
		default:
			return Preview{}
		}
	}
	return Preview{}
}

func (p *Player) beginStep() {
	last := p.beat
	p.beat = Beat{
		Number:  last.Number + 1,
		Caption: last.Caption,
		Speed:   last.Speed,
		Line:    last.Line,
		Lines:   last.Lines,
		Asked:   last.Asked,
		Right:   last.Right,
	}
	p.hasContent, p.hasCaption = false, false
	p.together = false
}

func (p *Player) belongsToStep(c script.Command) bool {
	startsAction := c.Cue == nil && !c.Silent() || c.IsCue(script.Together)
	switch {
	case p.hasCaption && c.IsCue(script.Caption, script.Say, script.Ask):
		return false
	case p.OpensStill && p.beat.Number == 1 && startsAction:
		return false
	case !p.hasContent || c.Silent():
		return true
	case c.Cue == nil:
		return p.together
	}
	return c.Cue.Kind == script.Choice || c.Cue.Kind == script.Pause
}

func (p *Player) narrate(c script.Command) {
	cue := c.Cue
	p.together = cue.Kind == script.Together
	switch cue.Kind {
	case script.Say, script.Ask:
		p.beat.Caption = cue.Text
		p.question = question{line: c.Line}
		p.hasContent = true
	case script.Caption:
		p.beat.Caption = cue.Text
		p.hasCaption = cue.Text != ""
	case script.Picture:
		p.beat.Picture = append(p.beat.Picture, cue.Text)
	case script.Choice:
		p.beat.Choices = append(p.beat.Choices, cue.Text)
		p.question.choices = append(p.question.choices, cue)
	case script.Show:
		p.beat.Pane = cue.Text
	case script.Simulate:
		p.beat.Simulation = cue.Simulation
		p.hasContent = true
	case script.Pause:
		p.beat.Pause += cue.Duration
		p.hasContent = true
	case script.Speed:
		p.beat.Speed = cue.Factor
	}
}

func (p *Player) run(ctx context.Context, c script.Command, guess int) error {
	result, err := p.session.Play(ctx, c)
	if err != nil {
		return err
	}
	if !c.Silent() || result.Failed() {
		p.showResult(result)
	}
	questionWasShown := len(p.question.choices) > 0 && p.beat.Choices == nil
	if questionWasShown && !c.Silent() {
		return p.judge(ctx, guess)
	}
	return nil
}

// showResult never replaces a failed expectation.
func (p *Player) showResult(result script.Result) {
	earlier := p.beat.Result
	if earlier != nil && earlier.Failed() {
		return
	}
	if earlier != nil {
		p.beat.Earlier = append(p.beat.Earlier, earlier.Command)
	}
	p.beat.Result = &result
	p.hasContent = true
}

func (p *Player) judge(ctx context.Context, guess int) error {
	q := p.question
	for i, choice := range q.choices { // the engine, and not the lesson, says which are right
		holds, err := p.session.Holds(ctx, choice)
		if err != nil {
			return err
		}
		if holds {
			q.right = append(q.right, i)
		}
	}
	p.answered, p.question = q, question{}
	p.beat.Caption = ""
	if guess < 0 || guess >= len(q.choices) {
		p.beat.Verdict = q.answer()
		return nil
	}
	p.beat.Asked++
	if slices.Contains(q.right, guess) {
		p.beat.Right++
		p.beat.Verdict = fmt.Sprintf("Right: %s.", q.choices[guess].Text)
		return nil
	}
	p.beat.Wrong = true
	p.beat.Verdict = strings.TrimSpace(fmt.Sprintf("Not quite. %s %s", q.answer(), q.choices[guess].Because))
	return nil
}

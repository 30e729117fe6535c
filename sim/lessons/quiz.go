package lessons

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/indexq/indexq/engine"
	"github.com/indexq/indexq/sim/app"
	"github.com/indexq/indexq/sim/script"
)

// question is an ask with its choices.
type question struct {
	line    int
	choices []*script.Cue
	right   []int // indexes into choices
}

func (q *question) answer() string {
	if len(q.right) == 0 {
		return "None of the choices came true."
	}
	var texts []string
	for _, i := range q.right {
		texts = append(texts, q.choices[i].Text)
	}
	return fmt.Sprintf("The answer: %s.", strings.Join(texts, "; or: "))
}

// mostChoices is how many the digit keys can pick from.
const mostChoices = 9

// QuizError is a question that does not have exactly one right answer among two or more.
type QuizError struct {
	Line           int
	Right, Choices int
}

func (e *QuizError) Error() string {
	if e.Choices == 1 {
		return fmt.Sprintf("line %d: the question has only one choice", e.Line)
	}
	return fmt.Sprintf("line %d: %d of the question's %d choices are right, and exactly one should be",
		e.Line, e.Right, e.Choices)
}

// playable reports whether a learner can still be both right and wrong.
func (e *QuizError) playable() bool { return e.Right > 0 && e.Right < e.Choices }

// CheckQuiz plays the questions of a script in a new store, and returns those that are broken. Its error is for a
// question that cannot be played. It writes no file, and does nothing for a script with no questions.
func CheckQuiz(ctx context.Context, commands []script.Command) (broken []*QuizError, err error) {
	if !slices.ContainsFunc(commands, func(c script.Command) bool { return c.IsCue(script.Ask, script.Choice) }) {
		return nil, nil
	}
	if err := checkOrder(commands); err != nil {
		return nil, err
	}
	lesson := Lesson{Commands: commands}
	err = app.With(ctx, engine.Options{}, "", func(ctx context.Context, a *app.App) error {
		p := NewPlayer(lesson, script.NewSession(a))
		for {
			beat, err := p.Step(ctx, NoGuess)
			if q := p.answered; beat.Verdict != "" && (len(q.right) != 1 || len(q.choices) == 1) {
				broken = append(broken, &QuizError{Line: q.line, Right: len(q.right), Choices: len(q.choices)})
			}
			if err != nil || beat.Done {
				return err
			}
		}
	})
	return broken, err
}

// checkOrder wants each question followed by its choices, and those by a command.
func checkOrder(commands []script.Command) error {
	steps := slices.DeleteFunc(slices.Clone(commands), func(c script.Command) bool {
		return c.Silent() || c.IsCue(script.Show, script.Together, script.Pause, script.Speed)
	})
	end := script.Command{Cue: &script.Cue{Kind: script.Title}}
	var previous script.Command
	choices := 0
	for _, c := range append(steps, end) {
		isChoice := c.IsCue(script.Choice)
		switch {
		case previous.IsCue(script.Ask) && !isChoice:
			return fmt.Errorf("line %d: the question has no choices", previous.Line)
		case isChoice && !previous.IsCue(script.Ask, script.Say, script.Choice):
			return fmt.Errorf("line %d: the choice has no question; put an ask before it", c.Line)
		case isChoice && choices == mostChoices:
			return fmt.Errorf("line %d: a question can have at most %d choices", c.Line, mostChoices)
		case isChoice:
			choices++
		case choices > 0 && c.Cue != nil:
			return fmt.Errorf("line %d: the choices need a command after them, for the question to be about", previous.Line)
		default:
			choices = 0
		}
		previous = c
	}
	return nil
}

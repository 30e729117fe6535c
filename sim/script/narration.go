package script

import (
	"context"

	"github.com/indexq/indexq/engine/text"
)

// CueKind is what a cue asks of whoever plays the script.
type CueKind uint8

// The cues.
const (
	Title CueKind = iota
	Say
	Ask
	Choice
	Show
	Together
)

// Cue is narration. Its texts are safe to print.
type Cue struct {
	Kind CueKind
	Text string
	// Because is what a learner who makes this choice is told.
	Because string
	check   expectation
}

func narrationVerbs() []*verb {
	cue := func(kind CueKind, more func(*args, *Cue)) func(*args) action {
		return func(a *args) action {
			a.cue = &Cue{Kind: kind, Text: text.Safe(a.need("a text"))}
			if more != nil {
				more(a, a.cue)
			}
			return func(*running) error { return nil }
		}
	}
	return []*verb{
		declare("title TEXT", "Name a lesson.", cue(Title, nil)),
		declare("say TEXT", "Show a caption.", cue(Say, nil)),
		declare("ask TEXT", "Ask the learner to predict the next command. Choices follow.", cue(Ask, nil)),
		declare("choice TEXT EXPECTATION [because=TEXT]", "Offer an answer. It is right if the expectation, written as after expect, holds after the command.",
			cue(Choice, func(a *args, c *Cue) {
				c.Because = text.Safe(a.option("because"))
				c.check = parseExpectation(a)
			})),
		declare("together", "Play the commands up to the next narration as one step.", func(a *args) action {
			a.cue = &Cue{Kind: Together}
			return func(*running) error { return nil }
		}),
		declare("show queues|traversal|calls|doctor", "Bring a pane to the front.", cue(Show, func(a *args, c *Cue) {
			c.Text = choose(a, "pane", c.Text, []string{"queues", "traversal", "calls", "doctor"})
		})),
	}
}

// Holds reports whether a choice is right as things are now.
func (s *Session) Holds(ctx context.Context, choice *Cue) (bool, error) {
	instead, err := choice.check(&running{Session: s, ctx: ctx})
	return instead == "", err
}

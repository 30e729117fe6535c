package script

import (
	"context"
	"strings"
	"time"
	"unicode"

	"github.com/indexq/indexq/engine/text"
)

// CueKind is what a cue asks of whoever plays the script.
type CueKind uint8

// The cues. Each is made by the command of the same name.
const (
	Title CueKind = iota
	Say
	Ask
	Choice
	Show
	Together
	Caption
	Picture
	Pause
	Speed
	Simulate
)

// Cue is narration. It does nothing unless the script is played. Its texts are safe to print.
type Cue struct {
	Kind CueKind
	Text string
	// Because is what a learner who makes this Choice is told.
	Because string
	// Duration is how long a Pause lasts.
	Duration time.Duration
	// Factor is the pace that a Speed sets, where 1 is normal.
	Factor float64
	// Simulation is what Simulate runs.
	Simulation *Simulation

	check expectation // of a Choice
}

// narrating returns the action of a command that is only a cue.
func narrating(a *args, cue Cue) action {
	cue.Text = safeProse(cue.Text)
	cue.Because = safeProse(cue.Because)
	a.command.Cue = &cue
	return func(*execution) error { return nil }
}

// safeProse shows a no-break space, which word processors put into pasted text, as a space and not as an escape.
func safeProse(s string) string {
	return text.Safe(strings.Map(func(r rune) rune {
		if unicode.Is(unicode.Zs, r) {
			return ' '
		}
		return r
	}, s))
}

// Holds reports whether a choice is right as things are now.
func (s *Session) Holds(ctx context.Context, choice *Cue) (bool, error) {
	instead, err := choice.check(&execution{Session: s, ctx: ctx})
	return instead == "", err
}

// textVerb defines a cue that takes nothing but a text.
func textVerb(name string, kind CueKind, help string) *verb {
	parse := func(a *args) action { return narrating(a, Cue{Kind: kind, Text: a.required("a text")}) }
	return &verb{name: name, operands: "TEXT", help: help, parse: parse}
}

package script

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"
	"unicode"

	"github.com/indexq/indexq/engine/text"
)

// CueKind is what a cue asks of whoever plays the script.
type CueKind string

// The cues. Each is the name of the command that makes it.
const (
	Title    CueKind = "title"
	Say      CueKind = "say"
	Ask      CueKind = "ask"
	Choice   CueKind = "choice"
	Show     CueKind = "show"
	Together CueKind = "together"
	Caption  CueKind = "caption"
	Picture  CueKind = "picture"
	Pause    CueKind = "pause"
	Speed    CueKind = "speed"
	Simulate CueKind = "simulate"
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

	check action // of a Choice
}

// Simulation holds the options of the command simulate, as indexq sim takes them. An empty one has its default.
type Simulation struct {
	Strategy, Bug, Faults string
	Docs                  int
	Seed                  uint64
}

// The bounds of any speed at which a script plays.
const SlowestSpeed, FastestSpeed = 0.1, 100.0

var narrationVerbs = []*Verb{{
	usage: "title TEXT",
	Help:  "Give a lesson or a demo its title.",
	parse: parseText,
}, {
	usage: "say TEXT",
	Help:  "Show a text, as a step of its own.",
	parse: parseText,
}, {
	usage: "caption [TEXT]",
	Help:  "Show a text together with the commands that follow. Without TEXT, remove it.",
	parse: func(a *args) action { return narrating(a, Cue{Text: a.prose()}) },
}, {
	usage: "picture TEXT",
	Help:  "Add a line to a picture, which the next say shows in place of the pane. Spaces are kept.",
	parse: parseText,
}, {
	usage: "ask TEXT",
	Help:  "Ask the learner to predict what the next command does. The choices follow.",
	parse: parseText,
}, {
	usage: "choice TEXT EXPECTATION [because=TEXT]",
	Help: "Offer an answer. It is right if EXPECTATION, written as after expect, holds once the next command has run. " +
		"A learner who picks a wrong answer is shown its because=.",
	parse: func(a *args) action {
		cue := Cue{Text: a.required("a text"), Because: a.option("because"), check: parseExpectation(a)}
		a.command.traits &^= expectsRefusal // a choice only offers that as an answer
		return narrating(a, cue)
	},
}, {
	usage: "together",
	Help:  "Play the commands up to the next narration as one step.",
	parse: func(a *args) action { return narrating(a, Cue{}) },
}, {
	usage:  "show PANE",
	Help:   "Bring a pane to the front, by the name on its tab: queues, traversal, calls, doctor, sim and so on.",
	traits: allowedInPast,
	parse: func(a *args) action {
		pane := strings.ToLower(a.required("the name of a pane"))
		if pane == "simulator" {
			pane = "sim"
		}
		return narrating(a, Cue{Text: pane})
	},
}, {
	usage: "simulate [strategy=S] [bug=NAME] [faults=F,F] [docs=N] [seed=N]",
	Help: "Play a simulation to its end in the Sim pane. The panes show its store until the next command that is no " +
		"narration. The options are those of indexq sim.",
	parse: func(a *args) action {
		return narrating(a, Cue{Simulation: &Simulation{
			Strategy: a.option("strategy"),
			Bug:      a.option("bug"),
			Faults:   a.option("faults"),
			Docs:     a.naturalOption("docs"),
			Seed:     uint64(a.naturalOption("seed")),
		}})
	},
}, {
	usage: "pause [DURATION]",
	Help:  "Leave the screen as it is for longer, 2s unless given. The store's clock does not move.",
	parse: func(a *args) action {
		const longest = 10 * time.Minute
		duration := a.duration(cmp.Or(a.optional(), "2s"))
		if duration > longest {
			a.failf("a pause lasts at most %s; to move the store's clock, use advance", text.Duration(longest))
		}
		return narrating(a, Cue{Duration: duration})
	},
}, {
	usage: "speed FACTOR",
	Help:  "Play what follows faster or slower: 2 is twice the normal pace, and 0.5 is half.",
	parse: func(a *args) action {
		written := a.required("a factor")
		factor, err := strconv.ParseFloat(written, 64)
		inRange := err == nil && factor >= SlowestSpeed && factor <= FastestSpeed
		if !inRange {
			a.failf("the speed must be a number from %g to %g, not %s", SlowestSpeed, FastestSpeed, text.Brief(written))
		}
		return narrating(a, Cue{Factor: factor})
	},
}}

// narrating returns the action of a command that is only a cue.
func narrating(a *args, cue Cue) action {
	cue.Kind = CueKind(a.verb.Name)
	cue.Text, cue.Because = safeProse(cue.Text), safeProse(cue.Because)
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

func parseText(a *args) action {
	if len(a.words) == 0 {
		a.required("a text")
	}
	return narrating(a, Cue{Text: a.prose()})
}

// Holds reports whether a choice is right as things are now.
func (s *Session) Holds(ctx context.Context, choice *Cue) (bool, error) {
	err := choice.check(&execution{Session: s, ctx: ctx})
	if _, failed := errors.AsType[failedCheck](err); failed {
		return false, nil
	}
	return err == nil, err
}

// CheckPanes refuses a script that shows a pane with none of these names. Only the screen knows its panes.
func CheckPanes(commands []Command, names []string) error {
	for _, c := range commands {
		if !c.IsCue(Show) {
			continue
		}
		if _, err := text.Choose("pane", c.Cue.Text, names); err != nil {
			return fmt.Errorf("line %d: %w", c.Line, err)
		}
	}
	return nil
}

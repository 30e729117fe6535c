package script

import (
	"cmp"
	"context"
	"fmt"
	"strconv"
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
	parse := func(a *args) action {
		if len(a.words) == 0 {
			a.required("a text")
		}
		return narrating(a, Cue{Kind: kind, Text: a.prose()})
	}
	return &verb{name: name, operands: "TEXT", help: help, parse: parse}
}

// prose takes the rest of the line as one text, so that a sentence needs no quotes.
func (a *args) prose() string {
	words := a.takeRest()
	if len(words) == 1 {
		return words[0].whole()
	}
	written := make([]string, len(words))
	for i, w := range words {
		written[i] = w.String()
	}
	return strings.Join(written, " ")
}

var titleVerb = textVerb("title", Title, "Give a lesson or a demo its title.")

var sayVerb = textVerb("say", Say, "Show a text, as a step of its own.")

var captionVerb = &verb{
	name:     "caption",
	operands: "[TEXT]",
	help:     "Show a text together with the commands that follow. Without TEXT, remove it.",
	parse:    func(a *args) action { return narrating(a, Cue{Kind: Caption, Text: a.prose()}) },
}

var pictureVerb = textVerb("picture", Picture,
	"Add a line to a picture, which the next say shows in place of the pane. Spaces are kept.")

var askVerb = textVerb("ask", Ask,
	"Ask the learner to predict what the next command does. The choices follow.")

var choiceVerb = &verb{
	name:     "choice",
	operands: "TEXT EXPECTATION",
	options:  []option{{name: "because", value: "TEXT"}},
	help: "Offer an answer. It is right if EXPECTATION, written as after expect, holds once the next command has run. " +
		"A learner who picks a wrong answer is shown its because=.",
	parse: func(a *args) action {
		cue := Cue{Kind: Choice, Text: a.required("a text"), Because: a.option("because")}
		cue.check, _ = parseExpectation(a)
		return narrating(a, cue)
	},
}

var togetherVerb = &verb{
	name:  "together",
	help:  "Play the commands up to the next narration as one step.",
	parse: func(a *args) action { return narrating(a, Cue{Kind: Together}) },
}

var showVerb = &verb{
	name:     "show",
	operands: "PANE",
	help:     "Bring a pane to the front, by the name on its tab: queues, traversal, calls, doctor, sim and so on.",
	traits:   allowedInPast,
	parse: func(a *args) action {
		pane := strings.ToLower(a.required("the name of a pane"))
		if pane == "simulator" {
			pane = "sim"
		}
		return narrating(a, Cue{Kind: Show, Text: pane})
	},
}

// CheckPanes refuses a script that shows a pane with none of these names. Only the screen knows its panes.
func CheckPanes(commands []Command, names []string) error {
	for _, c := range commands {
		if c.Cue == nil || c.Cue.Kind != Show {
			continue
		}
		if _, err := text.Choose("pane", c.Cue.Text, names); err != nil {
			return fmt.Errorf("line %d: %w", c.Line, err)
		}
	}
	return nil
}

// Simulation holds the options of the command simulate, as indexq sim takes them. An empty one has its default.
type Simulation struct {
	Strategy, Bug, Faults string
	Docs                  int
	Seed                  uint64
}

var simulateVerb = &verb{
	name: "simulate",
	options: []option{
		{name: "strategy", value: "S"},
		{name: "bug", value: "NAME"},
		{name: "faults", value: "F,F"},
		{name: "docs", value: "N"},
		{name: "seed", value: "N"},
	},
	help: "Play a simulation to its end in the Sim pane. The panes show its store until the next command that is no " +
		"narration. The options are those of indexq sim.",
	parse: func(a *args) action {
		return narrating(a, Cue{Kind: Simulate, Simulation: &Simulation{
			Strategy: a.option("strategy"),
			Bug:      a.option("bug"),
			Faults:   a.option("faults"),
			Docs:     a.natural("docs", a.option("docs")),
			Seed:     uint64(a.natural("seed", a.option("seed"))),
		}})
	},
}

const longestPause = 10 * time.Minute

var pauseVerb = &verb{
	name:     "pause",
	operands: "[DURATION]",
	help:     "Leave the screen as it is for longer, 2s unless given. The store's clock does not move.",
	parse: func(a *args) action {
		written, _ := a.optional()
		duration := a.duration(cmp.Or(written, "2s"))
		if duration > longestPause {
			a.fail(fmt.Errorf("a pause lasts at most %s; to move the store's clock, use advance", text.Duration(longestPause)))
		}
		return narrating(a, Cue{Kind: Pause, Duration: duration})
	},
}

// The bounds of any speed at which a script plays.
const SlowestSpeed, FastestSpeed = 0.1, 100.0

var speedVerb = &verb{
	name:     "speed",
	operands: "FACTOR",
	help:     "Play what follows faster or slower: 2 is twice the normal pace, and 0.5 is half.",
	parse: func(a *args) action {
		written := a.required("a factor")
		factor, err := strconv.ParseFloat(written, 64)
		inRange := err == nil && factor >= SlowestSpeed && factor <= FastestSpeed
		if !inRange {
			a.fail(fmt.Errorf("the speed must be a number from %g to %g, not %s",
				SlowestSpeed, FastestSpeed, text.Brief(written)))
		}
		return narrating(a, Cue{Kind: Speed, Factor: factor})
	},
}

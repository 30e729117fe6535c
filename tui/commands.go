package tui

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/indexq/indexq/engine"
	"github.com/indexq/indexq/engine/explain"
	"github.com/indexq/indexq/engine/text"
	"github.com/indexq/indexq/sim/script"
)

// report is what the box at the bottom says.
type report struct {
	title string
	lines []string
	rules engine.Rules
	bad   bool
	seq   uint64 // the newest call when it was made
	// keptUntil is the tick from which a connector's call may take its place.
	keptUntil int
}

const readingTime = 50 // ticks

func reportOf(e engine.Entry) report {
	return report{title: fmt.Sprintf("#%d %s: %s", e.Seq, explain.Summarize(e).Who, strings.TrimPrefix(script.Format(e.Call), "# ")),
		lines: []string{explain.Call(e)}, rules: e.Rules, bad: e.Refusal != nil, seq: e.Seq}
}

func (m *model) tell(title string, lines ...string) {
	m.calls.explaining = false
	m.report = report{title: title, seq: m.now.newest, keptUntil: m.ticks + readingTime}
	for _, line := range lines {
		m.report.lines = append(m.report.lines, text.Safe(line))
	}
}

func (m *model) showReport() {
	r := m.shownReport()
	lines := r.lines
	if m.lesson != nil {
		_, lines = m.lesson.frame(r, lines, m.width-4)
	}
	m.overlay = &pager{title: r.title, lines: slices.Concat(lines, describeRules(r.rules))}
}

func (m *model) welcome() {
	switch {
	case m.url != "":
		m.tell("Welcome", "Point a connector at "+m.url+" (indexq connect java|go|python|node|curl prints how).",
			"Press 3 to watch its calls, and 4 for the mistakes that they reveal.")
	case m.world.Folder != nil:
		m.tell("Welcome", "Press t to traverse the folder, or n to go call by call. Then edit or delete a file in another window, and traverse again.")
	case m.world.Engine.Seq() == 0:
		m.tell("Welcome", "This store is empty. Press p to push an item, 2 to traverse a sample repository into it, or L for short lessons.")
	default:
		m.tell("Welcome", "This is a connector's indexing queue. Press o to poll it, i to index the row under the cursor, and u to undo anything.",
			"Press 2 to watch a traversal find a deletion, or L for short lessons.")
	}
	m.report.keptUntil = 0
}

// command builds a line from a verb and words, which it quotes.
func command(verb string, words ...string) string {
	for _, w := range words {
		verb += " " + text.Word(w)
	}
	return verb
}

// option is empty if its value is.
func option(name, value string) string {
	if value == "" {
		return ""
	}
	return " " + name + "=" + text.Word(value)
}

// run runs lines as one action, after asking if they would remove something.
func (m *model) run(lines ...string) {
	var commands []script.Command
	for _, line := range lines {
		c, err := script.ParseLine(line)
		if err != nil {
			m.tell(text.Safe(line), err.Error())
			m.report.bad = true
			return
		}
		if c.Verb != "" {
			commands = append(commands, c)
		}
	}
	switch {
	case len(commands) == 0:
	case m.rewound != nil && !slices.Contains([]string{"source", "compare", "save", "pass", "reject", "break", "fault", "ignore"}, commands[0].Verb):
		m.tell("Rewound", "The past is read only. Press esc to return to the present.")
	case commands[0].Removes != nil:
		m.confirmRemoval(commands)
	default:
		m.execute(commands, true)
	}
}

func (m *model) execute(commands []script.Command, reported bool) {
	s := m.stage
	m.do(func(ctx context.Context) (func(), error) {
		before := s.world.Engine.Seq()
		results, err := s.session.RunAsOne(ctx, commands)
		source, seq := s.session.Source(), s.world.Engine.Seq()
		return func() {
			if m.setSource(source); reported {
				s.calm = before
				m.present(results, seq)
			}
		}, err
	})
}

func (m *model) setSource(source string) {
	if source != m.source {
		m.source, m.sourceChosen = source, true
		m.queues, m.traversal.table = &queuesPane{marks: map[string]bool{}, order: m.queues.order}, window[document]{}
	}
}

// present shows the last result, or the first that went wrong.
func (m *model) present(results []script.Result, seq uint64) {
	r := results[len(results)-1]
	failed := slices.DeleteFunc(slices.Clone(results), func(r script.Result) bool { return r.OK })
	if len(failed) > 0 {
		r, m.traversal.playing = failed[0], false
	}
	m.calls.explaining = false
	m.report = report{title: r.Command, lines: r.Text, rules: r.Fired, bad: !r.OK, seq: seq, keptUntil: m.ticks + readingTime}
	if len(results) > 1 && !strings.HasPrefix(results[0].Command, "source ") {
		m.report.title += fmt.Sprintf(" (%d commands, %d refused)", len(results), len(failed))
	}
	if len(r.Text) == 0 {
		m.report.lines = []string{"Done."}
	}
	if r.Touched != "" {
		m.queues.reveal, m.traversal.reveal = r.Touched, r.Touched
	}
	switch verb, _, _ := strings.Cut(r.Command, " "); {
	case verb == "ignore":
		m.doctor.ignoreChanges++
	case m.lesson == nil && r.OK && slices.Contains([]string{"list", "get", "history", "calls", "doctor", "compare"}, verb) && len(r.Lines()) > 1:
		m.overlay = &pager{title: r.Command, lines: r.Lines()}
	}
}

func (m *model) confirmRemoval(commands []script.Command) {
	s, source := m.stage, m.source
	m.do(func(context.Context) (func(), error) {
		var all engine.Loss
		err := s.world.Engine.Look(func(v *engine.View) error {
			for _, c := range commands {
				call := *c.Removes
				call.Source = source
				loss, err := v.WouldRemove(call, lossesShown)
				if err != nil {
					return err
				}
				all = engine.Loss{Count: all.Count + loss.Count, Contained: all.Contained + loss.Contained, Sample: append(all.Sample, loss.Sample...)}
			}
			return nil
		})
		return func() {
			if all.Count == 0 {
				m.execute(commands, true)
				return
			}
			question := commands[0].Text
			if len(commands) > 1 {
				question += fmt.Sprintf(" and %d more", len(commands)-1)
			}
			m.overlay = &pager{title: question + "?", lines: describeLoss(all), confirm: func() { m.execute(commands, true) }}
		}, err
	})
}

package tui

import (
	"fmt"
	"slices"
	"strings"

	"github.com/indexq/indexq/sim/script"
)

// binding is a key with its help. One with a hint shows in the footer.
type binding struct {
	keys       []string
	hint, help string
	shown      string // in the footer, if not the first key
	run        func(*model)
}

func (b binding) label() string {
	names := strings.NewReplacer(" ", "space", "pgdown", "pgdn", "down", "↓", "pgup", "pgup", "up", "↑", "left", "←", "right", "→")
	labels := make([]string, len(b.keys))
	for i, key := range b.keys {
		labels[i] = names.Replace(key)
	}
	return strings.Join(labels, " ")
}

func key(keys, hint, help string, run func(*model)) binding {
	b := binding{keys: strings.Fields(keys), hint: hint, help: help, run: run}
	if i := slices.Index(b.keys, "space"); i >= 0 {
		b.keys[i] = " "
	}
	return b
}

func runs(line string) func(*model) { return func(m *model) { m.run(line) } }

// bindings lists the keys in force. The first for a key wins.
func (m *model) bindings() (all []binding) {
	if len(m.now.debugger.Held) > 0 {
		all = heldBindings()
	}
	if m.rewound != nil {
		all = append(all, rewoundBindings()...)
	}
	if m.lesson != nil {
		all = append(all, m.lesson.bindings()...)
	}
	return slices.Concat(all, m.pane().bindings(), globalBindings())
}

func heldBindings() []binding {
	// The number is that of the request on the screen, whose client may have left since.
	oldest := func(format string) func(*model) {
		return func(m *model) { m.run(fmt.Sprintf(format, m.now.debugger.Held[0].Number)) }
	}
	return []binding{
		key("P", "pass", "let the held request run", oldest("pass %d")),
		key("F", "fail", "fail it with a 503", oldest("reject %d")),
		key("T", "to next", "let it run, and hold the next request", oldest("pass %d step")),
		key("V", "view", "show the request, and all that it would remove", (*model).inspectHeld),
	}
}

func rewoundBindings() []binding {
	return []binding{
		key("esc", "present", "return to the present", (*model).returnToPresent),
		key("=", "compare", "compare this moment with the present, or with another", func(m *model) {
			m.askCommand(fmt.Sprintf("compare %d %d", *m.rewound, m.now.newest))
		}),
	}
}

func globalBindings() []binding {
	all := []binding{
		key("u", "undo", "undo", runs("undo")),
		key("R ctrl+r", "", "redo", runs("redo")),
		key("+", "clock", "advance the clock", func(m *model) {
			m.overlay = newForm("Advance the clock", func(v []string) []string { return []string{command("advance", v[0])} }, input("by", "4h"))
		}),
		key(":", "command", "type a command; tab completes, ↑ recalls", func(m *model) { m.askCommand("") }),
		key("v", "", "show the whole of the last result, and its rules", (*model).showReport),
		key("S", "", "switch the data source", (*model).chooseSource),
		key("[", "", "rewind the tables by one call", func(m *model) { m.rewind(-1) }),
		key("]", "", "wind them forward by one call", func(m *model) { m.rewind(1) }),
		key("{", "", "rewind by 50 calls", func(m *model) { m.rewind(-50) }),
		key("}", "", "wind forward by 50 calls", func(m *model) { m.rewind(50) }),
		key("L", "", "lessons", (*model).chooseLesson),
		key("?", "help", "all keys and commands", (*model).help),
		key("q", "", "quit; so does ctrl+c", func(m *model) { m.quitting = true }),
	}
	for i, name := range []string{"queues", "traversal", "calls", "doctor", "simulator"} {
		all = append(all, key(fmt.Sprint(i+1), "", "show the "+name, func(m *model) { m.front = i }))
	}
	return all
}

func (m *model) rewind(by int) {
	at := m.now.newest
	if m.rewound != nil {
		at = *m.rewound
	}
	m.rewindTo(uint64(max(int(m.now.oldest)-1, int(at)+by)))
}

func (m *model) rewindTo(seq uint64) {
	m.report = report{title: "The start of the journal"} // until the reading finds the call
	if m.rewound, m.calm = &seq, max(seq, 1)-1; seq > m.now.newest {
		m.returnToPresent()
	}
}

func (m *model) returnToPresent() {
	m.rewound, m.calm = nil, m.now.newest
	m.tell("The present", "The tables are live again.")
}

func (m *model) chooseSource() {
	sources := slices.Clone(m.now.sources)
	m.overlay = &menu{title: "Data source", options: append(slices.Clone(sources), "another…"), choose: func(i int) {
		if i == len(sources) {
			m.askCommand("source ")
		} else {
			m.run(command("source", sources[i]))
		}
	}}
}

type keyGroup struct {
	name     string
	bindings []binding
}

// keyGroups is the key reference: the panes, then the rest.
func keyGroups() (groups []keyGroup) {
	for _, p := range []pane{&queuesPane{}, &traversalPane{}, &callsPane{}, &doctorPane{}, &simPane{}} {
		groups = append(groups, keyGroup{title(p), p.bindings()})
	}
	return append(groups, keyGroup{"Everywhere", globalBindings()}, keyGroup{"While a request is held", heldBindings()},
		keyGroup{"While rewound", rewoundBindings()}, keyGroup{"In a lesson or script", (&lessonState{}).bindings()})
}

func title(p pane) string { return strings.ToUpper(p.name()[:1]) + p.name()[1:] }

func (m *model) help() {
	groups := keyGroups()
	var lines []string
	// This pane's keys come first, then those that work everywhere.
	for _, group := range slices.Concat(groups[m.front:m.front+1], groups[5:], groups[:m.front], groups[m.front+1:5]) {
		lines = append(lines, bold.Render(group.name))
		for _, b := range group.bindings {
			lines = append(lines, "  "+accent.Render(fit(b.label(), 12))+b.help)
		}
		lines = append(lines, "")
	}
	lines = append(lines, bold.Render("Commands, after :"))
	for _, v := range script.Verbs() {
		lines = append(lines, "  "+accent.Render(v.Usage()), "      "+v.Help)
	}
	m.overlay = &pager{title: "Help", lines: lines}
}

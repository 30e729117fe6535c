package workbench

import (
	"fmt"

	"github.com/indexq/indexq/sim/lessons"
	"github.com/indexq/indexq/sim/script"
	"github.com/indexq/indexq/tui/internal/pane"
	"github.com/indexq/indexq/tui/internal/panes"
)

// CheckScript refuses, before it plays, a script that shows a pane or runs a simulation that does not exist.
func CheckScript(lesson lessons.Lesson) error {
	var names []string
	for _, t := range panes.New() {
		if scriptable(t) {
			names = append(names, t.Name())
		}
	}
	if err := script.CheckPanes(lesson.Commands, names); err != nil {
		return fmt.Errorf("%s: %w", lesson.Name, err)
	}
	for _, command := range lesson.Commands {
		if command.Cue == nil || command.Cue.Kind != script.Simulate {
			continue
		}
		if _, err := panes.SimulationConfig(*command.Cue.Simulation); err != nil {
			return fmt.Errorf("%s: line %d: %w", lesson.Name, command.Line, err)
		}
	}
	return nil
}

// scriptable is false for a pane that may not be there when a script plays.
func scriptable(t panes.Tab) bool {
	_, optional := t.Pane.(pane.Optional)
	return !optional
}

// noteForDemo puts a cue in the user's own session, from which save-demo writes what was done by hand.
func (m *model) noteForDemo(cue string) pane.Msg {
	if m.lesson != nil {
		return nil
	}
	return m.own().runQuietly(cue)
}

func (m *model) showPane(name string) pane.Msg {
	w := m.current
	before := w.front
	if problem := w.show(m.paneContext(), name); w.front == before || !scriptable(w.tab()) {
		return problem
	}
	return m.noteForDemo(pane.Command("show", w.tab().Name()))
}

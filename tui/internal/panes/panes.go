// Package panes holds the tabs of the workbench. To add one, write a pane.Pane in a new file, and list it in New.
package panes

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/indexq/indexq/engine"
	"github.com/indexq/indexq/engine/cloudsearch"
	"github.com/indexq/indexq/engine/explain"
	"github.com/indexq/indexq/engine/filter"
	"github.com/indexq/indexq/tui/internal/describe"
	"github.com/indexq/indexq/tui/internal/dialog"
	"github.com/indexq/indexq/tui/internal/pane"
	"github.com/indexq/indexq/tui/internal/ui"
)

// Tab is a pane with its title.
type Tab struct {
	Title string
	pane.Pane
}

// Name is what scripts call the pane, as in "show calls".
func (t Tab) Name() string { return strings.ToLower(t.Title) }

// New returns fresh panes in the order of their tabs. The tab bar, the digit keys, the help, docs/keys.md and the
// show command all follow this list.
func New() []Tab {
	return []Tab{
		{Queues, newQueues()},
		{Traversal, newTraversal()},
		{Calls, &calls{}},
		{"Doctor", &findings{}},
		{"Sim", newSimulator()},
		{Access, &readers{}},
		{Runs, &runs{}},
	}
}

// The titles of the panes that others lead to.
const (
	Queues    = "Queues"
	Traversal = "Traversal"
	Calls     = "Calls"
	Access    = "Access"
	Runs      = "Runs"
)

// partNames holds the names that show also takes: each is a part of a pane.
var partNames = map[string]string{"output": Calls, "search": Access, "diff": Runs}

// Names lists all that show takes.
func Names() []string {
	return append(mapped(New(), Tab.Name), slices.Sorted(maps.Keys(partNames))...)
}

// Answers reports whether show finds the tab by a name.
func (t Tab) Answers(name string) bool {
	return strings.EqualFold(t.Title, name) || partNames[strings.ToLower(name)] == t.Title
}

// firstRow is the line of a box on which its table's rows begin, below the border and the heading.
const firstRow = 2

// tableRows is how many rows fit in a box of a height.
func tableRows(height int) int { return max(1, height-ui.BoxLines-1) }

// previewFromWidth is the width from which a pane has room for a preview beside its table.
const previewFromWidth = 120

// previewWidth is 0 where there is no room for a preview.
func previewWidth(c pane.Context) int {
	if c.Width < previewFromWidth {
		return 0
	}
	return min(c.Width*3/8, 70)
}

// preview wraps only as much as can be seen.
func preview(title string, paragraphs []string, width, height int) []string {
	box := ui.Box{Title: ui.ShortenOne(title, width-10)}
	return box.DrawText(width, height, paragraphs[:min(len(paragraphs), height)]...)
}

// onSelected acts on the row under the cursor, or says that there is none.
func onSelected[T any](noun string, selected func() (T, bool), act func(T) pane.Msg) func() pane.Msg {
	return func() pane.Msg {
		row, ok := selected()
		if !ok {
			return pane.Tell("No "+noun, "That key acts on the "+noun+" under the cursor, and there is none.")
		}
		return act(row)
	}
}

// openItem shows every field of an item and its history, even if it has been removed. Any reason comes first.
func openItem(c pane.Context, source, id string, reason ...string) pane.Msg {
	return c.Look(func(_ context.Context, v *engine.View) (pane.Msg, error) {
		it, err := v.Item(source, id)
		if err != nil {
			return nil, err
		}
		lines, err := describe.Item(v, it)
		if len(reason) > 0 {
			lines = slices.Concat(reason, []string{""}, lines)
		}
		return dialog.NewPager(describe.ID(id), lines), err
	})
}

// outdatedNote warns of a result that later calls may have changed.
func outdatedNote(c pane.Context, asOf uint64) string {
	if asOf == c.Now.Newest {
		return ""
	}
	return ui.Warning.Render(fmt.Sprintf("as of call %d of %d · . runs it again", asOf, c.Now.Newest))
}

func explainWhy(c pane.Context, source, id string) pane.Msg {
	return c.Look(func(_ context.Context, v *engine.View) (pane.Msg, error) {
		sentence, rules, err := explain.Why(v, source, id)
		explanation := pane.Tell("why "+explain.ID(id), sentence)
		explanation.Rules = rules.List()
		return explanation, err
	})
}

func copyID(id string) pane.Msg { return pane.Copy{What: "the id", Text: cloudsearch.DisplayID(id)} }

// mapped returns f of each element.
func mapped[T, U any](all []T, f func(T) U) []U {
	out := make([]U, len(all))
	for i, one := range all {
		out[i] = f(one)
	}
	return out
}

func toggle(on *bool) func() pane.Msg {
	return func() pane.Msg {
		*on = !*on
		return nil
	}
}

// adjust moves an index, and keeps it below length.
func adjust(index *int, by, length int) func() pane.Msg {
	return func() pane.Msg {
		*index = pane.Clamp(*index+by, length)
		return nil
	}
}

func filterAction(c pane.Context, subject filter.Subject, f *filter.Filter) pane.Action {
	return pane.On(pane.FilterKey, "filter", func() pane.Msg { return dialog.Filter(subject, f, c.Now.LabelNames()) })
}

func clearFilterAction(f *filter.Filter) pane.Action {
	return pane.On(pane.ClearKey, "", func() pane.Msg {
		*f = filter.Filter{}
		return nil
	}).Described("clear the filter")
}

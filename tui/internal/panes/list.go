// Package panes holds the tabs of the workbench. To add one, write a pane.Pane in a new file, and list it in New.
package panes

import (
	"strings"

	"github.com/indexq/indexq/tui/internal/pane"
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
		{"Access", &readers{}},
		{"Search", &searchResults{}},
		{Diff, &differences{}},
		{Output, &output{}},
	}
}

// The titles of the panes that others lead to.
const (
	Queues    = "Queues"
	Traversal = "Traversal"
	Calls     = "Calls"
	Diff      = "Diff"
	Output    = "Output"
)

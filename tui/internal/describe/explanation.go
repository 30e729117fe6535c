// Package describe writes items, calls and runs out, as paragraphs that are safe to print. It leaves the error of
// a read to the view, which keeps it.
package describe

import (
	"github.com/indexq/indexq/engine/queue"
	"github.com/indexq/indexq/engine/text"
	"github.com/indexq/indexq/tui/internal/ui"
)

// Explanation is what the panel at the bottom says. With no Lines, the pane gets the panel's room.
type Explanation struct {
	Title string
	Lines []string
	// Warnings follow the Lines, and say which guess of ours decided the result.
	Warnings []string
	Rules    []queue.Rule
	Bad      bool
	// Pinned keeps a connector's calls from taking its place.
	Pinned bool
}

// Pin returns the explanation as Pinned.
func (e Explanation) Pin() Explanation {
	e.Pinned = true
	return e
}

// Tell returns an Explanation of plain sentences.
func Tell(title string, sentences ...string) Explanation {
	return Explanation{Title: text.Safe(title), Lines: ui.Map(sentences, text.Safe)}
}

// Problem returns an Explanation of what went wrong.
func Problem(title string, err error) Explanation {
	return failure(text.Safe(title), text.Safe(err.Error()))
}

func failure(title string, lines ...string) Explanation {
	return Explanation{Title: title, Lines: lines, Bad: true}
}

// Wrap leads with the plain reason. The codes of the rules are one key away.
func (e Explanation) Wrap(width int) []string {
	style := ui.Plain
	if e.Bad {
		style = ui.Bad
	}
	return append(style.Wrap(width, e.Lines...), ui.Warning.Wrap(width, e.Warnings...)...)
}

package model

import (
	"slices"

	"github.com/indexq/indexq/sim/traverse"
)

// fullConnector never polls. It indexes every document under one label and
// sweeps the other, as the Connector SDK's FullTraversalConnector does.
type fullConnector struct{}

func (c fullConnector) traverse(w *worker, saved *checkpoint) bool {
	documents, whole := w.list(saved.resumeAfter)
	for page := range slices.Chunk(documents, 100) {
		c.index(w, page, saved.label)
		saved.resumeAfter = page[len(page)-1].id
	}
	if whole {
		sweepAndSwap(w, saved)
	}
	return whole
}

func (c fullConnector) update(w *worker, saved *checkpoint, changed []document) {
	c.index(w, changed, traverse.Other(saved.label))
}

// index starts the page again after a crash: no queue remembers what the worker had in hand.
func (fullConnector) index(w *worker, page []document, label string) {
	for done := len(page) == 0; !done; {
		next := 0
		done = w.inParallel(func(w *worker) {
			for next < len(page) {
				id := page[next].id
				next++
				d, result := w.fetch(id)
				switch result {
				case found:
					w.index(d, label, "")
				case unreadable:
					w.reportError(id, label)
				case gone: // the sweep will take it
				}
			}
		})
	}
}

package model

import (
	"github.com/indexq/indexq/engine"
	"github.com/indexq/indexq/sim/traverse"
)

// abConnector pushes every document with its hash under one label, indexes what
// the queue then calls new or changed, and sweeps the other label.
type abConnector struct{}

func (c abConnector) traverse(w *worker, saved *checkpoint) bool {
	documents, whole := w.list(saved.resumeAfter)
	for _, d := range documents {
		c.push(w, d, saved.label)
		saved.resumeAfter = d.id
	}
	c.index(w, saved.label)
	if !whole {
		return false // a sweep now would take all that the listing missed
	}
	sweepAndSwap(w, saved)
	return true
}

func (c abConnector) update(w *worker, saved *checkpoint, changed []document) {
	filled := traverse.Other(saved.label)
	for _, d := range changed {
		c.push(w, d, filled)
	}
	c.index(w, filled)
}

func (abConnector) push(w *worker, d document, label string) {
	w.call(engine.Call{
		Op:      engine.OpPush,
		ID:      d.id,
		Queue:   label,
		Hashes:  engine.Hashes{Content: d.hash()},
		Payload: d.payload(),
	})
}

func (abConnector) index(w *worker, label string) {
	work := engine.StatusSet(0).With(engine.Error).With(engine.Modified).With(engine.NewItem)
	w.drain(label, work, func(w *worker, it engine.Item, d document) { w.index(d, label, it.Payload) })
}

// sweepAndSwap saves the swap last: after a crash in between, sweeping again is harmless.
func sweepAndSwap(w *worker, saved *checkpoint) {
	old := traverse.Other(saved.label)
	w.sweep(old)
	saved.label = old
}

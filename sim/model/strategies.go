package model

import (
	"slices"

	"github.com/indexq/indexq/engine/queue"
	"github.com/indexq/indexq/sim/traverse"
)

// The four model connectors, one for each Strategy.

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
	w.call(queue.Call{
		Op:      queue.OpPush,
		ID:      d.id,
		Queue:   label,
		Hashes:  queue.Hashes{Content: d.hash()},
		Payload: d.payload(),
	})
}

func (abConnector) index(w *worker, label string) {
	work := queue.StatusSet(0).With(queue.Error).With(queue.Modified).With(queue.NewItem)
	w.drain(label, work, func(w *worker, it queue.Item, d document) { w.index(d, label, it.Payload) })
}

// sweepAndSwap saves the swap last: after a crash in between, sweeping again is harmless.
func sweepAndSwap(w *worker, saved *checkpoint) {
	old := traverse.Other(saved.label)
	w.sweep(old)
	saved.label = old
}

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

// listConnector pushes bare ids and polls every status, as the Connector SDK's
// ListingConnector does. It notices a change or a deletion when an ACCEPTED item
// comes round again, and needs accepted-hold (rule L7) to ever get an empty poll.
type listConnector struct{}

func (listConnector) traverse(w *worker, saved *checkpoint) bool {
	documents, whole := w.list(saved.resumeAfter)
	for _, d := range documents {
		pushID(w, d, queue.PushUnspecified)
		saved.resumeAfter = d.id
	}
	w.drain(queue.DefaultQueue, 0, indexIfChanged)
	return whole
}

func (listConnector) update(w *worker, _ *checkpoint, changed []document) {
	for _, d := range changed {
		pushID(w, d, queue.PushModified)
	}
	w.drain(queue.DefaultQueue, 0, indexIfChanged)
}

func pushID(w *worker, d document, kind queue.PushType) {
	w.call(queue.Call{Op: queue.OpPush, ID: d.id, Type: kind, Payload: d.payload()})
}

// indexIfChanged also indexes an ERROR again, whose hash was stored although its processing failed.
func indexIfChanged(w *worker, it queue.Item, d document) {
	if it.Hashes.Content == d.hash() && it.ProcessingError == "" {
		pushID(w, d, queue.PushNotModified)
	} else {
		w.index(d, queue.DefaultQueue, it.Payload)
	}
}

// graphConnector never lists the whole repository. It pushes the root, and a
// worker that polls a folder pushes its children. The queue is its checkpoint.
type graphConnector struct{}

func (c graphConnector) traverse(w *worker, _ *checkpoint) bool {
	pushID(w, folderAt(root, 0), queue.PushUnspecified)
	w.drain(queue.DefaultQueue, 0, c.visit)
	return true
}

func (c graphConnector) update(w *worker, _ *checkpoint, changed []document) {
	for _, d := range changed {
		pushID(w, d, queue.PushModified)
	}
	w.drain(queue.DefaultQueue, 0, c.visit)
}

// visit answers for a folder last, so that after a crash its children are pushed again.
func (graphConnector) visit(w *worker, it queue.Item, d document) {
	for _, child := range w.sim.repository.childrenOf(d.id) {
		pushID(w, child, queue.PushUnspecified)
	}
	indexIfChanged(w, it, d)
}

package model

import (
	"cmp"
	"slices"
	"time"

	"github.com/indexq/indexq/engine/queue"
	"github.com/indexq/indexq/sim/traverse"
)

// Strategy is a way to write a connector.
type Strategy uint8

// The strategies.
const (
	AB Strategy = iota
	Full
	List
	Graph
)

// Strategies lists them all.
func Strategies() []Strategy { return []Strategy{AB, Full, List, Graph} }

func (s Strategy) String() string { return connectors[s].name }

// connectors holds what each strategy adds to the schedule in run.
var connectors = [...]struct {
	name string
	// traverse goes through the whole repository, or on from the checkpoint. It returns false to be called again later.
	traverse func(w *worker, saved *checkpoint) (finished bool)
	// update takes in what the feed reports between two traversals. label is the one that the last of them filled.
	update func(w *worker, changed []document, label string)
	// needs is what it asks of a repository. The simulated one offers all of it; a real one may not.
	needs string
}{
	AB:    {"ab", traverseAB, updateAB, "a listing that gives a hash or a time of change for each document"},
	Full:  {"full", traverseFull, indexPage, "a listing of all documents"},
	List:  {"list", traverseList, updateByID(indexIfChanged), "a listing of all documents"},
	Graph: {"graph", traverseGraph, updateByID(visit), "only a way to list one folder"},
}

const firstLabel = "A"

// checkpoint is what a connector keeps on its own disk. It outlives crashes.
type checkpoint struct {
	label         string // that the next or the unfinished traversal fills
	token         int    // how far the feed of changes has been read
	nextTraversal time.Duration

	// Of an unfinished traversal.
	underWay    bool
	resumeAfter string // the last id that it is done with
	nextToken   int    // the token as of its start
}

// run is the traverser's life, from a start or a restart until it crashes.
func (w *worker) run(saved *checkpoint) {
	s, connector := w.sim, connectors[w.sim.config.Strategy]
	s.needsUnreserve = true // the process before may have held items
	for {
		if s.now >= saved.nextTraversal && !saved.underWay {
			// The token is taken first, so that a change during the traversal is seen again.
			saved.underWay, saved.nextToken = true, len(s.repository.feed)
			s.traversalStarted = s.now
		}
		switch {
		case !saved.underWay && s.config.Incremental > 0:
			changed, token := w.changes(saved.token)
			connector.update(w, changed, traverse.Other(saved.label))
			saved.token = token
		case saved.underWay && connector.traverse(w, saved):
			*saved = checkpoint{label: saved.label, token: saved.nextToken, nextTraversal: s.now + s.config.Interval}
			s.traversalFinished()
		}
		pause := 5 * time.Minute
		if !saved.underWay {
			pause = min(cmp.Or(s.config.Incremental, s.config.Interval), max(0, saved.nextTraversal-s.now))
		}
		w.doing = "sleep"
		w.sleep(pause)
	}
}

// traverseAB pushes every document with its hash under one label, indexes what the queue then calls new or changed,
// and sweeps the other label.
func traverseAB(w *worker, saved *checkpoint) bool {
	documents, whole := w.list(saved.resumeAfter)
	for _, d := range documents {
		pushHash(w, d, saved.label)
		saved.resumeAfter = d.id
	}
	indexQueued(w, saved.label)
	if whole { // a sweep would else take all that the listing missed
		sweepAndSwap(w, saved)
	}
	return whole
}

func updateAB(w *worker, changed []document, label string) {
	for _, d := range changed {
		pushHash(w, d, label)
	}
	indexQueued(w, label)
}

func pushHash(w *worker, d document, label string) {
	hashes := queue.Hashes{Content: d.hash()}
	w.call(queue.Call{Op: queue.OpPush, ID: d.id, Queue: label, Hashes: hashes, Payload: d.payload()})
}

func indexQueued(w *worker, label string) {
	work := queue.StatusSet(0).With(queue.Error).With(queue.Modified).With(queue.NewItem)
	w.drain(label, work, func(w *worker, it queue.Item, d document) { w.index(d, label, it.Payload) })
}

// sweepAndSwap saves the swap last: after a crash in between, sweeping again is harmless.
func sweepAndSwap(w *worker, saved *checkpoint) {
	old := traverse.Other(saved.label)
	w.sweep(old)
	saved.label = old
}

// traverseFull never polls. It indexes every document under one label and sweeps the other, as the Connector SDK's
// FullTraversalConnector does.
func traverseFull(w *worker, saved *checkpoint) bool {
	documents, whole := w.list(saved.resumeAfter)
	for page := range slices.Chunk(documents, 100) {
		indexPage(w, page, saved.label)
		saved.resumeAfter = page[len(page)-1].id
	}
	if whole {
		sweepAndSwap(w, saved)
	}
	return whole
}

// indexPage starts the page again after a crash: no queue remembers what the worker had in hand.
func indexPage(w *worker, page []document, label string) {
	for done := len(page) == 0; !done; {
		next := 0
		done = w.inParallel(func(w *worker) {
			for next < len(page) {
				next++
				if d := w.fetch(page[next-1].id); d.Unreadable {
					w.reportError(d.id, label)
				} else if !d.gone { // the sweep will take one that is
					w.index(d, label, "")
				}
			}
		})
	}
}

// traverseList pushes bare ids and polls every status, as the Connector SDK's ListingConnector does. It notices a
// change or a deletion when an ACCEPTED item comes round again, and needs accepted-hold (rule L7) to ever get an empty
// poll.
func traverseList(w *worker, saved *checkpoint) bool {
	documents, whole := w.list(saved.resumeAfter)
	for _, d := range documents {
		pushID(w, d, queue.PushUnspecified)
		saved.resumeAfter = d.id
	}
	w.drain(queue.DefaultQueue, 0, indexIfChanged)
	return whole
}

func updateByID(handle itemHandler) func(*worker, []document, string) {
	return func(w *worker, changed []document, _ string) {
		for _, d := range changed {
			pushID(w, d, queue.PushModified)
		}
		w.drain(queue.DefaultQueue, 0, handle)
	}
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

// traverseGraph never lists the whole repository. It pushes the root, and a worker that polls a folder pushes its
// children. The queue is its checkpoint.
func traverseGraph(w *worker, _ *checkpoint) bool {
	pushID(w, w.sim.repository.get(root), queue.PushUnspecified)
	w.drain(queue.DefaultQueue, 0, visit)
	return true
}

// visit answers for a folder last, so that after a crash its children are pushed again.
func visit(w *worker, it queue.Item, d document) {
	for _, child := range w.sim.repository.childrenOf(d.id) {
		pushID(w, child, queue.PushUnspecified)
	}
	indexIfChanged(w, it, d)
}

package model

import (
	"fmt"
	"time"

	"github.com/indexq/indexq/engine/queue"
)

// worker is one thread of a connector, and all that a strategy may use of the
// world. The first is the traverser, which starts the others.
type worker struct {
	sim   *Sim
	name  string
	task  *task // nil while it is not running
	doing string
	holds []string
	// indexing is the document of its latest index call.
	indexing document
}

func (w *worker) sleep(d time.Duration) { w.sim.sleep(w.task, d) }

func (w *worker) spend(doing string, least, most time.Duration) {
	w.doing = doing
	w.sleep(w.sim.between(least, most))
}

// call makes a call, and repeats it after a fault has refused it or lost its answer.
func (w *worker) call(c queue.Call) queue.Entry {
	for {
		w.spend(c.Op.String(), 4*time.Millisecond, 16*time.Millisecond)
		entry, answered := w.sim.serve(w, c)
		if answered && entry.Call.Refuse == nil {
			return entry
		}
		if c.Op == queue.OpPoll && !answered {
			w.sim.needsUnreserve = true // nobody knows what that poll has reserved
		}
		if !w.sim.bug.neverWaits {
			w.spend("retry", 100*time.Millisecond, time.Second)
		}
	}
}

// sweep returns when the service has finished it.
func (w *worker) sweep(label string) {
	entry := w.call(queue.Call{Op: queue.OpSweep, Queue: label})
	if until := entry.Call.Facts().UnfinishedUntil; until > entry.At && !w.sim.bug.neverWaits {
		w.doing = "wait for the sweep"
		w.sleep(until.Sub(entry.At))
	}
}

// list returns the documents after an id. If it breaks off, whole is false.
func (w *worker) list(after string) (documents []document, whole bool) {
	s := w.sim
	w.spend("list", time.Second, 5*time.Second)
	documents = s.asListed(s.repository.after(after))
	if s.repositoryDown() || s.happens(brokenListings, 0.1) {
		return documents[:s.random.IntN(len(documents)+1)], false
	}
	return documents, true
}

// changes reads the feed from a token on.
func (w *worker) changes(token int) (documents []document, next int) {
	w.spend("read changes", 100*time.Millisecond, time.Second)
	if w.sim.repositoryDown() {
		return nil, token
	}
	return w.sim.repository.since(token), len(w.sim.repository.feed)
}

func (w *worker) fetch(id string) document {
	s := w.sim
	w.spend("fetch", 50*time.Millisecond, 500*time.Millisecond)
	s.report.Fetches++
	d := s.repository.get(id)
	if s.bug.fetch != nil {
		s.bug.fetch(s, &d)
	}
	d.Unreadable = d.Unreadable || s.repositoryDown()
	return d
}

// version rises as bytes, because its width is fixed.
func (w *worker) version() string {
	w.sim.lastVersion++
	return fmt.Sprintf("%010d", w.sim.lastVersion)
}

func (w *worker) index(d document, label, payload string) {
	w.indexing = d
	index := queue.Call{
		Op:        queue.OpIndex,
		ID:        d.id,
		Queue:     label,
		Version:   w.version(),
		Payload:   payload,
		Hashes:    queue.Hashes{Content: d.hash()},
		Container: d.container(),
	}
	index.SetDocument(d.message())
	w.call(index)
}

// reportError names the label, so that a sweep spares the document.
func (w *worker) reportError(id, label string) {
	w.call(queue.Call{Op: queue.OpPush, ID: id, Queue: label, Type: queue.PushRepositoryError})
}

// inParallel runs job on all the other workers, and reports whether none of them crashed.
func (w *worker) inParallel(job func(*worker)) (noCrash bool) {
	s := w.sim
	others := s.workers[1:]
	running, finished := len(others), 0
	for _, other := range others {
		run := func(*task) {
			job(other)
			finished++
		}
		other.task = s.start(0, run, func() {
			other.quit()
			running--
			if running == 0 && w.task != nil {
				s.wakeIn(w.task, 0)
			}
		})
	}
	w.doing = "wait for the workers"
	w.task.park()
	return finished == len(others)
}

func (w *worker) quit() {
	w.holds, w.task, w.doing = nil, nil, ""
}

// itemHandler answers for a polled item whose document could be fetched.
type itemHandler func(*worker, queue.Item, document)

// drain has the other workers poll a label until it is empty.
//
// What a crash or a lost poll has left reserved is released between rounds,
// when no worker holds anything that unreserve could take from it.
func (w *worker) drain(label string, statuses queue.StatusSet, handle itemHandler) {
	s := w.sim
	for {
		if s.needsUnreserve {
			w.call(queue.Call{Op: queue.OpUnreserve, Queue: label})
			s.needsUnreserve = false
		}
		if !w.inParallel(func(w *worker) { w.pollUntilEmpty(label, statuses, handle) }) {
			s.needsUnreserve = true
		}
		if !s.needsUnreserve {
			return
		}
	}
}

func (w *worker) pollUntilEmpty(label string, statuses queue.StatusSet, handle itemHandler) {
	for {
		items := w.call(queue.Call{Op: queue.OpPoll, Queue: label, Statuses: statuses, Limit: 10}).Items()
		if len(items) == 0 {
			return
		}
		for _, it := range items {
			switch d := w.fetch(it.ID); {
			case d.Unreadable:
				w.reportError(it.ID, label)
			case d.gone:
				w.call(queue.Call{Op: queue.OpDelete, ID: it.ID, Version: w.version()})
			default:
				handle(w, it, d)
			}
		}
	}
}

package sim

import (
	"fmt"
	"slices"
	"time"

	"github.com/indexq/indexq/engine"
)

// worker is one thread of a connector, and all that a strategy may use of the
// world. The first is the traverser, which starts the others as its crew.
type worker struct {
	sim   *Sim
	name  string
	task  *task // nil while it is not running
	doing string
	holds []string
}

// checkpoint is what a connector keeps on its own disk. It outlives crashes.
type checkpoint struct {
	label     string // that the next or the unfinished traversal fills
	resume    string // the last id that an unfinished traversal is done with
	token     int    // how far the feed of changes has been read
	underWay  bool
	nextToken int // the token as of the start of the unfinished traversal
	nextFull  time.Duration
}

func (w *worker) sleep(d time.Duration) { w.sim.sleep(w.task, d) }

func (w *worker) spend(doing string, least, most time.Duration) {
	w.doing = doing
	w.sleep(w.sim.between(least, most))
}

// call makes a call, and repeats it after a refusal for quota or a lost answer.
func (w *worker) call(c engine.Call) engine.Entry {
	for {
		w.spend(c.Op.String(), 4*time.Millisecond, 16*time.Millisecond)
		entry, answered := w.sim.serve(w, c)
		if answered && entry.Call.Refuse == nil {
			return entry
		}
		// What a lost poll has reserved is known to nobody.
		w.sim.strays = w.sim.strays || c.Op == engine.OpPoll && !answered
		w.spend("retry", 100*time.Millisecond, time.Second)
	}
}

// list returns the documents after an id. If it breaks off, whole is false.
func (w *worker) list(after string) (documents []document, whole bool) {
	w.spend("list", time.Second, 5*time.Second)
	documents, whole = w.sim.repository.after(after), true
	if w.sim.down() || w.sim.strikes(BrokenListings, 0.1) {
		documents, whole = documents[:w.sim.random.IntN(len(documents)+1)], false
	}
	return w.sim.bugInListing(documents, whole)
}

// changes reads the feed from a token on.
func (w *worker) changes(token int) (documents []document, next int) {
	if w.spend("read changes", 100*time.Millisecond, time.Second); w.sim.down() {
		return nil, token
	}
	return w.sim.repository.since(token), len(w.sim.repository.feed)
}

type fetched uint8

const (
	found fetched = iota
	gone
	unreadable
)

func (w *worker) fetch(id string) (document, fetched) {
	w.spend("fetch", 50*time.Millisecond, 500*time.Millisecond)
	d, exists := w.sim.repository.documents[id]
	switch {
	case w.sim.down() || exists && w.sim.bugInFetch(d):
		return d, unreadable
	case !exists:
		return d, gone
	}
	return d, found
}

// children lists a folder that has just been fetched.
func (w *worker) children(folder document) []document { return w.sim.repository.childrenOf(folder.id) }

// version rises as bytes, because its width is fixed.
func (w *worker) version() string {
	w.sim.versions++
	return fmt.Sprintf("%010d", w.sim.versions)
}

func (w *worker) index(d document, label, payload string) {
	w.call(engine.Call{Op: engine.OpIndex, ID: d.id, Queue: label, Version: w.version(), Payload: payload,
		Hashes: engine.Hashes{Content: d.hash()}, Container: d.container(), Document: []byte(d.hash())})
}

// reportError names the label, so that a sweep spares the document.
func (w *worker) reportError(id, label string) {
	w.call(engine.Call{Op: engine.OpPush, ID: id, Queue: label, Type: engine.PushRepositoryError})
}

// payload stands for what a connector notes for its workers.
func (d document) payload() string {
	if d.folder {
		return "folder"
	}
	return "file"
}

// crew runs job on every worker, and reports whether none of them crashed.
func (w *worker) crew(job func(*worker)) (survived bool) {
	s := w.sim
	running, finished := len(s.workers)-1, 0
	for _, member := range s.workers[1:] {
		member.task = s.start(0, func(*task) {
			job(member)
			finished++
		}, func() {
			member.quit()
			if running--; running == 0 && w.task != nil {
				s.wakeIn(w.task, 0)
			}
		})
	}
	w.doing = "wait for the workers"
	w.task.park()
	return finished == len(s.workers)-1
}

func (w *worker) quit() {
	for _, id := range slices.Clone(w.holds) {
		w.sim.oracle.letGo(id)
	}
	w.task, w.doing = nil, ""
}

// drain has the crew poll a label until it is empty, and hands each item to
// handle if its document could be fetched.
//
// What a crash or a lost poll has left reserved is released between rounds,
// when no worker holds anything that unreserve could take from it.
func (w *worker) drain(label string, statuses engine.StatusSet, handle func(*worker, engine.Item, document)) {
	for again := true; again; again = w.sim.strays {
		if w.sim.strays {
			w.call(engine.Call{Op: engine.OpUnreserve, Queue: label})
			w.sim.strays = false
		}
		if !w.crew(func(w *worker) { w.work(label, statuses, handle) }) {
			w.sim.strays = true
		}
	}
}

func (w *worker) work(label string, statuses engine.StatusSet, handle func(*worker, engine.Item, document)) {
	for {
		items := w.call(engine.Call{Op: engine.OpPoll, Queue: label, Statuses: statuses, Limit: 10}).Items()
		if len(items) == 0 {
			return
		}
		for _, it := range items {
			switch d, outcome := w.fetch(it.ID); outcome {
			case found:
				handle(w, it, d)
			case gone:
				w.call(engine.Call{Op: engine.OpDelete, ID: it.ID, Version: w.version()})
			case unreadable:
				w.reportError(it.ID, label)
			}
		}
	}
}

package model

import (
	"cmp"
	"time"
)

// connector is what a strategy adds to the schedule in run.
type connector interface {
	// traverse goes through the whole repository, or on from the checkpoint.
	// It returns false to be called again later.
	traverse(w *worker, saved *checkpoint) (finished bool)
	// update takes in what the feed reports between two traversals.
	update(w *worker, saved *checkpoint, changed []document)
}

var connectors = [...]connector{
	AB:    abConnector{},
	Full:  fullConnector{},
	List:  listConnector{},
	Graph: graphConnector{},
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
func (w *worker) run(c connector, saved *checkpoint) {
	s := w.sim
	s.needsUnreserve = true // the process before may have held items
	for {
		if s.now >= saved.nextTraversal {
			w.continueTraversal(c, saved)
		} else if s.config.Incremental > 0 {
			changed, token := w.changes(saved.token)
			c.update(w, saved, changed)
			saved.token = token
		}
		pause := 5 * time.Minute
		if !saved.underWay {
			pause = min(cmp.Or(s.config.Incremental, s.config.Interval), max(0, saved.nextTraversal-s.now))
		}
		w.doing = "sleep"
		w.sleep(pause)
	}
}

func (w *worker) continueTraversal(c connector, saved *checkpoint) {
	s := w.sim
	if !saved.underWay {
		saved.underWay = true
		// The token is taken first, so that a change during the traversal is seen again.
		saved.nextToken = len(s.repository.feed)
		s.traversalStarted = s.now
	}
	if c.traverse(w, saved) {
		*saved = checkpoint{label: saved.label, token: saved.nextToken, nextTraversal: s.now + s.config.Interval}
		s.traversalFinished()
	}
}

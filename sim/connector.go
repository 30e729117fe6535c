package sim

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

var connectors = [...]connector{AB: abConnector{}, Full: fullConnector{}, List: listConnector{}, Graph: graphConnector{}}

// run is the traverser's life, from a start or a restart until it crashes.
func (w *worker) run(c connector, saved *checkpoint) {
	s := w.sim
	s.strays = true // the process before may have held items
	for {
		pause := cmp.Or(s.config.Incremental, s.config.Interval)
		switch {
		case s.now >= saved.nextFull:
			if !saved.underWay {
				// The token is taken first, so that a change during the traversal is seen again.
				saved.underWay, saved.nextToken = true, len(s.repository.feed)
				s.began = s.now
			}
			if !c.traverse(w, saved) {
				pause = 5 * time.Minute
				break
			}
			saved.underWay, saved.resume, saved.token, saved.nextFull = false, "", saved.nextToken, s.now+s.config.Interval
			s.traversed(saved)
		case s.config.Incremental > 0:
			changed, token := w.changes(saved.token)
			c.update(w, saved, changed)
			saved.token = token
		}
		if !saved.underWay {
			pause = max(0, min(pause, saved.nextFull-s.now))
		}
		w.doing = "sleep"
		w.sleep(pause)
	}
}

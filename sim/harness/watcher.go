package harness

import (
	"errors"

	"github.com/indexq/indexq/engine"
)

// runWatcher follows the calls of one run of a history.
type runWatcher struct {
	*playing
	round    int
	faults   []fault
	fired    []bool // for each of the faults
	removals []removal
	err      error
}

// removal is an indexed item that a call took away.
type removal struct {
	item      engine.ItemKey
	indexedIn int    // the round
	by        string // the call, in words
}

// observe holds the answer to the first call that a fault for one item hits. A connector with threads that gives up
// there has then always come equally far.
func (w *runWatcher) observe(e engine.Entry) (hold bool) {
	for i, f := range w.faults {
		if !w.fired[i] && e.Call.Facts().Fault != "" && f.selects(&e.Call) {
			w.fired[i] = true
			hold = f.id != "" && (f.fault == refusal || f.fault == outage || f.fault == droppedAnswer)
		}
	}
	switch {
	case e.Refusal != nil:
	case e.Call.Op == engine.OpIndex:
		w.noteIndexed(e.Changes[0])
	case e.Total > 0 && (e.Call.Op == engine.OpDelete || e.Call.Op == engine.OpSweep):
		w.err = errors.Join(w.err, w.store.app.Engine.Look(func(v *engine.View) error {
			return v.EachChange(e, func(c engine.Change) { w.noteRemoval(e, c) })
		}))
	}
	return hold
}

func (w *runWatcher) noteIndexed(c engine.Change) {
	w.indexedIn[c.After.Key()] = w.round
	if len(w.runs) > 0 && (c.Before.Version == "" || c.Before.Digest != c.After.Digest) {
		w.seen.indexChanged = true
	}
}

func (w *runWatcher) noteRemoval(e engine.Entry, c engine.Change) {
	if c.Before.Version == "" || c.After.Exists() {
		return
	}
	item := c.Before.Key()
	w.removals = append(w.removals, removal{item, w.indexedIn[item], describeCall(&e)})
	w.seen.indexChanged, w.seen.removed = true, true
}

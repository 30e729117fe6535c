package diff

import (
	"context"
	"strings"

	"github.com/indexq/indexq/engine"
	"github.com/indexq/indexq/engine/cloudsearch"
)

// callLog is what the causes need of one data source's calls. One pass over the journal makes it, since the history
// of each item would decode a large sweep again for every item that it removed.
type callLog struct {
	changes map[uint64]loggedChange
	// refusals holds, by display id, the latest write that was refused and not made good.
	refusals map[string]loggedRefusal
}

type loggedChange struct {
	op       engine.Op
	pushType engine.PushType
	id       string // of a delete or an index
	label    string // of a sweep
}

type loggedRefusal struct {
	seq     uint64
	op      engine.Op
	message string
}

func readCallLog(ctx context.Context, v *engine.View, source string) (callLog, error) {
	log := callLog{changes: map[uint64]loggedChange{}, refusals: map[string]loggedRefusal{}}
	err := v.Entries(v.LastReset, v.Seq, func(e engine.Entry) bool {
		if e.Call.Source == source || !e.Call.Op.HasSource() {
			log.add(e)
		}
		return ctx.Err() == nil
	})
	if err == nil {
		err = ctx.Err()
	}
	return log, err
}

func (l callLog) add(e engine.Entry) {
	c := &e.Call
	if e.Refusal == nil {
		l.changes[e.Seq] = loggedChange{op: c.Op, pushType: c.Type, id: c.ID, label: c.Label()}
	}
	if c.Op != engine.OpPush && c.Op != engine.OpIndex && c.Op != engine.OpDelete {
		return
	}
	id := cloudsearch.DisplayID(c.ID)
	earlier, refusedBefore := l.refusals[id]
	switch {
	case e.Refusal == nil && (c.Op == earlier.op || c.Op != engine.OpPush):
		delete(l.refusals, id)
	case e.Refusal == nil:
	case !refusedBefore || c.Op != engine.OpPush || earlier.op == engine.OpPush:
		l.refusals[id] = loggedRefusal{seq: e.Seq, op: c.Op, message: strings.TrimSuffix(e.Refusal.Message, ".")}
	}
}

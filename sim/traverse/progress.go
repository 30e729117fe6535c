package traverse

import (
	"slices"
	"strings"

	"github.com/indexq/indexq/engine"
	"github.com/indexq/indexq/engine/queue"
)

// Progress is how far a traversal has come, as far as its calls tell. So it follows any connector, whatever its labels.
type Progress struct {
	// Filling is the label that is being filled, and Old the one before it. Either may be unknown, and is then "".
	Filling, Old string
	// Phase is that of the last call.
	Phase Phase
	// Later says that this is not the first traversal.
	Later bool
	// Caller made the last call. Foreign says that the items come from neither the user nor the built-in traversal.
	Caller  string
	Foreign bool

	pushes bool // the connector pushes, so its index calls do not begin a traversal
}

// After returns the progress after one more call to a data source.
func (p Progress) After(source string, e queue.Entry) Progress {
	c := e.Call
	if c.Op == queue.OpImport {
		inSource := func(change queue.Change) bool { return change.After.Source == source }
		p.Foreign = p.Foreign || slices.ContainsFunc(e.Changes, inSource)
	}
	if c.Source != source {
		return p
	}
	if isWrite(c) && e.Refusal == nil {
		p.Foreign = foreignWriter(c) != "" || p.Foreign && c.Connector != Connector
	}
	switch c.Op {
	case queue.OpPush:
		p = p.afterPush(c)
	case queue.OpPoll:
		p.Phase = Poll
	case queue.OpIndex:
		if !p.pushes {
			p = p.filling(c.Label())
		}
		p.Phase = Index
	case queue.OpSweep:
		p.Phase, p.Old = Sweep, c.Label()
		p.Later = p.Later || e.Count > 0
	case queue.OpTraversal:
		p = p.afterRecord(c)
	default:
		return p
	}
	p.Caller = c.Connector
	return p
}

// afterPush takes a push that answers a poll for part of the polling.
func (p Progress) afterPush(c queue.Call) Progress {
	if c.Type != queue.PushUnspecified && c.Type != queue.PushModified && p.Filling != "" {
		return p
	}
	p.Phase, p.pushes = Push, true
	return p.filling(c.Label())
}

func (p Progress) afterRecord(c queue.Call) Progress {
	label, begins := strings.CutSuffix(c.Payload, underWay)
	switch {
	case c.ID != labelRecord:
	case begins:
		p = p.filling(label)
		p.Phase, p.pushes, p.Old = Push, true, Other(label)
	default:
		p.Phase = Swap
	}
	return p
}

func (p Progress) filling(label string) Progress {
	if label != p.Filling && p.Filling != "" {
		p.Old, p.Later = p.Filling, true
	}
	p.Filling = label
	return p
}

// CallsInForce returns up to limit of the newest calls, oldest first, without those that were undone or reset.
func CallsInForce(v *engine.View, limit int) (calls []queue.Entry, err error) {
	if v.Seq == 0 {
		return nil, nil
	}
	undone := map[uint64]bool{}
	err = v.Entries(v.Seq, 0, func(e queue.Entry) bool {
		limit--
		switch {
		case undone[e.Seq]:
		case e.Call.Op == queue.OpReset && e.Refusal == nil:
			return false
		case e.Call.Op == queue.OpRevert && e.Refusal == nil:
			for _, target := range e.Call.Targets {
				undone[target] = true
			}
		default:
			calls = append(calls, e)
		}
		return limit > 0
	})
	slices.Reverse(calls)
	return calls, err
}

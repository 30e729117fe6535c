package doctor

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"github.com/indexq/indexq/engine"
)

const (
	starvedAfter = time.Hour
	// passedOverFor spares a connector that wakes up and polls one status after another.
	passedOverFor = 10 * time.Minute
)

type laneID struct {
	label  string
	status engine.Status
}

// lane is the work of one status under one label.
type lane struct {
	count  int
	sample map[string]bool
	since  engine.Time // from when work has waited without a poll for it
	// passedOver is the first poll since then that asked for something else.
	passedOver engine.Time
	// retired says that this may be the old label of a traversal, where what is
	// left only awaits the sweep. Fresh work under it shows that it is not.
	retired, othersPolled bool
	reported              bool
}

type lanes map[laneID]*lane

func (l lanes) get(id laneID) *lane {
	if l[id] == nil {
		l[id] = &lane{sample: map[string]bool{}}
	}
	return l[id]
}

var work = [...]engine.Status{engine.Error, engine.Modified, engine.NewItem}

func (l lanes) change(p *patient, e engine.Entry, c engine.Change) {
	from, to := laneID{c.Before.Queue, c.Before.Status}, laneID{c.After.Queue, c.After.Status}
	if from == to {
		return
	}
	if left := l[from]; left != nil && left.count > 0 {
		left.count--
		delete(left.sample, c.Before.ID)
		if e.Call.Op == engine.OpSweep && left.reported {
			left.reported = false
			l.acquit(p)
		}
	}
	if dropsLabel(e, c) || !c.After.Exists() {
		return
	}
	if c.Before.Exists() && from.label != to.label {
		for _, status := range work {
			l.get(laneID{from.label, status}).retired = true
		}
	}
	if to.status == engine.Accepted {
		return
	}
	joined := l.get(to)
	revived := joined.retired && joined.othersPolled && to.status != engine.Error
	if joined.count++; joined.count == 1 || revived {
		joined.since, joined.passedOver, joined.retired = max(e.At, c.After.Until), 0, joined.retired && !revived
	}
	// Work that polls have passed over goes on waiting under its new label.
	if left := l[from]; from.status == to.status && left != nil && left.passedOver != 0 && c.After.Until <= left.passedOver {
		joined.since, joined.passedOver = min(joined.since, left.since), min(cmp.Or(joined.passedOver, left.passedOver), left.passedOver)
	}
	if len(joined.sample) < listLimit {
		joined.sample[c.After.ID] = true
	}
}

// acquit withdraws the finding once all that seemed starved was only waiting for its sweep.
func (l lanes) acquit(p *patient) {
	if !slices.ContainsFunc(slices.Collect(maps.Values(l)), func(other *lane) bool { return other.reported }) {
		delete(p.evidence, Starved)
	}
}

func (l lanes) polled(p *patient, e engine.Entry) {
	label := e.Call.Label()
	for _, status := range work {
		l.get(laneID{label, status})
	}
	var starving []laneID
	for id, lane := range l {
		if id.label == label && e.Call.Statuses.Selects(id.status) {
			lane.since, lane.passedOver, lane.retired, lane.othersPolled = e.At, 0, true, false
			continue
		}
		if lane.othersPolled = true; lane.count == 0 || lane.retired && id.label != label {
			continue
		}
		lane.passedOver = cmp.Or(lane.passedOver, e.At)
		if e.At.Sub(lane.since) >= starvedAfter && e.At.Sub(lane.passedOver) >= passedOverFor {
			starving = append(starving, id)
		}
	}
	slices.SortFunc(starving, func(a, b laneID) int { return cmp.Or(cmp.Compare(a.label, b.label), cmp.Compare(a.status, b.status)) })
	for _, id := range starving {
		l[id].reported = true
		p.report(Starved, []uint64{e.Seq}, "Work has waited as %s under %s for over an hour. Polls came meanwhile, and none asked for that label and status (rules L1, L3).",
			id.status, id.label).hits(slices.Sorted(maps.Keys(l[id].sample))...)
	}
}

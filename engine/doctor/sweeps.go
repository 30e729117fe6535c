package doctor

import (
	"github.com/indexq/indexq/engine"
)

// The mistakes that show at a sweep.

const (
	massSweepItems   = 10
	massSweepPercent = 20
	emptySweeps      = 3
)

// labels follows which labels a source fills and sweeps.
type labels struct {
	byName     map[string]*label
	lastFilled string
	lastFill   uint64
	// massOfFilled says that the mass sweeps so far may be wrong sweeps, from
	// before a second label showed that.
	massOfFilled bool
}

type label struct {
	fills      int // since the source's last sweep
	lastSweep  uint64
	emptyRun   []uint64 // sweeps in a row that found it empty
	emptyWhile string   // the label that was filled before those
}

func (l *labels) get(name string) *label {
	if l.byName[name] == nil {
		l.byName[name] = &label{}
	}
	return l.byName[name]
}

func (l *labels) fill(e engine.Entry, c engine.Change) {
	// An error or a requeue mostly answers an old poll, and then says nothing about which label
	// is in use. But during an outage a whole traversal may move its items with errors alone.
	traversed := c.Before.Hold != engine.Reserved && e.Call.Queue != "" && c.Before.Queue != c.After.Queue
	if e.Call.Type == engine.PushRepositoryError && !traversed || e.Call.Type == engine.PushRequeue {
		return
	}
	filled := l.get(e.Call.Label())
	filled.fills, filled.emptyRun = filled.fills+1, nil
	l.lastFilled, l.lastFill = e.Call.Label(), e.Seq
}

func (p *patient) sweep(v *engine.View, e engine.Entry, moved []string, container string) error {
	l, name := &p.labels, e.Call.Label()
	swept, own, calls := l.get(name), e.Count-len(moved), []uint64{e.Seq}
	var loss *evidence
	switch justFilled := own > 0 && l.lastFilled == name && 2*swept.fills > own; {
	case justFilled && len(l.byName) > 1:
		if l.massOfFilled {
			delete(p.evidence, MassSweep)
		}
		loss = p.report(WrongSweep, calls, "The label %s was swept just after it was filled, which removed %d of the items that the traversal had found (rule D4).", name, own)
		moved = nil
	case own >= massSweepItems && own*100 > e.Among*massSweepPercent:
		l.massOfFilled = justFilled && (l.massOfFilled || p.evidence[MassSweep] == nil)
		loss = p.report(MassSweep, calls, "The sweep of %s removed %d of %d items (rule D4). The traversal before it may have stopped early.", name, e.Count, e.Among)
	}
	if len(moved) > 0 {
		p.report(SweptContainer, calls, "The container %s was left under %s, so its sweep also removed %s, which had another label (rule D5).",
			container, name, moved[0]).hits(moved...)
	}
	p.neverSwept(e, swept)
	for _, other := range l.byName {
		if other.fills = 0; other.emptyWhile == name {
			other.emptyRun = nil
		}
	}
	swept.lastSweep = e.Seq
	if loss == nil {
		return nil
	}
	return v.EachChange(e, func(c engine.Change) { loss.hits(c.Before.ID) })
}

func (p *patient) neverSwept(e engine.Entry, swept *label) {
	l := &p.labels
	switch {
	case e.Count > 0:
		swept.emptyRun = nil
	case l.lastFill > swept.lastSweep && l.lastFilled != e.Call.Label(): // else it is a retry
		swept.emptyRun, swept.emptyWhile = append(swept.emptyRun[max(0, len(swept.emptyRun)-emptySweeps+1):], e.Seq), l.lastFilled
		if len(swept.emptyRun) == emptySweeps {
			p.report(NeverSwept, swept.emptyRun, "%d sweeps of %s in a row found it empty, since no traversal fills it: the last one filled %s. Deleted documents stay in the index.",
				emptySweeps, e.Call.Label(), l.lastFilled)
		}
	}
}

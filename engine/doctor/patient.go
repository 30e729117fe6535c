package doctor

import (
	"fmt"
	"maps"
	"slices"

	"github.com/indexq/indexq/engine"
	"github.com/indexq/indexq/engine/text"
)

const (
	// watchLimit bounds each table of items that the doctor keeps an eye on. A
	// mistake that hits more items than this still shows in the first ones.
	watchLimit = 100_000
	listLimit  = 100
)

// patient is what the doctor knows of one data source.
type patient struct {
	source   string
	evidence map[Mistake]*evidence

	labels       labels
	lanes        lanes
	reservations reservations
	pushes       map[string]pushed
	failures     map[string]int
}

// forget drops what rests on an unbroken run of calls. Findings stay.
func (p *patient) forget() {
	p.labels, p.lanes = labels{byName: map[string]*label{}}, lanes{}
	p.reservations = reservations{byItem: map[string]*poll{}}
	p.pushes, p.failures = map[string]pushed{}, map[string]int{}
}

func (p *patient) observe(v *engine.View, e engine.Entry) error {
	if e.Refusal != nil {
		p.staleVersion(e)
		p.reservations.refused(e)
		return nil
	}
	switch e.Call.Op {
	case engine.OpPush, engine.OpIndex, engine.OpFail:
		p.itemCall(e, e.Changes[0])
	case engine.OpPoll:
		p.lanes.polled(p, e)
	}
	var moved []string // removed by a sweep from under other labels
	var container string
	err := v.EachChange(e, func(c engine.Change) {
		p.lanes.change(p, e, c)
		p.reservations.change(e, c)
		if !c.After.Exists() {
			delete(p.pushes, c.After.ID)
			delete(p.failures, c.After.ID)
		}
		if e.Call.Op == engine.OpSweep && c.Before.Queue != e.Call.Label() {
			if moved = append(moved, c.Before.ID); container == "" {
				container = c.Before.Container
			}
		}
	})
	if e.Call.Op == engine.OpSweep && err == nil {
		err = p.sweep(v, e, moved, container)
	}
	return err
}

// evidence gathers the cases of one mistake. The first one is told in full.
type evidence struct {
	story   string
	certain bool // the story rules out the innocent reading
	items   []string
	seen    map[string]bool
	more    int // items beyond what seen may hold
	calls   map[uint64]bool
}

func (p *patient) report(m Mistake, calls []uint64, format string, args ...any) *evidence {
	ev := p.evidence[m]
	if ev == nil {
		for i, arg := range args {
			if name, ok := arg.(string); ok {
				args[i] = text.Brief(name)
			}
		}
		ev = &evidence{story: fmt.Sprintf(format, args...), items: []string{}, seen: map[string]bool{}, calls: map[uint64]bool{}}
		p.evidence[m] = ev
	}
	for _, seq := range calls {
		if len(ev.calls) < listLimit {
			ev.calls[seq] = true
		}
	}
	return ev
}

func (ev *evidence) hits(ids ...string) {
	for _, id := range ids {
		switch {
		case ev.seen[id]:
		case len(ev.seen) == watchLimit:
			ev.more++
		default:
			if ev.seen[id] = true; len(ev.items) < listLimit {
				ev.items = append(ev.items, id)
			}
		}
	}
}

func (ev *evidence) finding(m Mistake, source string) Finding {
	about := m.Describe()
	f := Finding{
		Name: about.Name, Severity: about.Severity(), Source: source, Items: slices.Clone(ev.items), ItemCount: len(ev.seen) + ev.more,
		Calls: slices.Sorted(maps.Keys(ev.calls)), Message: ev.story, Fix: about.Fix,
	}
	if about.Innocent != "" && !ev.certain {
		f.Message += " This is harmless if " + about.Innocent + "."
	}
	return f
}

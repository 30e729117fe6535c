package model

import (
	"cmp"
	"math"
	"slices"
	"time"

	"github.com/indexq/indexq/engine"
	"github.com/indexq/indexq/engine/queue"
	"github.com/indexq/indexq/sim/app"
)

// Delays says how long the index took to follow the repository, in seconds.
type Delays struct {
	Count  int     `json:"count"`
	Median float64 `json:"median"`
	Worst  float64 `json:"worst"`
}

// delayTimer measures one kind of delay.
type delayTimer struct {
	since map[string]time.Duration // when the index began to be wrong about an id
	ended []time.Duration
}

func (t *delayTimer) begin(id string, now time.Duration) {
	if _, begun := t.since[id]; !begun {
		t.since[id] = now
	}
}

func (t *delayTimer) end(id string, now time.Duration) {
	if since := t.since[id]; since > 0 { // the first documents are no changes
		t.ended = append(t.ended, now-since)
	}
	delete(t.since, id)
}

func (t *delayTimer) summary() Delays {
	count := len(t.ended)
	if count == 0 {
		return Delays{}
	}
	slices.Sort(t.ended)
	return Delays{count, math.Round(t.ended[count/2].Seconds()), math.Round(t.ended[count-1].Seconds())}
}

func (s *Sim) noteChange(id string, deleted bool) {
	if !deleted {
		s.untilSearchable.begin(id, s.now)
		return
	}
	delete(s.untilSearchable.since, id)
	if s.isIndexed(id) {
		s.untilDeleted.begin(id, s.now)
	}
}

func (s *Sim) noteIndexed(sent document, e queue.Entry) {
	if slices.ContainsFunc(e.Changes, func(c queue.Change) bool { return c.Before.ID == sent.id && c.Before.Indexed() }) {
		s.report.Reindexed++
	}
	if current := s.repository.get(sent.id); current.gone {
		s.untilDeleted.begin(sent.id, s.now)
	} else if current == sent {
		s.untilSearchable.end(sent.id, s.now)
	}
}

func (s *Sim) isIndexed(id string) bool {
	it, err := itemIn(s.App, id)
	s.err = cmp.Or(s.err, err)
	return it.Indexed()
}

func itemIn(a *app.App, id string) (it queue.Item, err error) {
	err = a.Engine.Look(func(v *engine.View) (err error) {
		it, err = v.Item(Source, id)
		return err
	})
	return it, err
}

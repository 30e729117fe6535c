package sim

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/indexq/indexq/engine"
)

// Violation is a broken promise.
type Violation struct {
	// Check is held-twice, live-deleted or diverged.
	Check   string `json:"check"`
	ID      string `json:"id"`
	Call    uint64 `json:"call"`
	Count   int    `json:"count"`
	Message string `json:"message"`
}

// oracle judges a run by the repository and by who was handed what. It knows
// none of the queue's rules.
type oracle struct {
	sim        *Sim
	holders    map[string]*worker
	searchable map[string]string // id → the content that was last indexed
	// stale and undeleted say since when the index has been wrong about an id.
	stale, undeleted map[string]time.Duration

	violations                []Violation
	reindexed                 int
	toSearchable, toDeletions []time.Duration
}

func (o *oracle) violate(check, id string, call uint64, format string, args ...any) {
	i := slices.IndexFunc(o.violations, func(v Violation) bool { return v.Check == check })
	if i < 0 {
		i, o.violations = len(o.violations), append(o.violations, Violation{check, id, call, 0, fmt.Sprintf(format, args...)})
	}
	o.violations[i].Count++
}

func (o *oracle) repositoryChanged(id string, deleted bool) {
	if _, already := o.stale[id]; !already {
		o.stale[id] = o.sim.now
	}
	if deleted {
		if delete(o.stale, id); o.searchable[id] != "" {
			o.undeleted[id] = o.sim.now
		}
	}
}

func (o *oracle) letGo(id string) {
	if w := o.holders[id]; w != nil {
		w.holds = slices.DeleteFunc(w.holds, func(held string) bool { return held == id })
		delete(o.holders, id)
	}
}

func (o *oracle) handed(w *worker, poll engine.Entry) {
	for _, c := range poll.Changes {
		id := c.After.ID
		if other := o.holders[id]; other != nil {
			o.violate("held-twice", id, poll.Seq, "%s was handed to %s while %s held it", id, w.name, other.name)
			o.letGo(id)
		}
		o.holders[id], w.holds = w, append(w.holds, id)
	}
}

func (o *oracle) indexed(id, content string) {
	if o.searchable[id] != "" {
		o.reindexed++
	}
	o.searchable[id] = content
	d, exists := o.sim.repository.documents[id]
	since, stale := o.stale[id]
	if _, noted := o.undeleted[id]; !exists && !noted {
		o.undeleted[id] = o.sim.now
	}
	if stale && d.hash() == content {
		if delete(o.stale, id); since > 0 { // the first documents are no changes
			o.toSearchable = append(o.toSearchable, o.sim.now-since)
		}
	}
}

func (o *oracle) removed(id string, by engine.Entry) {
	o.letGo(id)
	delete(o.searchable, id)
	if since, undeleted := o.undeleted[id]; undeleted {
		delete(o.undeleted, id)
		o.toDeletions = append(o.toDeletions, o.sim.now-since)
	}
	if _, live := o.sim.repository.documents[id]; live {
		o.violate("live-deleted", id, by.Seq, "the %s in call %d removed %s, which the repository still had", by.Call.Op, by.Seq, id)
		o.repositoryChanged(id, false)
	}
}

// compare checks what the store really holds against the repository.
func (o *oracle) compare(v *engine.View) (err error) {
	missing := maps.Clone(o.sim.repository.documents)
	scanErr := v.Each(engine.Scan{Source: Source, Order: engine.IDOrder}, func(it engine.Item) bool {
		var content []byte
		content, err = v.Document(it)
		switch d, live := missing[it.ID]; {
		case it.Version == "":
			return true
		case !live:
			o.violate("diverged", it.ID, v.Seq, "%s is still searchable, although it was deleted", it.ID)
		case string(content) != d.hash() || it.ProcessingError != "":
			o.violate("diverged", it.ID, v.Seq, "the index does not have the current content of %s", it.ID)
		}
		delete(missing, it.ID)
		return err == nil
	})
	for _, id := range slices.Sorted(maps.Keys(missing)) {
		o.violate("diverged", id, v.Seq, "%s is in the repository, and not searchable", id)
	}
	return cmp.Or(err, scanErr)
}

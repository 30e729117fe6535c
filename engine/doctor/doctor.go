// Package doctor finds connectors' mistakes in the journal. It cannot see the
// repository: a finding rests on the calls alone.
package doctor

import (
	"cmp"
	"maps"
	"slices"
	"sync"

	"github.com/indexq/indexq/engine"
)

// Doctor reads an engine's journal as it grows. It is safe for concurrent use.
type Doctor struct {
	engine *engine.Engine

	mu      sync.Mutex
	ignored map[Mistake]bool
	read    uint64 // the last call that it has seen
	sources map[string]*patient
}

// New returns a doctor for the calls since the last reset.
func New(e *engine.Engine) *Doctor {
	return &Doctor{engine: e, ignored: map[Mistake]bool{}, sources: map[string]*patient{}}
}

// Ignore hides the findings of a mistake, or shows them again.
func (d *Doctor) Ignore(m Mistake, ignore bool) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if delete(d.ignored, m); ignore {
		d.ignored[m] = true
	}
}

// Ignored names the mistakes that are hidden.
func (d *Doctor) Ignored() (names []string) {
	d.mu.Lock()
	defer d.mu.Unlock()
	for _, m := range slices.Sorted(maps.Keys(d.ignored)) {
		names = append(names, m.String())
	}
	return names
}

// Findings reads the calls that are new, and returns all findings: errors
// first, then by their first call. The result is never nil.
func (d *Doctor) Findings() ([]Finding, error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	err := d.engine.Look(d.catchUp)
	findings := []Finding{}
	for _, p := range d.sources {
		for mistake, evidence := range p.evidence {
			if !d.ignored[mistake] {
				findings = append(findings, evidence.finding(mistake, p.source))
			}
		}
	}
	slices.SortFunc(findings, func(a, b Finding) int {
		return cmp.Or(cmp.Compare(a.Severity, b.Severity), cmp.Compare(a.Calls[0], b.Calls[0]), cmp.Compare(a.Name, b.Name))
	})
	return findings, err
}

func (d *Doctor) catchUp(v *engine.View) error {
	if d.read == v.Seq {
		d.passTime(v.Now)
		return nil
	}
	if d.read+1 < v.FirstSeq {
		for _, p := range d.sources {
			p.forget()
		}
	}
	rewritten, err := d.observe(v, d.read+1, nil)
	if rewritten {
		clear(d.sources)
		var undone map[uint64]bool
		if undone, err = undoneCalls(v); err == nil {
			_, err = d.observe(v, v.LastReset+1, undone)
		}
	}
	d.read = v.Seq
	d.passTime(v.Now)
	return err
}

// observe reads on from a call. Unless it knows which calls were undone, it
// stops at a reset or a revert, after which what it has seen no longer holds.
func (d *Doctor) observe(v *engine.View, from uint64, undone map[uint64]bool) (rewritten bool, err error) {
	if from > v.Seq {
		return false, nil
	}
	if undone == nil && v.LastReset >= from {
		return true, nil
	}
	walkErr := v.Entries(from, v.Seq, func(e engine.Entry) bool {
		if e.Call.Op == engine.OpRevert || undone[e.Seq] {
			rewritten = undone == nil
			return !rewritten
		}
		d.passTime(e.At.Add(e.Shift))
		if e.Call.Op == engine.OpImport {
			for _, p := range d.sources {
				p.forget()
			}
		} else if e.Call.Source != "" {
			err = d.patient(e.Call.Source).observe(v, e)
		}
		return err == nil
	})
	return rewritten, cmp.Or(err, walkErr)
}

func undoneCalls(v *engine.View) (map[uint64]bool, error) {
	undone := map[uint64]bool{}
	return undone, v.Entries(v.Seq, v.LastReset, func(e engine.Entry) bool {
		if e.Refusal == nil && !undone[e.Seq] {
			for _, seq := range e.Call.Targets {
				undone[seq] = true
			}
		}
		return true
	})
}

func (d *Doctor) passTime(now engine.Time) {
	for _, p := range d.sources {
		p.reservations.passTime(p, now)
	}
}

func (d *Doctor) patient(source string) *patient {
	if d.sources[source] == nil {
		d.sources[source] = &patient{source: source, evidence: map[Mistake]*evidence{}}
		d.sources[source].forget()
	}
	return d.sources[source]
}

// Verdict judges the calls so far, in all data sources.
func (d *Doctor) Verdict() (Verdict, error) { return d.VerdictFor("") }

// VerdictFor is Verdict for someone who expects calls in one data source.
func (d *Doctor) VerdictFor(string) (Verdict, error) {
	findings, err := d.Findings()
	return Verdict{Findings: findings}.Without(), err
}

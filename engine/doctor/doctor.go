// Package doctor finds connectors' mistakes in their calls. It cannot see the repository, and its verdict says so.
//
// Each mistake has a check; check.go says how to write one. The examiner shows every call to the
// checks as it is made, and saves their state beside the journal, so that findings outlive the journal's entries.
package doctor

import (
	"maps"
	"slices"
	"sync"

	"github.com/indexq/indexq/engine"
)

// Doctor gives verdicts on the calls of one engine. It is safe for concurrent use.
type Doctor struct {
	examiner *examiner

	mu      sync.Mutex
	ignored map[Mistake]bool
}

// New returns a doctor for the calls since the last reset.
//
// Create it before the calls are made: from then on it sees each one. If the journal has dropped calls that no doctor
// saw, the verdict says so. The doctors of one engine share their work, and differ only in what they ignore.
func New(e *engine.Engine) *Doctor {
	shared := e.Follow(func() engine.Follower { return newExaminer(e) })
	return &Doctor{examiner: shared.(*examiner), ignored: map[Mistake]bool{}}
}

// Ignore hides the findings of a mistake, or shows them again.
func (d *Doctor) Ignore(m Mistake, ignore bool) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if ignore {
		d.ignored[m] = true
	} else {
		delete(d.ignored, m)
	}
}

// Ignored lists the mistakes that are hidden.
func (d *Doctor) Ignored() []Mistake {
	d.mu.Lock()
	defer d.mu.Unlock()
	return slices.Sorted(maps.Keys(d.ignored))
}

// Findings returns the findings of Verdict: errors first, then by their first call. The result is never nil.
func (d *Doctor) Findings() ([]Finding, error) {
	verdict, err := d.Verdict()
	return verdict.Findings, err
}

// Verdict judges the calls so far, in all data sources. It may read every item, but calls go on meanwhile.
func (d *Doctor) Verdict() (Verdict, error) {
	verdict, err := d.examiner.verdict()
	verdict = verdict.Without(d.Ignored()...)
	verdict.OK = verdict.OK && err == nil
	return verdict, err
}

// VerdictFor is Verdict followed by Verdict.For.
func (d *Doctor) VerdictFor(source string) (Verdict, error) {
	verdict, err := d.Verdict()
	if err != nil {
		return verdict, err
	}
	return verdict.For(source), nil
}

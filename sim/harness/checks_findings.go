package harness

import (
	"slices"
	"strings"

	"github.com/indexq/indexq/engine/cloudsearch"
	"github.com/indexq/indexq/engine/doctor"
	"github.com/indexq/indexq/engine/faults"
	"github.com/indexq/indexq/engine/queue"
)

// measuredByChecks holds the findings that a repository's own changes can bring about, such as a real bulk deletion.
// The doctor cannot tell, but the other checks measure their harm.
var measuredByChecks = []doctor.Mistake{
	doctor.MassSweep, doctor.FlappingItem, doctor.ForgottenItems, doctor.EmptiedContent,
}

// wrongInThemselves holds the findings whose calls are wrong whatever has led to them.
var wrongInThemselves = []doctor.Mistake{doctor.DroppedLabel, doctor.AcceptedUnindexed}

// checkFindings asks that the doctor has no finding but those that a fault explains.
func checkFindings(t *trace, findings []doctor.Finding) *Failure {
	failure := &Failure{Check: Finding}
	var names []string
	for _, f := range findings {
		is := func(m doctor.Mistake) bool { return m.String() == f.Name }
		explains := func(run *playedRun) bool { return run.explains(f) }
		if slices.ContainsFunc(measuredByChecks, is) || is(doctor.NoReaders) && t.mayBeHidden(f) ||
			!slices.ContainsFunc(wrongInThemselves, is) && slices.ContainsFunc(t.runs, explains) {
			continue
		}
		names = append(names, f.Name)
		failure.Findings = append(failure.Findings, f)
		for _, id := range f.Items {
			key := queue.ItemKey{Source: f.Source, ID: id}
			failure.addItem(t, key, t.last().index[key])
		}
	}
	if len(names) == 0 {
		return nil
	}
	failure.countAndList("item")
	failure.Message = "The doctor found " + strings.Join(sortedSet(names), ", ") + "."
	failure.Details = doctor.Lines(failure.Findings)
	return failure
}

// mayBeHidden reports whether the truth allows that nobody can read the items of a finding.
func (t *trace) mayBeHidden(f doctor.Finding) bool {
	const othersMayRead = 0o004
	now := t.now()
	isHidden := func(id string) bool {
		if now.listing != nil && now.listing.hidden[cloudsearch.DisplayID(id)] {
			return true
		}
		if now.files == nil {
			return false
		}
		files := now.files.filesOf(t.last().index[queue.ItemKey{Source: f.Source, ID: id}])
		return slices.ContainsFunc(t.truths, func(truth *truth) bool {
			return slices.ContainsFunc(truth.files.changesTo(files), func(c appliedChange) bool {
				return c.Document.Mode != 0 && c.Document.Mode&othersMayRead == 0
			})
		})
	}
	return !slices.ContainsFunc(f.Items, func(id string) bool { return !isHidden(id) })
}

// explains reports whether the run's fault may have led a correct connector to a finding. Every seed also plays its
// rounds with no fault, so a finding that needs none is not lost.
func (r *playedRun) explains(f doctor.Finding) bool {
	switch {
	case r.fault == nil:
		return false
	case f.Name == doctor.NoBackoff.String():
		// Users shorten their delays for a test, so only retries with none at all count.
		const many = 10
		return r.tally.instantRetries < many
	case r.fault.kind == faults.SlowSweep:
		return f.Name != doctor.UnawaitedSweep.String()
	case f.FromFault || f.CrashCanCause:
		return true
	}
	isUntouched := func(id string) bool { return !r.touched(queue.ItemKey{Source: f.Source, ID: id}) }
	return !slices.ContainsFunc(f.Items, isUntouched)
}

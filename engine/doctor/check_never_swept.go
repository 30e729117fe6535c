package doctor

import (
	"maps"
	"slices"
)

// NeverSwept is a connector that keeps sweeping a label that it does not fill.
const NeverSwept Mistake = 3

var neverSweptCheck = check{
	mistake: NeverSwept,
	about: Description{
		Name: "never-swept",
		Sign: "Three sweeps in a row find a label empty, while the traversals between them fill others.",
		Harm: "Documents that are deleted in the repository stay in the index.",
		Fix: "Sweep the label that the previous traversal filled, spelt the same. " +
			"Save that label somewhere that outlives the process, and fill the other one next time.",
	},
	newState: stateOf[neverSwept],
}

const emptySweepsToReport = 3

type neverSwept struct{ ByLabel table[string, emptySweeps] }

// emptySweeps are the latest sweeps in a row that found one label empty.
type emptySweeps struct {
	Calls []uint64
	// Filled holds, for each of them, the label that was filled instead.
	Filled []string
}

func (s *neverSwept) swept(c *call, _ sweepSummary) {
	labels := &c.source.Labels
	// Once a label that was filled instead is swept too, deletions are noticed after all.
	maps.DeleteFunc(s.ByLabel, func(label string, run emptySweeps) bool {
		return slices.Contains(run.Filled, c.label) || labels.peek(label).LastFill > run.Calls[len(run.Calls)-1]
	})
	if c.Count > 0 {
		delete(s.ByLabel, c.label)
		return
	}
	isRetry := labels.LastFill <= labels.peek(c.label).LastSweep
	if isRetry || labels.LastFilled == c.label {
		return
	}
	run := s.ByLabel[c.label]
	run.Calls = append(run.Calls, c.Seq)
	run.Filled = append(run.Filled, labels.LastFilled)
	if len(run.Calls) > emptySweepsToReport {
		run.Calls, run.Filled = run.Calls[1:], run.Filled[1:]
	}
	s.ByLabel.put(c, c.label, run)
	if len(run.Calls) == emptySweepsToReport {
		c.report(occurrence{calls: run.Calls},
			"%s sweeps of %s in a row found it empty, because no traversal fills it. The last one filled %s.",
			emptySweepsToReport, c.label, labels.LastFilled)
	}
}

func (s *neverSwept) review(r *review) error {
	filled := r.source.Labels.LastFilled
	for label, run := range sortedRows(s.ByLabel) {
		if len(run.Calls) == emptySweepsToReport-1 && filled == run.Filled[len(run.Filled)-1] {
			r.willBecome(r.view.CountsOf(r.source.name, filled).Total(),
				"Two sweeps of %s in a row found it empty, and the items are under %s. A third will be never-swept.",
				label, filled)
		}
	}
	return nil
}

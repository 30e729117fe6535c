package model

import (
	"cmp"
	"context"
	"encoding/hex"
	"maps"
	"math"
	"slices"
	"time"

	"github.com/indexq/indexq/engine"
	"github.com/indexq/indexq/engine/doctor"
	"github.com/indexq/indexq/engine/queue"
	"github.com/indexq/indexq/sim/repo"
)

// Report is the outcome of a run. Its JSON is a public format.
type Report struct {
	Seed     uint64 `json:"seed"`
	Strategy string `json:"strategy"`
	Bug      string `json:"bug,omitempty"`
	// OK says that there is neither a violation nor a finding.
	OK         bool             `json:"ok"`
	Calls      int              `json:"calls"`
	Trace      string           `json:"trace"`
	Findings   []doctor.Finding `json:"findings"`
	Violations []Violation      `json:"violations"`

	Seconds    float64 `json:"seconds"` // of virtual time
	Traversals int     `json:"traversals"`
	Crashes    int     `json:"crashes"`
	Reindexed  int     `json:"reindexed"`
	Searchable Delays  `json:"untilSearchable"`
	Deleted    Delays  `json:"untilDeleted"`
	Fetches    int     `json:"fetches"` // of documents from the repository
}

// Report describes the run so far.
func (s *Sim) Report() (Report, error) {
	findings, err := s.App.Doctor.Findings()
	return Report{
		Seed:       s.config.Seed,
		Strategy:   s.config.Strategy.String(),
		Bug:        s.config.Bug.String(),
		OK:         len(s.violations) == 0 && len(findings) == 0,
		Calls:      s.calls,
		Trace:      hex.EncodeToString(s.fingerprint.Sum(nil)[:12]),
		Findings:   findings,
		Violations: slices.Clone(s.violations),
		Seconds:    math.Round(s.now.Seconds()),
		Traversals: s.traversals,
		Crashes:    s.crashes,
		Reindexed:  s.reindexed,
		Searchable: s.untilSearchable.summary(),
		Deleted:    s.untilDeleted.summary(),
		Fetches:    s.fetches,
	}, err
}

const forever = 100 * 365 * 24 * time.Hour

// Run makes a whole run.
func Run(ctx context.Context, c Config) (report Report, err error) {
	s, err := New(c)
	if err != nil {
		return Report{}, err
	}
	err = s.Advance(ctx, forever, math.MaxInt32)
	if err == nil {
		report, err = s.Report()
	}
	return report, cmp.Or(err, s.Close())
}

// Snapshot is a run at one moment.
type Snapshot struct {
	Elapsed time.Duration
	// Calm says that changes and faults have stopped, and Down that the repository has an outage.
	Calm, Down, Done bool
	Calls, Documents int
	Backlog          [queue.Accepted + 1]int // items by status
	// Stale counts the documents that the index has wrong, lacks, or should have dropped.
	Stale      int
	Workers    []Activity // the traverser first
	Violations []Violation
}

// Activity is what a worker is doing. Doing is empty while it is not running.
type Activity struct {
	Name, Doing string
	Holds       []string
}

// Snapshot describes the present moment.
func (s *Sim) Snapshot() (Snapshot, error) {
	now := Snapshot{
		Elapsed:    s.now,
		Calm:       s.troubleOver(),
		Down:       s.repositoryDown(),
		Done:       s.done,
		Calls:      s.calls,
		Documents:  len(s.repository.documents),
		Stale:      len(s.untilSearchable.since) + len(s.untilDeleted.since),
		Violations: slices.Clone(s.violations),
	}
	for _, w := range s.workers {
		now.Workers = append(now.Workers, Activity{Name: w.name, Doing: w.doing, Holds: slices.Clone(w.holds)})
	}
	err := s.engine.Look(func(v *engine.View) error {
		for _, label := range v.Counts(Source) {
			for status, count := range label.ByStatus {
				now.Backlog[status] += count
			}
		}
		return nil
	})
	return now, err
}

// ShowRepository puts a copy of the repository in the App, for the screen. A large one is left out.
func (s *Sim) ShowRepository() {
	const mostDocuments = 1000
	shown := repo.Tree{}
	if len(s.repository.documents) <= mostDocuments {
		shown = maps.Clone(s.repository.documents)
	}
	s.App.SetSample(shown)
}

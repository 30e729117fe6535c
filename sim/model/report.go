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
	r := s.report
	r.Seed, r.Strategy, r.Bug = s.config.Seed, s.config.Strategy.String(), s.config.Bug.String()
	r.Findings, r.Violations = findings, slices.Clone(r.Violations)
	r.OK = len(r.Violations) == 0 && len(findings) == 0
	r.Trace = hex.EncodeToString(s.fingerprint.Sum(nil)[:12])
	r.Seconds = math.Round(s.now.Seconds())
	r.Searchable, r.Deleted = s.untilSearchable.summary(), s.untilDeleted.summary()
	return r, err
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
		Calls:      s.report.Calls,
		Documents:  len(s.repository.documents),
		Stale:      len(s.untilSearchable.since) + len(s.untilDeleted.since),
		Violations: slices.Clone(s.report.Violations),
	}
	for _, w := range s.workers {
		now.Workers = append(now.Workers, Activity{Name: w.name, Doing: w.doing, Holds: slices.Clone(w.holds)})
	}
	err := s.App.Engine.Look(func(v *engine.View) error {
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

package harness

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/indexq/indexq/engine"
	"github.com/indexq/indexq/engine/doctor"
	"github.com/indexq/indexq/engine/text"
	"github.com/indexq/indexq/sim/script"
)

// The defaults of TestOptions.
const (
	DefaultSeeds     = 20
	DefaultRounds    = 4
	DefaultTimeLimit = time.Minute
)

// TestOptions say what Test runs. Only Command is required.
type TestOptions struct {
	Command []string
	// SDK appends to Command the -D options that point Google's Connector SDK at the server.
	SDK bool
	// KeepCredentials leaves the user's Google credentials to a connector whose repository is at Google.
	KeepCredentials bool
	// Idle is for a connector that never exits. If set, a run is over once its calls have changed nothing for so long.
	Idle time.Duration
	// Seeds is how many seeds run, from FirstSeed on, or from 1.
	Seeds, FirstSeed int
	Rounds           int
	// Change is a shell command that changes the repository. Without it, Test fills INDEXQ_REPO with files.
	Change string
	// List is a shell command that prints what the index should hold.
	List string
	// TimeLimit is for each run of the connector, of Change and of List.
	TimeLimit time.Duration
	// Jobs is how many seeds run side by side. The default suits the machine.
	Jobs int
	// SetUp runs on every new store.
	SetUp []script.Command

	IgnoredFindings []doctor.Mistake
	// IgnoredFields names fields of documents that are not compared, such as metadata.updateTime.
	IgnoredFields []string

	// Guesses asks, after a clean verdict, which of the assumed rules the connector depends on.
	Guesses bool
	// Reversed holds the assumed rules that take their other value throughout.
	Reversed engine.Rules

	// RecordDir is the folder for the records of a failure. The default is the working directory.
	RecordDir string
	// RepeatFlags are the flags of indexq test, less the seeds and the reversed rules, that stand for these options.
	RepeatFlags []string
	// Progress hears of each run and each seed that ends. Its calls do not overlap.
	Progress func(Progress)

	awaitNextSecond func(ctx context.Context, after time.Time) error // tests put a clock of their own here
}

// Progress says how far a test has come.
type Progress struct {
	SeedsPassed, Seeds int
	Runs               int // of the connector
	// Shrinking is the seed whose failure is being shortened, or 0.
	Shrinking int
	// Guess is the rule that is reversed for these seeds, or "".
	Guess string
	// Paced says that the seeds run again, with each run in a second of its own.
	Paced bool
}

func (p Progress) String() string {
	runs := text.Count(p.Runs, "run")
	if p.Shrinking != 0 {
		return fmt.Sprintf("seed %d failed; looking for the shortest story; %s so far", p.Shrinking, runs)
	}
	seeds := fmt.Sprintf("%d of %s passed", p.SeedsPassed, text.Count(p.Seeds, "seed"))
	if p.Guess != "" {
		seeds += " with rule " + p.Guess + " reversed"
	}
	if p.Paced {
		seeds += " with a second between runs"
	}
	return seeds + "; " + runs + " so far"
}

func (o TestOptions) withDefaults() TestOptions {
	o.Seeds = cmp.Or(o.Seeds, DefaultSeeds)
	o.FirstSeed = cmp.Or(o.FirstSeed, 1)
	o.Rounds = cmp.Or(o.Rounds, DefaultRounds)
	o.TimeLimit = cmp.Or(o.TimeLimit, DefaultTimeLimit)
	if o.awaitNextSecond == nil {
		o.awaitNextSecond = awaitNextSecond
	}
	return o
}

// Test plays seeded histories of repository changes and faults, and checks that the index ends up as the connector
// builds it from nothing. It stops at the first seed that fails, and shortens its history.
//
// An error means that there is no verdict: ctx ended, a command could not be started, or Change or List failed,
// which is a *CommandError.
func Test(ctx context.Context, o TestOptions) (report TestReport, err error) {
	if min(o.Seeds, o.FirstSeed, o.Rounds, o.Jobs) < 0 || o.TimeLimit < 0 {
		return report, errors.New("the seeds, the rounds, the jobs and the time limit may not be negative")
	}
	w, err := newWorkspace(o.KeepCredentials)
	if err != nil {
		return report, err
	}
	defer func() { err = errors.Join(err, w.Close()) }()
	started := time.Now()
	t := &tester{options: o.withDefaults(), workspace: w, meter: &meter{report: o.Progress}}
	report, err = t.judge(ctx)
	if unconfirmed, ok := errors.AsType[*unconfirmedError](err); ok {
		t.paced = true
		report, err = t.judge(ctx)
		if report.OK {
			report.NotSeen = append([]string{unconfirmed.Error()}, report.NotSeen...)
		}
	}
	report.Runs = t.meter.progress.Runs
	report.Duration = time.Since(started)
	return report, err
}

// tester is what the seeds of one test share.
type tester struct {
	options   TestOptions
	workspace *workspace
	meter     *meter
	paced     bool // every history is
}

func (t *tester) judge(ctx context.Context) (TestReport, error) {
	t.meter.update(func(p *Progress) { *p = Progress{Seeds: t.options.Seeds, Runs: p.Runs, Paced: t.paced} })
	seeds, err := t.runSeeds(ctx)
	if err != nil {
		return TestReport{}, err
	}
	report := summarize(t.options, seeds)
	if last := seeds[len(seeds)-1]; last.failed != nil {
		t.meter.update(func(p *Progress) { p.Shrinking = last.seed })
		report.Failures, err = last.explain(ctx)
	} else if t.options.Guesses {
		report.Guesses, err = t.tryGuesses(ctx, seeds)
	}
	report.OK = err == nil && len(report.Failures) == 0
	return report, err
}

type meter struct {
	mu       sync.Mutex
	progress Progress
	report   func(Progress) // may be nil
}

func (m *meter) update(change func(*Progress)) {
	m.mu.Lock()
	defer m.mu.Unlock()
	change(&m.progress)
	if m.report != nil {
		m.report(m.progress)
	}
}

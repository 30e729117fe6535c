package harness

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime"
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
	// Seeds is how many seeds run, from FirstSeed on, or from 1.
	Seeds, FirstSeed int
	Rounds           int
	// Change is a shell command that changes the repository. Without it, Test fills INDEXQ_REPO with files.
	Change string
	// List is a shell command that prints what the index should hold.
	List string
	// TimeLimit is for each run of the connector, of Change and of List.
	TimeLimit time.Duration
	// Jobs is how many seeds run side by side.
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
}

// Progress says how far a test has come.
type Progress struct {
	SeedsPassed, Seeds int
	Runs               int // of the connector
	// Shrinking is the seed whose failure is being shortened, or 0.
	Shrinking int
	// Guess is the rule that is reversed for these seeds, or "".
	Guess string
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
	return seeds + "; " + runs + " so far"
}

func (o TestOptions) withDefaults() TestOptions {
	o.Seeds = cmp.Or(o.Seeds, DefaultSeeds)
	o.FirstSeed = cmp.Or(o.FirstSeed, 1)
	o.Rounds = cmp.Or(o.Rounds, DefaultRounds)
	o.TimeLimit = cmp.Or(o.TimeLimit, DefaultTimeLimit)
	// Connectors spend much of a spoiled run asleep between retries.
	o.Jobs = cmp.Or(o.Jobs, max(4, 2*runtime.GOMAXPROCS(0)))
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
	w, err := newWorkspace()
	if err != nil {
		return report, err
	}
	defer func() { err = errors.Join(err, w.Close()) }()
	started := time.Now()
	o = o.withDefaults()
	t := &tester{options: o, workspace: w, meter: &meter{report: o.Progress, progress: Progress{Seeds: o.Seeds}}}
	t.meter.update(func(*Progress) {})
	seeds, err := t.runSeeds(ctx)
	if err != nil {
		return report, err
	}
	report = summarize(o, seeds)
	if last := seeds[len(seeds)-1]; last.failed != nil {
		t.meter.update(func(p *Progress) { p.Shrinking = last.seed })
		report.Failures, err = last.explain(ctx)
	} else if o.Guesses {
		report.Guesses, err = t.tryGuesses(ctx, seeds)
	}
	report.OK = err == nil && len(report.Failures) == 0
	report.Runs = t.meter.progress.Runs
	report.Duration = time.Since(started)
	return report, err
}

// tester is what the seeds of one test share.
type tester struct {
	options   TestOptions
	workspace *workspace
	meter     *meter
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

// runSeeds runs seeds side by side, and returns them in order, up to the first that fails. A failure cancels only the
// seeds after it, so the result does not depend on which seed is quickest.
func (t *tester) runSeeds(ctx context.Context) ([]*seedTest, error) {
	var queue seedQueue
	var workers sync.WaitGroup
	for range min(t.options.Jobs, t.options.Seeds) {
		workers.Go(func() {
			for job := queue.next(ctx, t); job != nil; job = queue.next(ctx, t) {
				job.err = job.test.run(job.ctx)
				job.cancel()
				if job.err != nil || job.test.failed != nil {
					queue.stopAfter(job)
					return
				}
				t.meter.update(func(p *Progress) { p.SeedsPassed++ })
			}
		})
	}
	workers.Wait()
	var seeds []*seedTest
	for _, job := range queue.jobs {
		if job.err != nil {
			return nil, job.err
		}
		seeds = append(seeds, job.test)
		if job.test.failed != nil {
			break
		}
	}
	return seeds, nil
}

type seedJob struct {
	test   *seedTest
	ctx    context.Context
	cancel context.CancelFunc
	err    error
}

// seedQueue hands out the seeds in order.
type seedQueue struct {
	mu      sync.Mutex
	jobs    []*seedJob
	stopped bool
}

func (q *seedQueue) next(ctx context.Context, t *tester) *seedJob {
	q.mu.Lock()
	defer q.mu.Unlock()
	if q.stopped || len(q.jobs) == t.options.Seeds {
		return nil
	}
	job := &seedJob{test: t.newSeed(t.options.FirstSeed + len(q.jobs))}
	job.ctx, job.cancel = context.WithCancel(ctx)
	q.jobs = append(q.jobs, job)
	return job
}

func (q *seedQueue) stopAfter(last *seedJob) {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.stopped = true
	for _, job := range q.jobs {
		if job.test.seed > last.test.seed {
			job.cancel()
		}
	}
}

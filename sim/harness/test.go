package harness

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/indexq/indexq/engine/doctor"
	"github.com/indexq/indexq/engine/faults"
	"github.com/indexq/indexq/engine/queue"
	"github.com/indexq/indexq/engine/text"
	"github.com/indexq/indexq/sim/repo"
	"github.com/indexq/indexq/sim/script"
)

// The defaults of Options.
const (
	defaultSeeds     = 20
	defaultRounds    = 4
	DefaultTimeLimit = time.Minute
)

// Options say how a connector is run and tested. Only Command is required.
type Options struct {
	Command []string
	// SDK appends to Command the -D options that point Google's Connector SDK at the server.
	SDK bool
	// KeepCredentials leaves the user's Google credentials to a connector whose repository is at Google.
	KeepCredentials bool
	// Idle is for a connector that never exits. If set, a run is over once its calls have changed nothing for so long.
	Idle time.Duration
	// Stdin and Output are for Exec. Output gets what the command prints, and hints for a command that cannot finish.
	Stdin  *os.File
	Output io.Writer
	// Watch is for Attach. Whenever one of these files or folders changes, the connector does again what it did last.
	Watch []string

	// Seeds is how many seeds run, from FirstSeed on, or from 1.
	Seeds, FirstSeed int
	Rounds           int
	// Change is a shell command that changes the repository. Without it, Test fills INDEXQ_REPO with files.
	Change string
	// List is a shell command that prints what the index should hold.
	List string
	// IDColumn names the column or key of that listing that holds the id.
	IDColumn string
	// RepoServer is a shell command that serves the repository over HTTP.
	RepoServer string
	// From is a shell command that runs an earlier version of the connector.
	From string
	// With turns on some of OptionalHazards, and Without turns off some of Hazards.
	With, Without []string
	// Lag is how many runs the connector may take to follow a change, beyond those that it needs from nothing.
	Lag int
	// TimeLimit is for each run of the connector, of Change and of List. Exec has none by default.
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
	Reversed queue.Rules

	// RecordDir is the folder for the records of a failure. The default is the working directory.
	RecordDir string
	// Program is how the user calls indexq, for the commands that a report prints.
	Program string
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
	// Failure tells the first failure as soon as it is known, before it has been played again and shortened.
	Failure string
	// Guess is the rule that is reversed for these seeds, or "".
	Guess string
	// Paced says that the seeds run again, with each run in a second of its own.
	Paced bool
	// Started holds the seeds that have started, in order.
	Started []SeedStatus
	// Hang says what a run on screen that seems to hang is doing, until there is other progress.
	Hang string
}

func (p Progress) String() string {
	runs := text.Count(p.Runs, "run")
	if p.Failure != "" {
		return "playing the failure again to shorten it, which Ctrl-C cuts short; " + runs + " so far"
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

func (o Options) withDefaults() Options {
	o.Seeds = cmp.Or(o.Seeds, defaultSeeds)
	o.FirstSeed = cmp.Or(o.FirstSeed, 1)
	o.Program = cmp.Or(o.Program, "indexq")
	o.Rounds = cmp.Or(o.Rounds, defaultRounds)
	o.TimeLimit = cmp.Or(o.TimeLimit, DefaultTimeLimit)
	if o.awaitNextSecond == nil {
		o.awaitNextSecond = awaitNextSecond
	}
	return o
}

// Test plays seeded histories of repository changes and faults, and judges the index after every run. It stops at the
// first seed that fails, and shortens its history. If ctx ends after a failure, the report has that failure.
//
// An error means that there is no verdict: ctx ended, nothing could be judged, a command could not be started, or one
// other than the connector failed, which is a *CommandError.
func Test(ctx context.Context, o Options) (report TestReport, err error) {
	t, err := newTester(o)
	if err != nil {
		return report, err
	}
	defer func() { err = errors.Join(err, t.workspace.Close()) }()
	return t.test(ctx)
}

func (o Options) validate() error {
	if min(o.Seeds, o.FirstSeed, o.Rounds, o.Jobs, o.Lag) < 0 || o.TimeLimit < 0 {
		return errors.New("the seeds, the rounds, the jobs, the lag and the time limit may not be negative")
	}
	if o.Rounds == 1 {
		return errors.New("a test needs at least 2 rounds, since the first only builds the repository")
	}
	return nil
}

// newTester makes a workspace, which the caller closes.
func newTester(o Options) (*tester, error) {
	if err := o.validate(); err != nil {
		return nil, err
	}
	w, err := newWorkspace(o.KeepCredentials)
	if err != nil {
		return nil, err
	}
	t := &tester{options: o.withDefaults(), workspace: w, meter: &meter{report: o.Progress}}
	t.instability = &instability{exempt: map[itemField]exemption{}, examined: map[itemField]bool{}}
	t.off = t.hazardsThatAreOff()
	return t, nil
}

func (t *tester) test(ctx context.Context) (report TestReport, err error) {
	started := time.Now()
	report, err = t.judge(ctx)
	if errors.Is(err, errOnlyUnpaced) {
		t.paced = true
		report, err = t.judge(ctx)
		report.NotSeen = append([]string{"Runs within one second of each other. The connector failed whenever they were, " +
			"as one does that counts time in whole seconds, so each run had a second of its own."}, report.NotSeen...)
	}
	report.Runs = t.meter.now().Runs
	report.Duration = time.Since(started)
	return report, err
}

// tester is what the seeds of one test share.
type tester struct {
	options     Options
	workspace   *workspace
	meter       *meter
	paced       bool // every history is
	calibration calibration
	instability *instability
	// endsAtEmptyPolls is as in runSpec.
	endsAtEmptyPolls bool
	// off holds the hazards that this test does not have, each with the reason.
	off map[string]string
	// onScreen says that a person watches. A record is then saved only in a RecordDir that is given.
	onScreen bool
}

func (t *tester) isOn(hazard string) bool { return t.off[hazard] == "" }

func (t *tester) hazardsThatAreOff() map[string]string {
	o := t.options
	off := map[string]string{}
	turnOff := func(reason string, hazards ...string) {
		for _, h := range hazards {
			off[h] = cmp.Or(off[h], reason)
		}
	}
	turnOff("turned off", o.Without...)
	const onlyBuiltIn, unsupported = "only in the built-in folder", "this file system cannot hold it"
	for _, h := range repo.Hazards() {
		switch {
		case o.Change != "":
			turnOff(onlyBuiltIn, string(h))
		case h.InFolders() && slices.Contains(o.Without, string(repo.Subfolders)):
			turnOff("turned off", string(h))
		case h.DependsOnFileSystem() && !repo.CanHold(filepath.Join(t.workspace.Dir, "probe", string(h)), h):
			turnOff(unsupported, string(h))
		}
	}
	if o.Change != "" {
		turnOff(onlyBuiltIn, faults.Unreadable.String())
	} else if !t.workspace.CanHideFiles() {
		turnOff(unsupported, faults.Unreadable.String())
	}
	for _, h := range OptionalHazards() {
		if !slices.Contains(o.With, h) {
			turnOff("needs --with", h)
		}
	}
	if o.From == "" {
		turnOff("needs --from", faults.Upgrade.String())
	}
	for _, planned := range requestFaults {
		if o.RepoServer == "" && planned.kind != midRun {
			turnOff("needs --repo-server", planned.kind.String())
		}
	}
	return off
}

func (t *tester) judge(ctx context.Context) (report TestReport, err error) {
	t.meter.update(func(p *Progress) { *p = Progress{Seeds: t.options.Seeds, Runs: p.Runs, Paced: t.paced} })
	seeds := []*seedResult{{number: t.options.FirstSeed}}
	seeds[0].failed, err = t.calibrateAndAdapt(ctx)
	if err == nil && seeds[0].failed == nil {
		seeds, err = t.runSeeds(ctx)
	}
	if err != nil {
		return TestReport{}, err
	}
	report, all := t.summarize(seeds)
	if seed := seeds[len(seeds)-1]; seed.failed != nil {
		f := seed.failed.failure
		announcement := fmt.Sprintf("Seed %d fails the check %s. %s", f.Seed, f.Check, f.Message)
		t.meter.update(func(p *Progress) { p.Failure = announcement })
		failure, err := t.explain(ctx, seed)
		report.Failures = []Failure{failure}
		return report, err
	}
	if reason := all.whyUntested(t.options); reason != "" {
		if t.options.Change != "" || all.indexChanged {
			return TestReport{}, errors.New("there is no verdict: " + reason)
		}
		seed, message := t.options.FirstSeed, "Nothing could be judged: "+reason+"."
		report.Failures = []Failure{{Seed: seed, Check: Untested, Message: message, Repeat: t.repeatCommand(seed)}}
		return report, nil
	}
	report.OK = true
	if t.options.Guesses {
		report.Guesses, err = t.tryGuesses(ctx, all.rules)
	}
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
	m.progress.Hang = ""
	change(&m.progress)
	if m.report != nil {
		m.report(m.progress)
	}
}

func (m *meter) now() Progress {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.progress
}

func (m *meter) noteHang(_ *tally, diagnosis string) {
	if diagnosis != "" && diagnosis != m.now().Hang {
		m.update(func(p *Progress) { p.Hang = diagnosis })
	}
}

func (m *meter) noteSeed(seed SeedStatus) {
	m.update(func(p *Progress) {
		p.Started = append(only(p.Started, func(other SeedStatus) bool { return other.Seed != seed.Seed }), seed)
		slices.SortFunc(p.Started, func(a, b SeedStatus) int { return a.Seed - b.Seed })
		if seed.State == SeedPassed {
			p.SeedsPassed++
		}
	})
}

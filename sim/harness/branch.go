package harness

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/indexq/indexq/engine"
	"github.com/indexq/indexq/engine/faults"
	"github.com/indexq/indexq/engine/queue"
	"github.com/indexq/indexq/sim/app"
	"github.com/indexq/indexq/sim/diff"
	"github.com/indexq/indexq/sim/harness/internal/process"
	"github.com/indexq/indexq/sim/script"
)

// branch is one history under way: a store that is being served, the connector's state, and what has been played.
type branch struct {
	*playback
	app    *app.App
	server *server
	// watcher is set if a person watches. It then also closes the store, which may stay on screen.
	watcher *story
	folder  string // holds its state while another branch runs

	remaining []step
	// indexedIn holds the round in which each item was last indexed.
	indexedIn map[queue.ItemKey]int

	callsMu sync.Mutex
	calls   []numberedCall // every call to the store after its set-up
}

type numberedCall struct {
	seq  uint64
	call queue.Call
}

// newBranch starts from an empty store and an empty state.
func (s *session) newBranch(ctx context.Context) (*branch, error) {
	e, err := engine.Open(engine.Options{Reversed: s.options.Reversed})
	if err != nil {
		return nil, err
	}
	b := &branch{playback: &playback{session: s}, app: app.New(e), folder: s.newFolderName()}
	b.indexedIn = map[queue.ItemKey]int{}
	b.server, err = s.workspace.serve(b.app, nil, s.options, b.folder, s.stateDir())
	if err != nil {
		return nil, errors.Join(err, e.Close())
	}
	s.branches = append(s.branches, b)
	b.server.onEntry = b.keepCall
	return b, cmp.Or(os.Rename(s.stateDir(), b.keptState()), script.NewSession(b.app).Prepare(ctx, s.options.SetUp))
}

func (b *branch) keptState() string { return filepath.Join(b.folder, "state") }

func (b *branch) keepCall(e queue.Entry) {
	b.callsMu.Lock()
	defer b.callsMu.Unlock()
	b.calls = append(b.calls, numberedCall{e.Seq, e.Call})
}

func (b *branch) close() error {
	b.branches = slices.DeleteFunc(b.branches, func(other *branch) bool { return other == b })
	err := errors.Join(b.server.close(), process.RemoveAll(b.folder))
	if b.watcher != nil {
		return err
	}
	return errors.Join(err, b.app.Engine.Close())
}

// savedBranch is a branch between two steps. Going on from it spares the connector's runs up to there.
type savedBranch struct {
	playback
	indexedIn map[queue.ItemKey]int
	calls     []numberedCall
	state     string // a copy of INDEXQ_STATE
}

func (b *branch) save() (savedBranch, error) {
	b.callsMu.Lock()
	defer b.callsMu.Unlock()
	slices.SortFunc(b.calls, func(x, y numberedCall) int { return cmp.Compare(x.seq, y.seq) })
	saved := savedBranch{
		playback:  playback{session: b.session, played: slices.Clip(b.played), runs: slices.Clip(b.runs)},
		indexedIn: maps.Clone(b.indexedIn),
		calls:     slices.Clip(b.calls),
		state:     b.newFolderName(),
	}
	return saved, app.CopyConnectorState(saved.state, os.DirFS(b.keptState()))
}

// resume makes the saved calls again. On a manual clock they give the same store, journal and findings.
func (s *session) resume(ctx context.Context, saved savedBranch) (*branch, error) {
	b, err := s.newBranch(ctx)
	if err != nil {
		return nil, err
	}
	b.playback, b.calls, b.indexedIn = &saved.playback, saved.calls, maps.Clone(saved.indexedIn)
	for _, c := range saved.calls {
		if _, err := b.app.Engine.Stage(c.call); err != nil {
			return nil, err
		}
	}
	return b, app.CopyConnectorState(b.keptState(), os.DirFS(saved.state))
}

// playToEnd plays the remaining steps, up to the first failure.
func (b *branch) playToEnd(ctx context.Context) (err error) {
	for len(b.remaining) > 0 && b.failure == nil && err == nil {
		err = b.playStep(ctx)
	}
	return err
}

// playStep plays the next of the remaining steps, and judges it. After the last it asks the doctor too.
func (b *branch) playStep(ctx context.Context) error {
	next := b.remaining[0]
	b.remaining = b.remaining[1:]
	b.current = b
	for b.round < next.round {
		if b.round >= 0 {
			if err := b.buildReference(ctx); err != nil {
				return err
			}
		}
		if err := b.changeRepository(ctx); err != nil {
			return err
		}
	}
	if err := b.runStep(ctx, next.fault); err != nil {
		return err
	}
	b.played = append(b.played, step{next.round, b.last().fault})
	if len(b.remaining) == 0 && b.failure == nil {
		verdict, err := b.app.Doctor.Verdict()
		if err != nil {
			return err
		}
		b.failure = checkFindings(b.trace(), verdict.Without(b.options.IgnoredFindings...).Findings)
	}
	return b.tellFailure(ctx)
}

// runStep runs the connector, and again for as long as the index may be late. f may be nil.
func (b *branch) runStep(ctx context.Context, f *fault) (err error) {
	if f != nil {
		if err := b.buildReference(ctx); err != nil {
			return err
		}
	}
	if len(b.runs) == 0 && b.now().referenceRun == nil {
		err = b.runAsReference(ctx)
	} else {
		_, err = b.run(ctx, f)
	}
	for err == nil {
		if err := b.judgeLastRun(ctx); err != nil || b.failure != nil || len(b.last().differences) == 0 {
			return err
		}
		_, err = b.run(ctx, nil)
	}
	return err
}

func (b *branch) judgeLastRun(ctx context.Context) (err error) {
	run := b.last()
	if run.fault.is(faults.Upgrade) && !run.endedWell() {
		message := fmt.Sprintf("--from did not end well %s: it %s", b.when(), run.problem(b.options.TimeLimit))
		return &CommandError{Message: message, Output: run.output}
	}
	if run.fault != nil || run.endedWell() {
		err = b.buildReference(ctx) // also after a fault, which may have changed the repository
	}
	if err == nil && run.fault == nil && run.endedWell() {
		err = b.compare(ctx, run)
	}
	if err == nil && b.watcher != nil {
		err = b.watcher.showDifferences(ctx)
	}
	if err == nil {
		b.failure = judge(b.trace())
	}
	return err
}

// runAsReference gives a branch that is new the runs that the connector needs, and keeps its index as the reference.
func (b *branch) runAsReference(ctx context.Context) error {
	t := b.now()
	allowed := b.calibration.needs + b.options.Lag
	for {
		run, err := b.run(ctx, nil)
		if err != nil {
			return err
		}
		t.reference, t.referenceRun = run.index, run
		t.referenceErrors, err = b.againstTruth(ctx, run.index, t)
		isRight := t.known() && len(t.referenceErrors) == 0
		if err != nil || !run.endedWell() || isRight || run.attempt >= allowed {
			return err
		}
	}
}

// run runs the connector once, lets time pass, and adds the run to the playback. f may be nil.
func (b *branch) run(ctx context.Context, f *fault) (*playedRun, error) {
	run := &playedRun{round: b.round, attempt: 1, fromNothing: true, hit: map[queue.ItemKey]bool{}}
	if len(b.runs) > 0 {
		last := b.last()
		run.fromNothing = last.fromNothing && !last.tally.reachedAPI()
		if last.round == b.round && last.fault == nil {
			run.attempt = last.attempt + 1
		}
		if err := b.pace(ctx, last.endedAt); err != nil {
			return nil, err
		}
	}
	if err := cmp.Or(ctx.Err(), os.Rename(b.keptState(), b.stateDir())); err != nil {
		return nil, err
	}
	run.firstCall, run.startedAt = b.app.Engine.Seq()+1, time.Now()
	err := b.runArmed(ctx, run, f)
	run.endedAt = time.Now()
	b.lastRunEnd = run.endedAt
	b.meter.update(func(p *Progress) { p.Runs++ })
	// A connector may remove its state folder.
	err = cmp.Or(err, ctx.Err(), os.MkdirAll(b.stateDir(), 0o700), os.Rename(b.stateDir(), b.keptState()))
	if err != nil {
		return nil, err
	}
	b.runs = append(b.runs, run)
	run.index, err = b.items.snapshot(b.app.Engine)
	return run, cmp.Or(err, b.server.passEveryWait())
}

func (b *branch) runArmed(ctx context.Context, run *playedRun, f *fault) error {
	armed := &armedRun{branch: b, disarm: func() error { return nil }, runSpec: runSpec{
		command:          b.server.command,
		timeLimit:        b.options.TimeLimit,
		idle:             b.options.Idle,
		endsAtEmptyPolls: b.endsAtEmptyPolls,
		inTest:           true,
		oneCallAtATime:   b.calibration.oneCallAtATime,
		onLongOutage:     b.onLongWait,
	}}
	armed.command.Env = slices.Concat(armed.command.Env, b.roundEnv())
	if f != nil {
		if err := armed.arm(ctx, f); err != nil {
			return err
		}
	}
	var noteErr error
	armed.observers = append(armed.observers, func(e queue.Entry) func() {
		noteErr = cmp.Or(noteErr, b.noteCall(run, e))
		return nil
	})
	if b.repoServer != nil {
		armed.command.Env = append(armed.command.Env, "INDEXQ_REPO_URL="+b.repoServer.url)
		b.repoServer.beginRun(armed.intercept)
	}
	if b.watcher != nil {
		b.watcher.beginRun(f, &armed.runSpec)
	} else if b.onScreen && f == nil {
		armed.onProgress = b.meter.noteHang
	}
	var err error
	run.runResult, err = b.server.run(ctx, armed.runSpec)
	err = cmp.Or(err, noteErr, armed.disarm())
	if armed.fired.Load() {
		run.fault = f
	}
	if b.repoServer != nil {
		run.requests = b.repoServer.endRun()
		err = cmp.Or(err, b.repoServer.failure())
	}
	if b.watcher != nil {
		b.watcher.endRun(run, err)
	}
	return err
}

// noteCall records what the checks need to know of a call.
func (b *branch) noteCall(run *playedRun, e queue.Entry) error {
	if wire := e.Call.Facts(); wire.Fault != "" || wire.Dropped {
		run.firstHit = cmp.Or(run.firstHit, e.Seq)
		if e.Call.ID != "" {
			run.hit[queue.ItemKey{Source: e.Call.Source, ID: e.Call.ID}] = true
		}
	}
	if e.Refusal == nil && e.Total > 0 && e.Call.Op == queue.OpIndex {
		b.indexedIn[e.Changes[0].After.Key()] = run.round
	}
	removed, err := diff.Removed(b.app.Engine, e)
	for _, it := range removed {
		if it.Indexed() {
			run.removals = append(run.removals,
				removal{it.Key(), b.indexedIn[it.Key()], e.Seq, e.Call.Op == queue.OpDelete, describeCall(&e)})
		}
	}
	return err
}

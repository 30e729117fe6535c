package harness

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"

	"github.com/indexq/indexq/engine"
	"github.com/indexq/indexq/sim/harness/internal/process"
)

// history is one way through a seed. The repository changes in every round up to the last, even where the connector
// does not run: leaving out a change could make a repository that the seed never has.
type history struct {
	rounds []int // in which the connector runs, rising
	faults []fault
}

func (h history) lastRound() int { return h.rounds[len(h.rounds)-1] }

func (h history) faultsIn(round int) []fault {
	return slices.DeleteFunc(slices.Clone(h.faults), func(f fault) bool { return f.round != round })
}

// outcome is what came of a history.
type outcome struct {
	history    history // as far as it was played, with the faults that fired
	violations []violation
	calls      []map[callKey]callStats // of each round that ran
	runs       []playedRun
	// records holds a script of the calls for each violation, or why there is none.
	records map[Check]record
}

func (o *outcome) violation(check Check) *violation {
	if i := slices.IndexFunc(o.violations, func(v violation) bool { return v.check == check }); i >= 0 {
		return &o.violations[i]
	}
	return nil
}

// phase is the part of a history in which a run takes place.
type phase uint8

const (
	inRound phase = iota
	inCalm
	inReference
)

// moment names a run.
type moment struct {
	phase phase
	round int
}

func (m moment) String() string {
	switch m.phase {
	case inCalm:
		return "the calm after the last round"
	case inReference:
		return fmt.Sprintf("the reference run (an empty store and state, the repository of round %d)", m.round)
	}
	return fmt.Sprint("round ", m.round)
}

// playedRun is a run as the story tells it.
type playedRun struct {
	moment
	firstCall uint64
	ending    ending
	exit      process.Exit
	output    []string
}

// calmRuns is how many runs with no fault a connector gets to repair the index.
const calmRuns = 3

// errUnsettled ends a history at a run that failed with no fault: what follows would only show its consequences.
var errUnsettled = errors.New("a run with no fault failed")

// playing is a history under way.
type playing struct {
	*seedTest
	outcome
	store     testStore
	calledYet bool
	// indexedIn holds the round in which each item was last indexed.
	indexedIn map[engine.ItemKey]int
	// reference and listing are those of the repository as it is now, once they have been needed.
	reference *reference
	listing   *listing
}

// play plays a history from an empty store. With onlyRounds it leaves out the calm and the comparison, unless the
// rounds have shown a violation.
func (s *seedTest) play(ctx context.Context, h history, onlyRounds bool) (*outcome, error) {
	if err := process.RemoveAll(s.dir()); err != nil {
		return nil, err
	}
	if err := os.MkdirAll(s.repositoryDir(), 0o755); err != nil {
		return nil, err
	}
	p := &playing{seedTest: s, indexedIn: map[engine.ItemKey]int{}}
	err := s.withStore(ctx, func(ctx context.Context, store testStore) error {
		p.store = store
		if err := p.playAndJudge(ctx, h, onlyRounds); err != nil && !errors.Is(err, errUnsettled) {
			return err
		}
		return p.recordViolations(ctx)
	})
	slices.SortFunc(p.violations, func(a, b violation) int { return int(a.check) - int(b.check) })
	return &p.outcome, err
}

func (p *playing) playAndJudge(ctx context.Context, h history, onlyRounds bool) error {
	for round := range h.lastRound() + 1 {
		p.reference, p.listing = nil, nil
		if err := p.changeRepository(ctx, p.store.env, round); err != nil {
			return err
		}
		if !slices.Contains(h.rounds, round) {
			continue
		}
		p.history.rounds = append(p.history.rounds, round)
		if err := p.playRun(ctx, moment{inRound, round}, h.faultsIn(round)); err != nil {
			return err
		}
	}
	if onlyRounds && len(p.violations) == 0 {
		findings, _, err := p.findings()
		if len(findings) == 0 || err != nil {
			return err
		}
	}
	var differences []difference
	for range calmRuns {
		err := p.playRun(ctx, moment{inCalm, h.lastRound()}, nil)
		if err == nil {
			differences, err = p.compare(ctx, h.lastRound())
		}
		if err != nil {
			return err
		}
		if len(differences) == 0 {
			break
		}
	}
	if err := p.judgeDifferences(ctx, differences); err != nil {
		return err
	}
	return p.judgeFindings()
}

// playRun runs the connector once under some faults, lets time pass, and judges what that run did.
func (p *playing) playRun(ctx context.Context, at moment, faults []fault) error {
	a := p.store.app
	for _, f := range faults {
		a.Debugger.AddFault(f.forDebugger())
	}
	watcher := runWatcher{playing: p, round: at.round, faults: faults, fired: make([]bool, len(faults))}
	firstCall := a.Engine.Seq() + 1
	result, err := p.runConnector(ctx, p.store, at.round, watcher.observe)
	if err != nil || watcher.err != nil {
		return errors.Join(err, watcher.err)
	}
	a.Debugger.ClearFaults()
	if err := passEveryWait(a.Engine); err != nil {
		return err
	}
	p.runs = append(p.runs, playedRun{at, firstCall, result.ending, result.exit, result.output})
	if at.phase == inRound {
		p.calls = append(p.calls, result.tally.byKey)
	}
	spoiled := p.noteFaults(&watcher, result)
	wasEmpty := !p.calledYet
	p.calledYet = p.calledYet || result.tally.calls > 0
	if err := p.judgeRemovals(ctx, at, watcher.removals); err != nil || spoiled {
		return err
	}
	return p.judgeRun(at, result, wasEmpty)
}

// noteFaults keeps the faults that fired, and reports whether there were any.
func (p *playing) noteFaults(w *runWatcher, result runResult) (spoiled bool) {
	for i, f := range w.faults {
		if !w.fired[i] {
			continue
		}
		spoiled = true
		p.history.faults = append(p.history.faults, f)
		p.seen.covered = append(p.seen.covered, f.pair)
		if result.ending != exited && result.ending != killed {
			p.seen.cutShort = append(p.seen.cutShort, f.pair)
		}
		if f.fault == slowSweep && result.tally.byKind[operationCall] == 0 {
			p.seen.leftSweep = true
		}
	}
	return spoiled
}

// runWatcher follows the calls of one run.
type runWatcher struct {
	*playing
	round    int
	faults   []fault
	fired    []bool
	removals []removal
	err      error
}

// removal is an indexed item that a call took away.
type removal struct {
	item      engine.ItemKey
	indexedIn int    // the round
	by        string // the call, in words
}

func (w *runWatcher) observe(e engine.Entry) {
	if e.Call.Facts().Fault != "" {
		for i, f := range w.faults {
			w.fired[i] = w.fired[i] || f.selects(&e.Call)
		}
	}
	switch {
	case e.Refusal != nil:
	case e.Call.Op == engine.OpIndex:
		change := e.Changes[0]
		w.indexedIn[change.After.Key()] = w.round
		if len(w.runs) > 0 && (change.Before.Version == "" || change.Before.Digest != change.After.Digest) {
			w.seen.indexChanged = true
		}
	case e.Total > 0 && (e.Call.Op == engine.OpDelete || e.Call.Op == engine.OpSweep):
		w.err = errors.Join(w.err, w.store.app.Engine.Look(func(v *engine.View) error {
			return v.EachChange(e, func(c engine.Change) { w.noteRemoval(e, c) })
		}))
	}
}

func (w *runWatcher) noteRemoval(e engine.Entry, c engine.Change) {
	if c.Before.Version == "" || c.After.Exists() {
		return
	}
	item := c.Before.Key()
	w.removals = append(w.removals, removal{item, w.indexedIn[item], describeCall(&e)})
	w.seen.indexChanged, w.seen.removed = true, true
}

package harness

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"time"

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

func (h history) length() int { return len(h.rounds) + len(h.faults) }

// onlyIn returns the history with the connector run in these rounds only.
func (h history) onlyIn(rounds []int) history {
	faults := slices.DeleteFunc(slices.Clone(h.faults), func(f fault) bool { return !slices.Contains(rounds, f.round) })
	return history{rounds: rounds, faults: faults}
}

func (h history) faultsIn(round int) []fault {
	return slices.DeleteFunc(slices.Clone(h.faults), func(f fault) bool { return f.round != round })
}

// manner says how a history is played.
type manner struct {
	extent extent
	paced  bool // see pace.go
}

// extent says how far a history is played.
type extent uint8

const (
	toTheEnd         extent = iota
	throughTheRounds        // and on through the calm only if the rounds have shown something wrong
	toFirstLoss             // up to the first run that removes a live item
)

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
	endedAt   time.Time
	ending    ending
	exit      process.Exit
	output    []string
}

// calmRuns is how many runs with no fault a connector gets to repair the index.
const calmRuns = 3

// errHistoryOver ends a history early, with its violations as they stand.
var errHistoryOver = errors.New("the history is over")

// playing is a history under way.
type playing struct {
	*seedTest
	outcome
	manner
	store     testStore
	calledYet bool
	// indexedIn holds the round in which each item was last indexed.
	indexedIn map[engine.ItemKey]int
	// reference and listing are those of the repository as it is now, once they have been needed.
	reference *reference
	listing   *listing
}

// play plays a history from an empty store.
func (s *seedTest) play(ctx context.Context, h history, how manner) (*outcome, error) {
	if err := process.RemoveAll(s.dir()); err != nil {
		return nil, err
	}
	if err := os.MkdirAll(s.repositoryDir(), 0o755); err != nil {
		return nil, err
	}
	p := &playing{seedTest: s, manner: how, indexedIn: map[engine.ItemKey]int{}}
	err := s.withStore(ctx, func(ctx context.Context, store testStore) error {
		p.store = store
		if err := p.playAndJudge(ctx, h); err != nil && !errors.Is(err, errHistoryOver) {
			return err
		}
		return p.recordViolations(ctx)
	})
	slices.SortFunc(p.violations, func(a, b violation) int { return int(a.check) - int(b.check) })
	return &p.outcome, err
}

func (p *playing) playAndJudge(ctx context.Context, h history) error {
	if err := p.playRounds(ctx, h); err != nil {
		return err
	}
	if p.extent == throughTheRounds && len(p.violations) == 0 {
		findings, _, err := p.findings()
		if len(findings) == 0 || err != nil {
			return err
		}
	}
	differences, err := p.playCalm(ctx, h.lastRound())
	if err != nil {
		return err
	}
	if err := p.judgeDifferences(ctx, differences); err != nil {
		return err
	}
	return p.judgeFindings()
}

func (p *playing) playRounds(ctx context.Context, h history) error {
	for round := range h.lastRound() + 1 {
		p.reference, p.listing = nil, nil
		if err := p.pace(ctx); err != nil {
			return err
		}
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
	return nil
}

// playCalm runs the connector with no fault until the index is right, and returns what still differs.
func (p *playing) playCalm(ctx context.Context, round int) (differences []difference, err error) {
	for range calmRuns {
		if err := p.pace(ctx); err != nil {
			return nil, err
		}
		if err := p.playRun(ctx, moment{inCalm, round}, nil); err != nil {
			return nil, err
		}
		differences, err = p.compare(ctx, round)
		if len(differences) == 0 || err != nil {
			break
		}
	}
	return differences, err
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
	p.runs = append(p.runs, playedRun{
		moment:    at,
		firstCall: firstCall,
		endedAt:   time.Now(),
		ending:    result.ending,
		exit:      result.exit,
		output:    result.output,
	})
	if at.phase == inRound {
		p.calls = append(p.calls, result.tally.byKey)
	}
	spoiled := p.noteFaults(&watcher, result)
	wasEmpty := !p.calledYet
	p.calledYet = p.calledYet || result.tally.reachedAPI()
	if err := p.judgeRemovals(ctx, at, watcher.removals); err != nil {
		return err
	}
	if p.extent == toFirstLoss && p.violation(RemovedWhileLive) != nil {
		return errHistoryOver
	}
	if spoiled {
		return nil
	}
	return p.judgeRun(at, result, wasEmpty)
}

// noteFaults keeps the faults that fired, and reports whether there were any.
func (p *playing) noteFaults(w *runWatcher, result runResult) (spoiled bool) {
	for i, f := range w.faults {
		if !w.fired[i] {
			if len(w.faults) == 1 { // among several, one often ends the run before the next
				p.seen.unfired = append(p.seen.unfired, fmt.Sprintf("seed %d, %s", p.seed, p.describe(f)))
			}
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

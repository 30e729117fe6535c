package harness

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/indexq/indexq/engine"
	"github.com/indexq/indexq/engine/cloudsearch"
	"github.com/indexq/indexq/engine/text"
	"github.com/indexq/indexq/sim/app"
	"github.com/indexq/indexq/sim/diff"
	"github.com/indexq/indexq/sim/harness/internal/process"
	"github.com/indexq/indexq/sim/script"
)

// seedTest is one seed at work. Its histories run one after another, and all keep the repository at one path, which a
// connector may put into ids and documents.
type seedTest struct {
	*tester
	seed        int
	fileChanges [][]fileChange // by round; nil if a command makes the changes
	stores      int            // how many it has opened
	onLongWait  func()         // lets another seed start

	// absent holds, for an id as displayed, rounds in which the repository is known not to have held it.
	absent map[string][]int
	// unstable is what differs between two references, or nil if that has not mattered yet.
	unstable *instability

	seen   evidence
	failed *outcome // of the first history that failed
}

// evidence is what a seed's histories have shown, and what they could not.
type evidence struct {
	kinds        []callKind
	covered      []pair
	rules        engine.Rules
	compared     int  // the most indexed items in a comparison
	indexChanged bool // a run after the first changed a document, or removed one
	removed      bool // a run removed an indexed item
	explained    []string
	cutShort     []pair   // the faults of runs that had to be stopped
	unfired      []string // faults that had a run to themselves and hit no call
	leftSweep    bool     // a run ended without asking about a slow sweep
	listed       diff.Coverage
	repeated     diff.Repeats // of the listing with the most
}

func (t *tester) newSeed(seed int) *seedTest {
	s := &seedTest{tester: t, seed: seed, absent: map[string][]int{}}
	if t.options.Change != "" {
		return s
	}
	s.fileChanges = drawFileChanges(seed, t.options.Rounds)
	for round, changes := range s.fileChanges {
		for _, change := range changes {
			if change.action == deleted || change.action == renamed {
				s.absent[change.path] = append(s.absent[change.path], round)
			}
		}
	}
	return s
}

// run plays the rounds with no fault, aims faults at the calls that it saw, and plays the rounds again with those.
func (s *seedTest) run(ctx context.Context) error {
	rehearsal := history{}
	for round := range s.options.Rounds {
		rehearsal.rounds = append(rehearsal.rounds, round)
	}
	how := manner{extent: toTheEnd, paced: s.paced}
	rehearsing := how
	if s.seed > singleFaultSeeds {
		// A bug that needs no fault shows in the spoiled histories too, so later seeds spare themselves a comparison.
		rehearsing.extent = throughTheRounds
	}
	result, err := s.play(ctx, rehearsal, rehearsing)
	if err != nil {
		return err
	}
	p := planner{seed: s.seed, rehearsal: result.calls, stableID: s.displayID}
	s.seen.kinds = p.kinds()
	for _, faults := range p.schedules() {
		if len(result.violations) > 0 {
			break
		}
		result, err = s.play(ctx, history{rounds: rehearsal.rounds, faults: faults}, how)
		if err != nil {
			return err
		}
	}
	if len(result.violations) > 0 {
		s.failed = result
	}
	return process.RemoveAll(s.dir())
}

func (s *seedTest) dir() string           { return filepath.Join(s.workspace.Dir, fmt.Sprint("seed-", s.seed)) }
func (s *seedTest) repositoryDir() string { return filepath.Join(s.dir(), "repo") }

// displayID returns an id as its author knows it, and the same in every test.
func (s *seedTest) displayID(id string) string {
	return strings.ReplaceAll(cloudsearch.DisplayID(id), s.repositoryDir(), "$INDEXQ_REPO")
}

func (s *seedTest) describe(f fault) string {
	return f.describe(func(id string) string { return text.Safe(s.displayID(id)) })
}

func (s *seedTest) withRound(env []string, round int) []string {
	return append(slices.Clip(env), fmt.Sprint("INDEXQ_ROUND=", round))
}

// testStore is an empty store that is being served, and an empty INDEXQ_STATE to go with it.
type testStore struct {
	*server
	connection
}

func (s *seedTest) withStore(ctx context.Context, use func(context.Context, testStore) error) error {
	s.stores++
	dir := filepath.Join(s.dir(), fmt.Sprint("store-", s.stores))
	// A clock that follows real time in large steps keeps a record free of many small ones.
	opened := time.Now()
	wall := func() time.Time { return opened.Add(time.Since(opened).Truncate(10 * time.Second)) }
	options := engine.Options{Wall: wall, Reversed: s.options.Reversed}
	return app.With(ctx, options, "", func(ctx context.Context, a *app.App) (err error) {
		if err := script.NewSession(a).Prepare(ctx, s.options.SetUp); err != nil {
			return err
		}
		served, err := s.workspace.serve(a)
		if err != nil {
			return err
		}
		defer func() { err = errors.Join(err, served.close()) }()
		c, err := s.workspace.connect(dir, served.url, filepath.Join(dir, "state"), s.options.Idle == 0)
		if err != nil {
			return err
		}
		c.env = append(c.env, "INDEXQ_REPO="+s.repositoryDir(), fmt.Sprint("INDEXQ_SEED=", s.seed))
		return use(ctx, testStore{served, c})
	})
}

// runConnector runs the connector once. The calm and the reference repeat the number of the last round, from which a
// connector may work out its repository.
func (s *seedTest) runConnector(
	ctx context.Context, store testStore, round int, observe observer,
) (runResult, error) {
	if ctx.Err() != nil {
		return runResult{}, ctx.Err()
	}
	result, err := store.run(ctx, s.workspace, runSpec{
		command: process.Command{
			Args: store.arguments(s.options.Command, s.options.SDK),
			Env:  s.withRound(store.env, round),
		},
		timeLimit:    s.options.TimeLimit,
		idle:         s.options.Idle,
		impatient:    true,
		observe:      observe,
		onLongOutage: s.onLongWait,
	})
	if err != nil {
		return result, err
	}
	s.seen.rules |= result.tally.rules
	s.meter.update(func(p *Progress) { p.Runs++ })
	return result, ctx.Err()
}

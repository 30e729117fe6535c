package harness

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/indexq/indexq/engine"
	"github.com/indexq/indexq/engine/cloudsearch"
	"github.com/indexq/indexq/engine/queue"
	"github.com/indexq/indexq/engine/text"
	"github.com/indexq/indexq/sim/app"
	"github.com/indexq/indexq/sim/diff"
	"github.com/indexq/indexq/sim/repo"
	"github.com/indexq/indexq/sim/script"
)

// ownStore is the user's own store, served for single runs: one by Exec, or as many as a person starts.
type ownStore struct {
	*server
	stateDir string
	// repositoryDir is INDEXQ_REPO: the user's folder, or else a copy on disk of the App's sample.
	repositoryDir string
	told          repo.Tree // the sample at the start of the last run

	mu     sync.Mutex
	sample *repo.Writer // nil for the user's folder
}

// newOwnStore serves on the listener, or on a free port if that is nil.
func newOwnStore(a *app.App, listener net.Listener, o Options) (*ownStore, error) {
	w, err := newWorkspace(o.KeepCredentials)
	if err != nil {
		return nil, err
	}
	s := &ownStore{repositoryDir: filepath.Join(w.Dir, "repo")}
	if a.Folder != nil {
		s.repositoryDir, err = filepath.Abs(a.Folder.Path)
	} else {
		s.sample, err = repo.NewWriter(s.repositoryDir), os.Mkdir(s.repositoryDir, 0o755)
	}
	if err == nil { // A store that remembers the last run needs a connector that remembers it too.
		s.stateDir, err = filepath.Abs(cmp.Or(app.ConnectorState(a.StoreDir), filepath.Join(w.Dir, "state")))
	}
	if err == nil {
		s.server, err = w.serve(a, listener, o, w.Dir, s.stateDir)
	}
	if err != nil {
		return nil, errors.Join(err, w.Close())
	}
	s.command.Env = append(s.command.Env, "INDEXQ_REPO="+s.repositoryDir)
	s.command.Stdin, s.command.Output = o.Stdin, o.Output
	s.command.ObeyModes = s.sample != nil // for a document that is locked
	return s, nil
}

func (s *ownStore) close() error { return errors.Join(s.server.close(), s.workspace.Close()) }

func (s *ownStore) run(ctx context.Context, spec runSpec) (runResult, error) {
	if err := s.writeSample(); err != nil {
		return runResult{}, err
	}
	spec.command = s.command
	return s.server.run(ctx, spec)
}

// reset leaves the repository as it is.
func (s *ownStore) reset(ctx context.Context) error {
	_, err := s.app.Engine.StageContext(ctx, queue.Call{Op: queue.OpReset})
	if err != nil {
		return err
	}
	return cmp.Or(s.app.Engine.Sync(), emptyFolder(s.stateDir))
}

// followSample lets the sample change during a run too. An error shows when the next run starts.
func (s *ownStore) followSample(ctx context.Context) {
	for pause(ctx, 100*time.Millisecond) {
		_ = s.writeSample()
	}
}

func (s *ownStore) writeSample() error {
	if s.sample == nil {
		return nil
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, c := range s.sample.Tree.ChangesTo(s.app.Sample()) {
		if _, err := s.sample.Apply(c, time.Now()); err != nil {
			return fmt.Errorf("%s cannot be a file in INDEXQ_REPO, so delete it from the repository: %w", text.Brief(c.ID), err)
		}
	}
	return nil
}

// changesSinceLastAsked tells what has happened to the sample. A folder's changes are not known.
func (s *ownStore) changesSinceLastAsked() []string {
	if s.sample == nil {
		return nil
	}
	before := s.told
	s.told = s.app.Sample()
	if before == nil {
		return []string{"the sample repository has " + text.Count(len(s.told), "file")}
	}
	changes := before.ChangesTo(s.told)
	slices.SortFunc(changes, func(a, b repo.Change) int { return cmp.Compare(a.ID, b.ID) })
	for i, c := range changes {
		changes[i].ID = text.Brief(c.ID)
	}
	return []string{listChanges(namesOf(changes), len(changes))}
}

func (c *Connector) runByHand(ctx context.Context) error {
	own, spec := c.own, runSpec{idle: c.options.Idle}
	number := len(c.Status().Runs)
	c.addRun(own.app, Run{Title: fmt.Sprint("run ", number+1), Before: own.changesSinceLastAsked()}, &spec)
	result, err := own.run(ctx, spec)
	run := c.Status().Runs[number]
	run.end(own.app, result, c.options.SDK, err)
	if ctx.Err() != nil {
		run.NotCompared = "the run was stopped"
	} else if err := own.app.Engine.Look(func(v *engine.View) error { return own.compare(ctx, v, &run) }); err != nil {
		run.NotCompared = text.Safe(err.Error())
	}
	c.changeLastRun(own.app, func(r *Run) { *r = run })
	return nil
}

// compare gives a run its differences. Its error says why the index cannot be compared.
func (s *ownStore) compare(ctx context.Context, v *engine.View, run *Run) error {
	comparison := diff.Diff{View: v, Path: s.repositoryDir, Store: s.app.StoreDir}
	if len(v.Sources()) == 0 {
		comparison.Source = script.FirstSource
	}
	report, err := comparison.Report(ctx, differencesShown)
	if err != nil {
		return err
	}
	if n := report.Counts; n.Indexed > 0 && n.Extra == n.Indexed && n.Missing == n.Listed {
		return errors.New("no id is the path of a file in INDEXQ_REPO; press . to compare with a listing")
	}
	run.Compared, run.DifferenceCount = "the paths in the repository", report.Counts.Total()
	for kind, items := range report.ByKind() {
		for _, item := range items {
			key := queue.ItemKey{Source: report.Source, ID: item.StoredID}
			d := Difference{Kind: diff.Kind(kind), Name: text.Safe(item.ID), Why: text.Safe(item.Why), Item: key}
			run.Differences = append(run.Differences, d)
		}
	}
	if s.sample != nil {
		compareTexts(v, report.Source, s.app.Sample(), run)
	}
	if run.DifferenceCount == 0 && !report.OK {
		run.Compared = ""
		return errors.New(report.WhyNoVerdict())
	}
	return nil
}

// compareTexts adds the items that lack the text of their document. It spares those that have no text. The view keeps
// any error.
func compareTexts(v *engine.View, source string, sample repo.Tree, run *Run) {
	reader := diff.IndexReader{View: v}
	for _, id := range slices.Sorted(maps.Keys(sample)) {
		for _, spelling := range cloudsearch.Spellings(id) {
			it, _ := v.Item(source, spelling)
			want, got := sample[id].Text, reader.Entry(it).Fields[diff.TextField]
			if !it.Indexed() || got == "" {
				continue
			}
			run.Compared = "the paths and texts in the repository"
			if !strings.Contains(got, want) {
				run.DifferenceCount++
				run.Differences = append(run.Differences, Difference{
					Kind: diff.Stale, Name: text.Safe(id), Why: "the index lacks its present text", Item: it.Key(),
					Want: documentLines(want), Got: documentLines(got),
				})
			}
		}
	}
}

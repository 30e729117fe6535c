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
	"github.com/indexq/indexq/sim/harness/internal/process"
	"github.com/indexq/indexq/sim/repo"
	"github.com/indexq/indexq/sim/script"
)

// ownStore is the user's own store, served for single runs: one by Exec, or as many as a person starts.
type ownStore struct {
	*server
	stateDir   string
	repository *ownRepository
}

// newOwnStore serves on the listener, or on a free port if that is nil.
func newOwnStore(a *app.App, listener net.Listener, o Options) (*ownStore, error) {
	w, err := newWorkspace(o.KeepCredentials)
	if err != nil {
		return nil, err
	}
	// A store that remembers the last run needs a connector that remembers it too.
	stateDir, stateErr := filepath.Abs(cmp.Or(app.ConnectorState(a.StoreDir), filepath.Join(w.Dir, "state")))
	repository, repositoryErr := newOwnRepository(a, filepath.Join(w.Dir, "repo"))
	s := &ownStore{stateDir: stateDir, repository: repository}
	err = cmp.Or(stateErr, repositoryErr)
	if err == nil {
		s.server, err = w.serve(a, listener, o, w.Dir, stateDir)
	}
	if err != nil {
		return nil, errors.Join(err, w.Close())
	}
	s.command.Env = append(s.command.Env, "INDEXQ_REPO="+repository.dir)
	s.command.Stdin, s.command.Output = o.Stdin, o.Output
	s.command.ObeyModes = a.Folder == nil // for a document of the sample that is locked
	return s, nil
}

func (s *ownStore) close() error { return errors.Join(s.server.close(), s.workspace.Close()) }

func (s *ownStore) run(ctx context.Context, spec runSpec) (runResult, error) {
	if err := s.repository.write(); err != nil {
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
	return cmp.Or(s.app.Engine.Sync(), process.RemoveAll(s.stateDir), os.Mkdir(s.stateDir, 0o700))
}

func (c *Connector) runByHand(ctx context.Context) error {
	own := c.own
	list := runList{app: own.app, runs: slices.Clone(c.Status().Runs)}
	list.publish = func(runs []Run) { c.update(func(s *Status) { s.Runs = runs }) }
	run := Run{Title: fmt.Sprint("run ", len(list.runs)+1), Before: own.repository.changesSinceLastAsked()}
	spec := runSpec{idle: c.options.Idle}
	list.begin(run, &spec)
	result, err := own.run(ctx, spec)
	run = list.runs[len(list.runs)-1]
	run.end(own.app, result, c.options.SDK, err)
	if err := own.repository.compare(ctx, &run); err != nil {
		run.NotCompared = text.Safe(err.Error())
	}
	list.changeLast(func(r *Run) { *r = run })
	return nil
}

// ownRepository is INDEXQ_REPO outside a test: the user's folder, or else a copy on disk of the App's sample.
type ownRepository struct {
	app *app.App
	dir string

	mu      sync.Mutex // guards the rest
	written repo.Tree  // of the sample
	told    repo.Tree
}

// newOwnRepository puts the sample into dir, unless the App has a folder.
func newOwnRepository(a *app.App, dir string) (*ownRepository, error) {
	if a.Folder != nil {
		dir, err := filepath.Abs(a.Folder.Path)
		return &ownRepository{app: a, dir: dir}, err
	}
	return &ownRepository{app: a, dir: dir}, os.Mkdir(dir, 0o755)
}

// follow lets the sample change during a run too. An error shows when the next run starts.
func (r *ownRepository) follow(ctx context.Context) {
	for pause(ctx, 100*time.Millisecond) {
		_ = r.write()
	}
}

// write touches only the files whose documents have changed.
func (r *ownRepository) write() error {
	if r.app.Folder != nil {
		return nil
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	sample := r.app.Sample()
	changed := changedDocuments(r.written, sample)
	if len(changed) == 0 {
		return nil
	}
	root, err := os.OpenRoot(r.dir) // an id cannot lead out of it
	if err != nil {
		return err
	}
	defer root.Close()
	for _, id := range changed {
		if _, exists := sample[id]; !exists {
			_ = root.Remove(filepath.FromSlash(id)) // it may never have been written
		}
	}
	for _, id := range changed {
		if d, exists := sample[id]; exists {
			if err := writeDocument(root, filepath.FromSlash(id), d); err != nil {
				return fmt.Errorf("%s cannot be a file in INDEXQ_REPO, so delete it from the repository: %w", text.Brief(id), err)
			}
		}
	}
	r.written = sample
	return nil
}

func writeDocument(root *os.Root, name string, d repo.Document) error {
	_ = root.Chmod(name, 0o644) // it may have been locked, or be new
	err := cmp.Or(root.MkdirAll(filepath.Dir(name), 0o755), root.WriteFile(name, []byte(d.Text), 0o644))
	if err != nil || !d.Unreadable {
		return err
	}
	return root.Chmod(name, 0)
}

func changedDocuments(before, after repo.Tree) []string {
	ids := sortedSet(slices.AppendSeq(slices.Collect(maps.Keys(before)), maps.Keys(after)))
	return slices.DeleteFunc(ids, func(id string) bool {
		was, existed := before[id]
		is, exists := after[id]
		return existed == exists && was == is
	})
}

// changesSinceLastAsked tells what has happened to the sample. A folder's changes are not known.
func (r *ownRepository) changesSinceLastAsked() []string {
	if r.app.Folder != nil {
		return nil
	}
	before, now := r.told, r.app.Sample()
	r.told = now
	if before == nil {
		return []string{"the sample repository has " + text.Count(len(now), "file")}
	}
	changed := changedDocuments(before, now)
	var sentences []string
	for _, id := range changed {
		sentences = append(sentences, text.Brief(id)+" is "+changeTo(id, before, now))
	}
	return []string{listChanges(sentences, len(changed))}
}

func changeTo(id string, before, after repo.Tree) string {
	was, existed := before[id]
	is, exists := after[id]
	switch {
	case !exists:
		return "deleted"
	case !existed:
		return "added"
	case is.Unreadable && !was.Unreadable:
		return "locked"
	case is.Text == was.Text:
		return "unlocked"
	}
	return "edited"
}

// compare gives a run its differences. Its error says why the index cannot be compared.
func (r *ownRepository) compare(ctx context.Context, run *Run) error {
	if ctx.Err() != nil {
		return errors.New("the run was stopped")
	}
	return r.app.Engine.Look(func(v *engine.View) error {
		comparison := diff.Diff{View: v, Path: r.dir, Store: r.app.StoreDir}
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
		run.Compared = "the paths in the repository"
		run.DifferenceCount = report.Counts.Missing + report.Counts.Extra + report.Counts.Stale
		byKind := [...][]diff.Item{diff.Missing: report.Missing, diff.Extra: report.Extra, diff.Stale: report.Stale}
		for kind, items := range byKind {
			for _, item := range items {
				key := queue.ItemKey{Source: report.Source, ID: item.StoredID}
				d := Difference{Kind: diff.Kind(kind), Name: text.Safe(item.ID), Why: text.Safe(item.Why), Item: key}
				run.Differences = append(run.Differences, d)
			}
		}
		if r.app.Folder != nil {
			return nil
		}
		return r.compareTexts(v, report.Source, run)
	})
}

// compareTexts adds the items that lack the text of their document in the sample. It spares those that have no text.
func (r *ownRepository) compareTexts(v *engine.View, source string, run *Run) (err error) {
	sample, reader := r.app.Sample(), diff.IndexReader{View: v}
	for _, id := range changedDocuments(nil, sample) {
		for _, spelling := range cloudsearch.Spellings(id) {
			it, err := v.Item(source, spelling)
			var entry diff.Entry
			if err == nil && it.Indexed() {
				entry, err = reader.Entry(it)
			}
			if err != nil {
				return err
			}
			want, got := sample[id].Text, entry.Fields[diff.TextField]
			if got != "" {
				run.Compared = "the paths and texts in the repository"
			}
			if got != "" && !strings.Contains(got, want) {
				run.DifferenceCount++
				run.Differences = append(run.Differences, Difference{
					Kind: diff.Stale, Name: text.Safe(id), Why: "the index lacks its present text", Item: it.Key(),
					Want: documentLines(want), Got: documentLines(got),
				})
			}
		}
	}
	return nil
}

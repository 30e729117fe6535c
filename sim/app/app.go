// Package app wires the parts of one indexq process together: the engine, the
// debugger, the doctor, the repository and its traversals. Package script runs
// commands on an App, and builds its HTTP server.
package app

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"
	"time"

	"github.com/indexq/indexq/engine"
	"github.com/indexq/indexq/engine/doctor"
	"github.com/indexq/indexq/engine/faults"
	"github.com/indexq/indexq/sim/repo"
	"github.com/indexq/indexq/sim/traverse"
)

// App is what the screen, the server and the scripts of one process share. It is safe for concurrent use.
type App struct {
	Engine   *engine.Engine
	Debugger *faults.Debugger
	Doctor   *doctor.Doctor
	// Folder is the repository, or nil for the sample.
	Folder *repo.Folder
	// StoreDir is the store's folder, if With opened one on disk.
	StoreDir string
	// Output is what the connector has printed among its calls.
	Output Output

	memory      atomic.Pointer[Memory]
	updating    sync.Mutex
	hashes      repo.HashCache
	sampleCalls atomic.Pointer[CallRange]
}

// New returns an App around an open engine, with the sample as its repository.
func New(e *engine.Engine) *App {
	a := &App{Engine: e, Debugger: faults.New(), Doctor: doctor.New(e)}
	a.ResetMemory()
	return a
}

// shutdownGrace is how long With waits for use after the store has failed: enough to restore a terminal.
const shutdownGrace = 5 * time.Second

// With opens a store and a repository, calls use, and closes them. An empty folder means the sample repository.
// If the store fails, use's context ends, and With returns that failure even if use is stuck on the disk.
func With(ctx context.Context, store engine.Options, folder string, use func(context.Context, *App) error) error {
	repository, err := openFolder(folder, store.Dir)
	if err != nil {
		return err
	}
	e, err := engine.Open(store)
	if err != nil {
		return err
	}
	a := New(e)
	a.Folder = repository
	a.StoreDir = store.Dir

	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	done := make(chan error, 1)
	go func() { done <- use(ctx, a) }()
	select {
	case err = <-done:
		return cmp.Or(e.Close(), err)
	case <-e.Failed():
	}
	cancel()
	select {
	case <-done:
	case <-time.After(shutdownGrace):
	}
	return e.Err()
}

func openFolder(path, storeDir string) (*repo.Folder, error) {
	if path == "" {
		return nil, nil
	}
	info, err := os.Stat(path)
	if err != nil {
		return nil, fmt.Errorf("cannot use the repository %q: %w", path, errors.Unwrap(err))
	}
	if !info.IsDir() {
		return nil, fmt.Errorf("cannot use the repository %q: it is not a folder", path)
	}
	return &repo.Folder{Path: path, Store: storeDir}, nil
}

// ConnectorState returns the folder in which a connector keeps its own files beside a store, or "" for one in memory.
func ConnectorState(storeDir string) string {
	if storeDir == "" {
		return ""
	}
	return filepath.Join(storeDir, "connector-state")
}

// Repository returns what a traversal walks: the folder if there is one, or else the sample as it is now.
func (a *App) Repository() repo.Repository {
	if a.Folder != nil {
		return a.Folder
	}
	return a.Sample()
}

// PendingChanges compares the repository with what a data source has indexed, and changes nothing.
// It lists a folder each time, but reads a file again only if its size or modification time has changed.
func (a *App) PendingChanges(ctx context.Context, source string) (traverse.Changes, error) {
	repository := a.Repository()
	if a.Folder != nil {
		repository = a.hashes.Of(*a.Folder)
	}
	return traverse.PendingChanges(ctx, a.Engine, repository, source)
}

// CallRange holds the numbers of consecutive calls. Both ends are included.
type CallRange struct{ First, Last uint64 }

// SampleCalls returns the calls that filled the store with the sample, or the zero CallRange.
func (a *App) SampleCalls() CallRange { return *cmp.Or(a.sampleCalls.Load(), &CallRange{}) }

// SetSampleCalls notes which calls filled the store with the sample.
func (a *App) SetSampleCalls(calls CallRange) { a.sampleCalls.Store(&calls) }

// Memory is the state that is kept outside the store: the sample repository and the traversals under way.
// It is never changed in place, so undo can keep an old one and restore it.
type Memory struct {
	sample     repo.Tree
	traversals map[string]traverse.State // by data source
}

// Memory returns the current state. Two calls return the same pointer if nothing changed between them.
func (a *App) Memory() *Memory { return a.memory.Load() }

// RestoreMemory goes back to a state that Memory returned.
func (a *App) RestoreMemory(m *Memory) { a.memory.Store(m) }

// ResetMemory restores the original sample repository and forgets every traversal.
func (a *App) ResetMemory() {
	a.memory.Store(&Memory{sample: repo.NewSample(), traversals: map[string]traverse.State{}})
}

// UpdateMemory runs update while no other update runs. Readers do not wait for it.
func (a *App) UpdateMemory(update func() error) error {
	a.updating.Lock()
	defer a.updating.Unlock()
	return update()
}

// Sample returns the sample repository as it is now.
func (a *App) Sample() repo.Tree { return a.Memory().sample }

// SetSample replaces the sample repository. Call it inside UpdateMemory.
func (a *App) SetSample(sample repo.Tree) {
	next := *a.Memory()
	next.sample = sample
	a.memory.Store(&next)
}

// Traversal returns how far the traversal of a data source has come.
func (a *App) Traversal(source string) traverse.State { return a.Memory().traversals[source] }

// SetTraversal records how far the traversal of a data source has come. Call it inside UpdateMemory.
func (a *App) SetTraversal(source string, state traverse.State) {
	next := *a.Memory()
	next.traversals = maps.Clone(next.traversals)
	next.traversals[source] = state
	a.memory.Store(&next)
}

// CopyConnectorState keeps modes, times and links, any of which may be a checkpoint. It leaves out sockets.
func CopyConnectorState(dir string, from fs.FS) error {
	return fs.WalkDir(from, ".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		target := filepath.Join(dir, filepath.FromSlash(path))
		switch {
		case entry.IsDir():
			return os.MkdirAll(target, 0o700)
		case entry.Type() == fs.ModeSymlink:
			link, err := fs.ReadLink(from, path)
			return cmp.Or(err, os.Symlink(link, target))
		case !entry.Type().IsRegular():
			return nil
		}
		return copyFile(target, from, path)
	})
}

func copyFile(target string, from fs.FS, path string) error {
	original, err := from.Open(path)
	if err != nil {
		return err
	}
	defer original.Close()
	info, err := original.Stat()
	if err != nil {
		return err
	}
	file, err := os.OpenFile(target, os.O_WRONLY|os.O_CREATE|os.O_EXCL, info.Mode())
	if err != nil {
		return err
	}
	_, err = io.Copy(file, original)
	return cmp.Or(err, file.Close(), os.Chtimes(target, time.Time{}, info.ModTime()))
}

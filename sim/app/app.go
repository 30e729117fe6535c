// Package app wires the parts of one indexq process together: the engine, the
// debugger, the doctor, the repository and its traversals. Package script runs
// commands on an App, and builds its HTTP server.
package app

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"
	"time"

	"github.com/indexq/indexq/engine"
	"github.com/indexq/indexq/engine/debugger"
	"github.com/indexq/indexq/engine/doctor"
	"github.com/indexq/indexq/sim/repo"
)

// App is what the screen, the server and the scripts of one process share. It is safe for concurrent use.
type App struct {
	Engine   *engine.Engine
	Debugger *debugger.Debugger
	Doctor   *doctor.Doctor
	// Folder is the repository, or nil for the sample.
	Folder *repo.Folder
	// StoreDir is the store's folder, if With opened one on disk.
	StoreDir string

	memory      atomic.Pointer[Memory]
	updating    sync.Mutex
	hashes      repo.HashCache
	sampleCalls atomic.Pointer[CallRange]
}

// New returns an App around an open engine, with the sample as its repository.
func New(e *engine.Engine) *App {
	a := &App{Engine: e, Debugger: debugger.New(), Doctor: doctor.New(e)}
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

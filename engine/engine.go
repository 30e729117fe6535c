// Package engine is the indexing queue. It loads the items that a call concerns, asks package queue what becomes of
// them, and hands the result to the store. Do makes a call; a View reads without changing anything.
package engine

import (
	"context"
	"io"

	"github.com/indexq/indexq/engine/cloudsearch"
	"github.com/indexq/indexq/engine/internal/store"
	"github.com/indexq/indexq/engine/queue"
)

// These are the store's, and are described there.
type (
	Options  = store.Options
	Work     = store.Work
	Note     = store.Note
	Follower = store.Follower
	View     = store.View
	Scan     = store.Scan
	Order    = store.Order
	Counts   = store.Counts
	Event    = store.Event
	Loss     = store.Loss
)

// The orders of a Scan.
const (
	PollOrder = store.PollOrder
	IDOrder   = store.IDOrder
	AgeOrder  = store.AgeOrder
)

// ErrInUse is what Open's error wraps if another process has the store open.
var ErrInUse = store.ErrInUse

// Engine is a queue in a store, whose methods it has too: Look, Sync, Close, Check and so on. It is safe for concurrent
// use: calls take effect one at a time, in the order of the journal, and views never wait for them.
type Engine struct {
	*store.Store
	schemas map[string]*cloudsearch.Schema // by their text; only the call under way uses it
}

// Open opens a store.
func Open(o Options) (*Engine, error) {
	s, err := store.Open(o)
	if err != nil {
		return nil, err
	}
	return &Engine{Store: s, schemas: map[string]*cloudsearch.Schema{}}, nil
}

// ReadCopy makes a store in dir, which must be missing or empty, of what WriteCopy wrote. If it fails, dir holds
// nothing that Open would take for a store.
func ReadCopy(dir string, r io.Reader) error { return store.ReadCopy(dir, r) }

// Do makes a call and waits until it is on disk. A refusal is part of the entry; an error means that the store failed.
func (e *Engine) Do(c queue.Call) (queue.Entry, error) {
	entry, err := e.Stage(c)
	if err != nil {
		return entry, err
	}
	return entry, e.Sync()
}

// Stage makes a call without waiting for the disk. Call Sync before reporting it.
//
// A call with a value outside one of its enums is refused with InvalidArgument. The journal cannot hold it, so its
// entry has Seq 0.
func (e *Engine) Stage(c queue.Call) (queue.Entry, error) {
	return e.StageContext(context.Background(), c)
}

// StageContext is Stage for a call that may be large. If ctx ends before such a call does, all of it is taken back and
// it is refused with the code Cancelled.
func (e *Engine) StageContext(ctx context.Context, c queue.Call) (queue.Entry, error) {
	if refusal := queue.CheckEnums(&c); refusal != nil {
		return queue.Entry{At: e.Now(), Call: c, Refusal: refusal}, nil
	}
	if c.Op == queue.OpGet || c.Op == queue.OpRequest {
		return e.CommitRead(ctx, &c)
	}
	return e.Commit(ctx, &c, func(t *store.Txn) *queue.Refusal { return txn{t, e, &t.Entry.Call}.apply() })
}

package store

import (
	"bytes"
	"context"
	"testing"

	"github.com/cockroachdb/pebble/v2"
	"github.com/cockroachdb/pebble/v2/vfs"

	. "github.com/indexq/indexq/engine/queue"
)

// The tests that make calls are outside the package, because they use the engine, which imports it.

const (
	MarkerName      = markerName
	MaxPendingItems = maxPendingItems
	MinTombstoneRun = minTombstoneRun

	SpaceACLChild, SpaceChain, SpaceChild      = spaceACLChild, spaceChain, spaceChild
	SpaceDeadline, SpaceDeleted, SpaceDocument = spaceDeadline, spaceDeleted, spaceDocument
	SpaceItem, SpaceJournal, SpaceLine         = spaceItem, spaceJournal, spaceLine
	SpaceNote, SpaceRetired                    = spaceNote, spaceRetired
)

var (
	ManualStart  = manualStart
	ListFolder   = listFolder
	SyncFolder   = syncFolder
	IsLog        = isLog
	ReadCopyOnto = readCopy
	Must         = must
)

func Equal[T any](t testing.TB, what string, got, want T) {
	t.Helper()
	equal(t, what, got, want)
}

func (o Options) On(disk vfs.FS) Options {
	o.Dir, o.disk = "store", disk
	return o
}

func (o Options) WithJournalBytes(limit uint64) Options {
	o.journalBytes = limit
	return o
}

// SoonPending lets items stay pending again one call after a view.
func (o Options) SoonPending() Options {
	o.directCalls = 1
	return o
}

func PebbleOptions() *pebble.Options { return pebbleOptions(newHealth(), true) }

func (s *Store) DB() *pebble.DB     { return s.db }
func (s *Store) Usable() bool       { return s.usable() == nil }
func (s *Store) SaveCatalog() error { return s.saveCatalog() }

// CommitAfter is Commit, and calls locked once it is the call's turn.
func (s *Store) CommitAfter(ctx context.Context, locked func(), c *Call, apply func(*Txn) *Refusal) (Entry, error) {
	s.callMu.Lock()
	defer s.callMu.Unlock()
	locked()
	return s.run(ctx, c, apply)
}

func (s *Store) Keys(space byte) (keys [][]byte, err error) {
	r := newReader(s.db)
	for k := range r.under(newKey(space)) {
		keys = append(keys, bytes.Clone(k))
	}
	return keys, r.Err()
}

// HeadOf returns the place from which an item's chain is read.
func (s *Store) HeadOf(it *Item) uint64 {
	ch, _ := s.state.Load().catalog.chain(chainOf(it))
	return ch.head
}

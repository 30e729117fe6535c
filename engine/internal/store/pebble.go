package store

import (
	"cmp"
	"fmt"
	"runtime"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/cockroachdb/pebble/v2"
	"github.com/cockroachdb/pebble/v2/bloom"
	"github.com/cockroachdb/pebble/v2/vfs"
)

// health remembers the store's first failure. After one, memory and disk may
// disagree, so every call is refused until the store is opened again.
//
// Pebble answers a failing disk by ending the process, which would leave the
// terminal raw and the user without a reason. health is its logger instead.
type health struct {
	once   sync.Once
	failed chan struct{}
	err    error
}

func newHealth() *health { return &health{failed: make(chan struct{})} }

func (h *health) fail(cause error) {
	h.once.Do(func() {
		h.err = fmt.Errorf("the store failed: %w", cause)
		close(h.failed)
	})
}

// Failed is closed when the store has failed. Calls under way may never return.
func (h *health) Failed() <-chan struct{} { return h.failed }

// Err says why the store has failed, or is nil.
func (h *health) Err() error {
	select {
	case <-h.failed:
		return h.err
	default:
		return nil
	}
}

// catch, when deferred, makes a failure of *err or of an error that Pebble panics with.
func (h *health) catch(err *error) {
	if cause := recover(); cause != nil {
		thrown, isError := cause.(error)
		if _, isBug := cause.(runtime.Error); isBug || !isError {
			panic(cause)
		}
		*err = thrown
	}
	if *err != nil {
		h.fail(*err)
	}
	*err = h.Err()
}

// unlessFailed runs work that never returns if the disk fails meanwhile.
func (h *health) unlessFailed(work func() error) error {
	done := make(chan struct{})
	go func() {
		defer close(done)
		var err error
		defer h.catch(&err)
		err = work()
	}()
	select {
	case <-done:
	case <-h.failed:
	}
	return h.Err()
}

type pebbleLogger struct{ *health }

func (pebbleLogger) Infof(string, ...any)  {}
func (pebbleLogger) Errorf(string, ...any) {}

// Fatalf is how Pebble says that it cannot go on, as when it cannot write its manifest. It must not return. Nor may it
// panic or end the goroutine, which is often Pebble's own: that would end the process, or unlock what is half changed.
// So that one goroutine waits for the end of the process, which follows from Failed. No failed sync of the log comes
// here; see syncLog.
func (l pebbleLogger) Fatalf(format string, args ...any) {
	l.fail(fmt.Errorf(format, args...))
	select {}
}

// syncLog waits until all that was applied is on disk. A write with pebble.Sync would report a failure to Fatalf.
// Waiting apart from the write gets it as an error, so every other write is made with pebble.NoSync.
func syncLog(db *pebble.DB) error {
	b := db.NewBatch()
	if err := b.LogData(nil, nil); err != nil {
		return err
	}
	if err := db.ApplyNoSyncWait(b, pebble.Sync); err != nil {
		return err
	}
	return cmp.Or(b.SyncWait(), b.Close())
}

// guardedDisk keeps from Pebble the errors after which it would panic in a goroutine
// of its own: a failed sync of a folder, and a failed write while it opens a store,
// when it cleans up under its own background work. They fail the store instead.
type guardedDisk struct {
	vfs.FS
	logger  pebbleLogger
	opening atomic.Bool
}

// openGuarded is pebble.Open for use within health.unlessFailed.
func (h *health) openGuarded(dir string, options *pebble.Options) (*pebble.DB, error) {
	disk := &guardedDisk{FS: options.FS, logger: pebbleLogger{h}}
	disk.opening.Store(true)
	defer disk.opening.Store(false)
	options = options.Clone()
	options.FS = disk
	return pebble.Open(dir, options)
}

func (d *guardedDisk) stopIfOpening(err error) error {
	if err != nil && d.opening.Load() {
		d.logger.Fatalf("%w", err)
	}
	return err
}

func (d *guardedDisk) Create(name string, category vfs.DiskWriteCategory) (vfs.File, error) {
	file, err := d.FS.Create(name, category)
	if err == nil && strings.HasSuffix(name, ".dbtmp") { // the OPTIONS file, which Open writes last
		file = guardedFile{file, d.logger}
	}
	return file, d.stopIfOpening(err)
}

func (d *guardedDisk) ReuseForWrite(oldName, name string, category vfs.DiskWriteCategory) (vfs.File, error) {
	file, err := d.FS.ReuseForWrite(oldName, name, category)
	return file, d.stopIfOpening(err)
}

func (d *guardedDisk) Rename(oldName, name string) error {
	return d.stopIfOpening(d.FS.Rename(oldName, name))
}

func (d *guardedDisk) OpenDir(name string) (vfs.File, error) {
	folder, err := d.FS.OpenDir(name)
	return guardedFile{folder, d.logger}, err
}

// guardedFile never returns from a write or a sync that fails.
type guardedFile struct {
	vfs.File
	logger pebbleLogger
}

func (f guardedFile) Write(data []byte) (int, error) {
	n, err := f.File.Write(data)
	if err != nil {
		f.logger.Fatalf("%w", err)
	}
	return n, nil
}

func (f guardedFile) Sync() error {
	if err := f.File.Sync(); err != nil {
		f.logger.Fatalf("%w", err)
	}
	return nil
}

func pebbleOptions(h *health, durable bool) *pebble.Options {
	options := &pebble.Options{
		// Pinned, so that a newer Pebble does not rewrite a store unasked.
		FormatMajorVersion: pebble.FormatColumnarBlocks,
		MemTableSize:       32 << 20,
		CacheSize:          192 << 20,
		// By default every second flush is merged into the tables below, which rewrites all ids.
		L0CompactionThreshold: 12,
		L0StopWritesThreshold: 40,
		Logger:                pebbleLogger{h},
		EventListener: &pebble.EventListener{
			BackgroundError: h.fail,
			DataCorruption:  func(info pebble.DataCorruptionInfo) { h.fail(info.Details) },
		},
	}
	if !durable {
		// The files are in memory already, and the cache holds the memtables too.
		options.MemTableSize, options.CacheSize = 6<<20, 20<<20
		// A compaction holds its tables twice, so there are none for a further level or for tombstones alone.
		options.LBaseMaxBytes = 512 << 20
		options.Experimental.TombstoneDenseCompactionThreshold = -1
	}
	options.Levels[0].FilterPolicy = bloom.FilterPolicy(10)
	options.Experimental.SpanPolicyFunc = endOfTable
	return options
}

// callsPerTable is how many journal entries a table holds at most.
const callsPerTable = 1 << 13

// endOfTable keeps the documents, and each stretch of the journal, in tables of their own. They are written once
// and in rising order, so a compaction of the ids or the lines then has no reason to rewrite them.
func endOfTable(first []byte) (pebble.SpanPolicy, []byte, error) {
	if len(first) == len(journalKey(0)) && first[0] == spaceJournal {
		return pebble.SpanPolicy{}, journalKey((numberAtEnd(first)/callsPerTable + 1) * callsPerTable), nil
	}
	for _, space := range [...]byte{spaceDocument + 1, spaceJournal} {
		if string(first) < string(space) {
			return pebble.SpanPolicy{}, key{space}, nil
		}
	}
	return pebble.SpanPolicy{}, nil, nil
}

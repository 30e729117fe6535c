package engine

import (
	"strings"
	"sync/atomic"

	"github.com/cockroachdb/pebble/v2"
	"github.com/cockroachdb/pebble/v2/vfs"
)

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

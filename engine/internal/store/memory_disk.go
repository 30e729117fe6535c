package store

import (
	"bytes"
	"runtime"
	"strings"
	"sync"

	"github.com/cockroachdb/pebble/v2/vfs"
	"github.com/edsrzf/mmap-go"
)

// memoryDisk is the disk of a store in memory. It keeps Pebble's tables outside Go's heap, where each byte would
// cost two, since the collector lets the heap grow to twice what is in use. A table is written once and then only read.
// With Pebble's own vfs.NewMem in its place, BenchmarkPeakInMemory rises from 340 to 480 MB.
type memoryDisk struct {
	vfs.FS          // holds the other files, and an empty one for each table
	tables sync.Map // *memoryTable by name
}

// memoryTable owns its content, which is unmapped once the table is unreachable.
type memoryTable struct{ content mmap.MMap }

var tableBuffers = sync.Pool{New: func() any { return new(bytes.Buffer) }}

func newMemoryDisk() *memoryDisk { return &memoryDisk{FS: vfs.NewMem()} }

func (d *memoryDisk) Create(name string, category vfs.DiskWriteCategory) (vfs.File, error) {
	file, err := d.FS.Create(name, category)
	if err != nil || !strings.HasSuffix(name, ".sst") {
		return file, err
	}
	return &tableWriter{File: file, disk: d, name: name, written: tableBuffers.Get().(*bytes.Buffer)}, nil
}

func (d *memoryDisk) Open(name string, options ...vfs.OpenOption) (vfs.File, error) {
	file, err := d.FS.Open(name, options...)
	if table, found := d.tables.Load(name); found && err == nil {
		file = tableReader{file, table.(*memoryTable)}
	}
	return file, err
}

func (d *memoryDisk) Remove(name string) error {
	d.tables.Delete(name)
	return d.FS.Remove(name)
}

type tableWriter struct {
	vfs.File
	disk    *memoryDisk
	name    string
	written *bytes.Buffer
}

func (w *tableWriter) Write(data []byte) (int, error) { return w.written.Write(data) }

func (w *tableWriter) Close() error {
	defer tableBuffers.Put(w.written)
	defer w.written.Reset()
	if w.written.Len() > 0 {
		content, err := mmap.MapRegion(nil, w.written.Len(), mmap.RDWR, mmap.ANON, 0)
		if err != nil {
			return err
		}
		copy(content, w.written.Bytes())
		table := &memoryTable{content}
		runtime.AddCleanup(table, func(content mmap.MMap) { _ = content.Unmap() }, content)
		w.disk.tables.Store(w.name, table)
	}
	return w.File.Close()
}

type tableReader struct {
	vfs.File
	table *memoryTable
}

func (r tableReader) ReadAt(data []byte, offset int64) (int, error) {
	defer runtime.KeepAlive(r.table)
	return bytes.NewReader(r.table.content).ReadAt(data, offset)
}

func (r tableReader) Stat() (vfs.FileInfo, error) {
	info, err := r.File.Stat()
	return tableInfo{info, int64(len(r.table.content))}, err
}

type tableInfo struct {
	vfs.FileInfo
	size int64
}

func (i tableInfo) Size() int64 { return i.size }

package engine

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"sync"

	"github.com/cockroachdb/pebble/v2"
	"github.com/cockroachdb/pebble/v2/vfs"
)

// ErrInUse is what Open's error wraps if another process has the store open.
var ErrInUse = errors.New("it is in use by another process")

// folder is a store's folder while it is locked. It is also the disk that
// Pebble uses, so that the marker can list each log for as long as it exists.
type folder struct {
	vfs.FS
	dir  string
	lock *pebble.Lock

	mu     sync.Mutex
	marker marker
}

// claimFolder checks that dir is a whole store, or makes it a new one, and locks it.
func claimFolder(disk vfs.FS, dir string, mustExist bool) (*folder, error) {
	if err := provideMarker(disk, dir, mustExist); err != nil {
		return nil, err
	}
	// Locking makes a file, so a folder without one is checked first. With one, it
	// may be in use, and its files may come and go.
	names, err := listFolder(disk, dir)
	if err == nil && !slices.Contains(names, "LOCK") {
		_, err = checkFolder(disk, dir)
	}
	if err != nil {
		return nil, err
	}
	lock, err := pebble.LockDirectory(dir, disk)
	if _, cannotCreate := errors.AsType[*fs.PathError](err); cannotCreate {
		return nil, err
	}
	if err != nil {
		return nil, fmt.Errorf("%w (%w)", ErrInUse, err)
	}
	f := &folder{FS: disk, dir: dir, lock: lock}
	f.marker, err = checkFolder(disk, dir)
	if err != nil {
		return nil, errors.Join(err, lock.Close())
	}
	return f, nil
}

// provideMarker gives a missing or empty folder a marker, and refuses any other that has none.
func provideMarker(disk vfs.FS, dir string, mustExist bool) error {
	names, err := listFolder(disk, dir)
	switch {
	case err != nil || slices.Contains(names, markerName):
		return err
	case anyMatches(names, manifestMarker):
		return fmt.Errorf("it holds a Pebble database but no %s file: it is not an indexq store, "+
			"or a partial copy of one", markerName)
	case len(names) > 0:
		return fmt.Errorf("it is not an indexq store: it holds %q and no %s file", slices.Min(names), markerName)
	case mustExist:
		return errors.New("there is no store there")
	}
	if err := disk.MkdirAll(dir, privateFolder); err != nil {
		return err
	}
	return marker{version: formatVersion}.write(disk, dir)
}

func checkFolder(disk vfs.FS, dir string) (marker, error) {
	m, err := readMarker(disk, dir)
	if err != nil {
		return m, err
	}
	names, err := listFolder(disk, dir)
	if err != nil {
		return m, err
	}
	return m, m.checkFiles(names)
}

// listFolder takes a missing folder for an empty one.
func listFolder(disk vfs.FS, dir string) ([]string, error) {
	names, err := disk.List(dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	return slices.DeleteFunc(names, func(name string) bool { return name == markerDraft || name == "lost+found" }), nil
}

func syncFolder(disk vfs.FS, dir string) error {
	folder, err := disk.OpenDir(dir)
	if err != nil {
		return err
	}
	return cmp.Or(folder.Sync(), folder.Close())
}

func (f *folder) changeMarker(change func(*marker)) error {
	f.mu.Lock()
	defer f.mu.Unlock()
	changed := marker{f.marker.version, slices.Clone(f.marker.needs)}
	change(&changed)
	if changed.version == f.marker.version && slices.Equal(changed.needs, f.marker.needs) {
		return nil
	}
	// A file must be sure to outlive a crash before the marker asks for it.
	if err := syncFolder(f.FS, f.dir); err != nil {
		return err
	}
	if err := changed.write(f.FS, f.dir); err != nil {
		return err
	}
	f.marker = changed
	return nil
}

func isLog(name string) bool { return strings.HasSuffix(name, ".log") }

// needLog lists a log before anything is written to it. Pebble has its manifest by then.
func (f *folder) needLog(name string, file vfs.File, err error) (vfs.File, error) {
	if err != nil || !isLog(name) {
		return file, err
	}
	err = f.changeMarker(func(m *marker) {
		m.needs = slices.Compact(slices.Sorted(slices.Values(append(m.needs, manifestMarker, f.PathBase(name)))))
	})
	if err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return file, nil
}

// forgetLogs comes before the logs go, or once they hold nothing that is needed.
func (f *folder) forgetLogs(which func(name string) bool) error {
	return f.changeMarker(func(m *marker) { m.needs = slices.DeleteFunc(m.needs, which) })
}

func (f *folder) forgetLog(path string) error {
	return f.forgetLogs(func(name string) bool { return isLog(name) && name == f.PathBase(path) })
}

func (f *folder) Create(name string, category vfs.DiskWriteCategory) (vfs.File, error) {
	file, err := f.FS.Create(name, category)
	return f.needLog(name, file, err)
}

func (f *folder) ReuseForWrite(oldName, name string, category vfs.DiskWriteCategory) (vfs.File, error) {
	if err := f.forgetLog(oldName); err != nil {
		return nil, err
	}
	file, err := f.FS.ReuseForWrite(oldName, name, category)
	return f.needLog(name, file, err)
}

func (f *folder) Remove(name string) error {
	if !isLog(name) {
		return f.FS.Remove(name)
	}
	if err := f.forgetLog(name); err != nil {
		return err
	}
	return f.FS.Remove(name)
}

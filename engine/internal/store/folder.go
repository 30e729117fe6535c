package store

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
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
	f := &folder{FS: disk, dir: dir}
	names, err := listFolder(disk, dir)
	switch {
	case err != nil:
	case !slices.Contains(names, markerName):
		err = f.provideMarker(names, mustExist)
	case !slices.Contains(names, "LOCK"):
		// Locking makes a file, so a folder without one is checked first. With one, it may be in use, and its files may
		// come and go.
		err = f.check()
	}
	if err != nil {
		return nil, err
	}
	f.lock, err = pebble.LockDirectory(dir, disk)
	if _, cannotCreate := errors.AsType[*fs.PathError](err); cannotCreate {
		return nil, err
	}
	if err != nil {
		return nil, fmt.Errorf("%w (%w)", ErrInUse, err)
	}
	if err := f.check(); err != nil {
		return nil, errors.Join(err, f.lock.Close())
	}
	return f, nil
}

// provideMarker gives a missing or empty folder a marker, and refuses any other.
func (f *folder) provideMarker(names []string, mustExist bool) error {
	switch {
	case anyMatches(names, manifestMarker):
		return fmt.Errorf("it holds a Pebble database but no %s file: it is not an indexq store, "+
			"or a partial copy of one", markerName)
	case len(names) > 0:
		return fmt.Errorf("it is not an indexq store: it holds %q and no %s file", slices.Min(names), markerName)
	case mustExist:
		return errors.New("there is no store there")
	}
	if err := f.MkdirAll(f.dir, privateFolder); err != nil {
		return err
	}
	return marker{version: formatVersion}.write(f.FS, f.dir)
}

// check reads the marker, and looks for the files that it names.
func (f *folder) check() (err error) {
	text, readErr := f.read(markerName, maxMarkerSize)
	names, listErr := listFolder(f, f.dir)
	f.marker, err = parseMarker(string(text))
	return cmp.Or(readErr, err, listErr, f.marker.checkFiles(names))
}

func (f *folder) read(name string, limit int64) ([]byte, error) {
	file, err := f.Open(f.PathJoin(f.dir, name))
	if err != nil {
		return nil, err
	}
	content, err := io.ReadAll(io.LimitReader(file, limit))
	return content, cmp.Or(err, file.Close())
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
	if err := f.forgetLog(name); err != nil {
		return err
	}
	return f.FS.Remove(name)
}

// A store's folder holds Pebble's files and a marker. The marker is read before
// Pebble sees the folder, so that a folder which we refuse stays untouched.
const (
	formatVersion = 2
	markerName    = "INDEXQ"
	markerDraft   = markerName + ".new"
	markerLayout  = "indexq store, format %d\n"
	markerNeeds   = "needs "
	maxMarkerSize = 64 << 10

	// manifestMarker matches the empty file that names Pebble's manifest.
	manifestMarker = "marker.manifest.*"
	// versionMarker matches the empty file that names Pebble's format. It is written before the OPTIONS file.
	versionMarker = "marker.format-version.*"
)

// marker names the store's format, and the files whose loss Pebble would not
// notice: it takes a folder without its manifest's marker for a new store, and
// one without a log for a store whose last calls were never made. The manifest
// lists the other files, and Pebble checks those.
type marker struct {
	version int
	needs   []string // names of files, or patterns as in path.Match
}

// parseMarker refuses a format that this program cannot read.
func parseMarker(text string) (m marker, err error) {
	if _, err := fmt.Sscanf(text, markerLayout, &m.version); err != nil || m.version < 1 {
		return m, fmt.Errorf("it is not an indexq store: its %s file names no format", markerName)
	}
	if m.version > formatVersion {
		return m, fmt.Errorf("it has the newer format %d, and this indexq reads up to format %d: upgrade indexq",
			m.version, formatVersion)
	}
	for line := range strings.Lines(text) {
		if name, isNeed := strings.CutPrefix(line, markerNeeds); isNeed {
			m.needs = append(m.needs, strings.TrimSpace(name))
		}
	}
	return m, nil
}

// write replaces the marker atomically.
func (m marker) write(disk vfs.FS, dir string) error {
	text := fmt.Appendf(nil, markerLayout, m.version)
	for _, name := range m.needs {
		text = append(text, markerNeeds+name+"\n"...)
	}
	draft := disk.PathJoin(dir, markerDraft)
	file, err := disk.Create(draft, vfs.WriteCategoryUnspecified)
	if err != nil {
		return err
	}
	_, err = file.Write(text)
	if err := cmp.Or(err, file.Sync(), file.Close()); err != nil {
		return err
	}
	if err := disk.Rename(draft, disk.PathJoin(dir, markerName)); err != nil {
		return err
	}
	return syncFolder(disk, dir)
}

// checkFiles refuses a folder that lacks a file which the store needs.
func (m marker) checkFiles(names []string) error {
	needs := m.needs
	if m.version == 1 || anyMatches(names, "*.sst") || anyMatches(names, "*.log") {
		needs = append([]string{manifestMarker}, needs...)
	}
	if anyMatches(names, "OPTIONS-*") {
		needs = append([]string{versionMarker}, needs...)
	}
	for _, needed := range needs {
		switch {
		case anyMatches(names, needed):
		case needed == manifestMarker || needed == versionMarker:
			return fmt.Errorf("it is damaged: its empty file %s is missing, as after a partial copy", needed)
		default:
			return fmt.Errorf("it is damaged: its file %s is missing, as after a partial copy, and may have held "+
				"the newest calls. Put the file back or, to go on without those calls, remove its line from the file %s",
				needed, markerName)
		}
	}
	return nil
}

// explainMissingFile puts in plain words an error of Pebble's about a table or a manifest that is missing.
func explainMissingFile(err error) error {
	if errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("it is damaged: a *.sst or MANIFEST file is missing, as after a partial copy (%w)", err)
	}
	return err
}

func anyMatches(names []string, pattern string) bool {
	return slices.ContainsFunc(names, func(name string) bool {
		matches, _ := path.Match(pattern, name)
		return matches
	})
}

// A store holds documents and ACLs, so only its owner may read it.
const (
	privateFile   fs.FileMode = 0o600
	privateFolder fs.FileMode = 0o700
)

// privateDisk is the real disk. It makes each file private before anything is written to it.
type privateDisk struct{ vfs.FS }

var realDisk vfs.FS = privateDisk{vfs.Default}

func (d privateDisk) Create(name string, category vfs.DiskWriteCategory) (vfs.File, error) {
	file, err := d.FS.Create(name, category)
	if err == nil {
		_ = os.Chmod(name, privateFile) // some file systems have no modes
	}
	return file, err
}

// storeFile matches the names of the marker and of Pebble's files.
var storeFile = regexp.MustCompile(
	`^(INDEXQ(\.new)?|LOCK|\d{6,}\.(log|sst)|(MANIFEST|OPTIONS)-\d+|marker\.[a-z-]+\.\d+\..+|temporary\.\d+\.dbtmp)$`)

// makePrivate takes a store's files from all but their owner, and its folder too if that holds nothing else. A store
// whose modes cannot be changed, such as another user's, must still open, so it reports no error.
func makePrivate(dir string) {
	entries, err := os.ReadDir(dir)
	holdsOnlyStore := err == nil
	for _, entry := range entries {
		if entry.Type().IsRegular() && storeFile.MatchString(entry.Name()) {
			_ = os.Chmod(filepath.Join(dir, entry.Name()), privateFile)
		} else {
			holdsOnlyStore = false
		}
	}
	if holdsOnlyStore {
		_ = os.Chmod(dir, privateFolder)
	}
}

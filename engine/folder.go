package engine

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"slices"

	"github.com/cockroachdb/pebble/v2"
	"github.com/cockroachdb/pebble/v2/vfs"
)

// A store's folder holds Pebble's files and a marker. The marker is read before
// Pebble sees the folder, so that a folder which we refuse stays untouched.
const (
	formatVersion = 2
	markerName    = "INDEXQ"
	markerDraft   = markerName + ".new"
	markerLayout  = "indexq store, format %d\n"
)

// claimFolder checks that dir is a store, or makes it one, and locks it.
func claimFolder(disk vfs.FS, dir string, mustExist bool) (*pebble.Lock, error) {
	names, err := disk.List(dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	names = slices.DeleteFunc(names, func(name string) bool { return name == markerDraft || name == "lost+found" })
	version := formatVersion
	switch {
	case slices.Contains(names, markerName):
		version, err = readMarker(disk, dir)
		err = cmp.Or(err, checkManifest(names))
	case len(names) > 0:
		err = fmt.Errorf("it is not an indexq store: it holds %q and no %s file", slices.Min(names), markerName)
	case mustExist:
		err = errors.New("there is no store there")
	default:
		err = writeMarker(disk, dir)
	}
	if err != nil {
		return nil, err
	}
	lock, err := pebble.LockDirectory(dir, disk)
	if cannotCreate := new(fs.PathError); err != nil && !errors.As(err, &cannotCreate) {
		return nil, fmt.Errorf("it is in use by another process; if that one serves, reach it with indexq run --url (%w)", err)
	}
	if err == nil && version < formatVersion {
		// The marker goes first, so that an older indexq never meets a record that it cannot read.
		if err := writeMarker(disk, dir); err != nil {
			return nil, errors.Join(err, lock.Close())
		}
	}
	return lock, err
}

// readMarker returns the store's format, if this program can read it.
func readMarker(disk vfs.FS, dir string) (version int, err error) {
	file, err := disk.Open(disk.PathJoin(dir, markerName))
	if err != nil {
		return 0, err
	}
	marker, err := io.ReadAll(io.LimitReader(file, 100))
	if err := cmp.Or(err, file.Close()); err != nil {
		return 0, err
	}
	if _, err := fmt.Sscanf(string(marker), markerLayout, &version); err != nil || version < 1 {
		return 0, fmt.Errorf("it is not an indexq store: its %s file names no format", markerName)
	}
	if version > formatVersion {
		return 0, fmt.Errorf("it has the newer format %d, and this indexq reads up to format %d: upgrade indexq",
			version, formatVersion)
	}
	return version, nil
}

// checkManifest keeps a folder that has lost its manifest's marker from Pebble,
// which would take it for a new store and delete the tables.
func checkManifest(names []string) error {
	holds := func(pattern string) bool {
		return slices.ContainsFunc(names, func(name string) bool {
			matches, _ := path.Match(pattern, name)
			return matches
		})
	}
	if (holds("*.sst") || holds("*.log")) && !holds("marker.manifest.*") {
		return errors.New("it is damaged: its empty file marker.manifest.* is missing, as after a partial copy")
	}
	return nil
}

func writeMarker(disk vfs.FS, dir string) error {
	if err := disk.MkdirAll(dir, 0o755); err != nil {
		return err
	}
	draft := disk.PathJoin(dir, markerDraft)
	file, err := disk.Create(draft, vfs.WriteCategoryUnspecified)
	if err != nil {
		return err
	}
	_, err = fmt.Fprintf(file, markerLayout, formatVersion)
	if err = cmp.Or(err, file.Sync(), file.Close()); err != nil {
		return err
	}
	if err := disk.Rename(draft, disk.PathJoin(dir, markerName)); err != nil {
		return err
	}
	folder, err := disk.OpenDir(dir)
	if err != nil {
		return err
	}
	return cmp.Or(folder.Sync(), folder.Close())
}

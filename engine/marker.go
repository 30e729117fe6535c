package engine

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/cockroachdb/pebble/v2/vfs"
)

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

// readMarker refuses a format that this program cannot read.
func readMarker(disk vfs.FS, dir string) (m marker, err error) {
	file, err := disk.Open(disk.PathJoin(dir, markerName))
	if err != nil {
		return m, err
	}
	text, err := io.ReadAll(io.LimitReader(file, maxMarkerSize))
	if err := cmp.Or(err, file.Close()); err != nil {
		return m, err
	}
	if _, err := fmt.Sscanf(string(text), markerLayout, &m.version); err != nil || m.version < 1 {
		return m, fmt.Errorf("it is not an indexq store: its %s file names no format", markerName)
	}
	if m.version > formatVersion {
		return m, fmt.Errorf("it has the newer format %d, and this indexq reads up to format %d: upgrade indexq",
			m.version, formatVersion)
	}
	for line := range strings.Lines(string(text)) {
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

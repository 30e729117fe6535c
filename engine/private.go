package engine

import (
	"io/fs"
	"os"
	"path/filepath"
	"regexp"

	"github.com/cockroachdb/pebble/v2/vfs"
)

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

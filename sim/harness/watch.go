package harness

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"time"

	"github.com/indexq/indexq/engine/text"
)

// watcher notices that files are saved. It compares sizes and times, which also works where an editor replaces the
// file, and on a mounted folder that sends no events.
type watcher struct {
	paths []string
	seen  map[string]fileStamp
}

type fileStamp struct{ size, modified int64 }

const (
	watchInterval = 150 * time.Millisecond
	mostWatched   = 5000
)

// unwatched matches the names in a folder that editors, interpreters and runs write, and nobody saves.
var unwatched = regexp.MustCompile(`^[.#]|~$|\.(log|pyc|iq)$|^(__pycache__|node_modules|venv|4913)$`)

func newWatcher(paths []string) (*watcher, error) {
	for _, path := range paths {
		if _, err := os.Stat(path); err != nil {
			return nil, fmt.Errorf("cannot watch %q: %w", path, errors.Unwrap(err))
		}
	}
	w := &watcher{paths: paths}
	w.seen = w.look()
	if len(w.seen) > mostWatched {
		return nil, fmt.Errorf("cannot watch more than %s; name the connector's own files or folder",
			text.Count(mostWatched, "file"))
	}
	return w, nil
}

// look leaves out what cannot be read, since a file may be gone for a moment while it is saved.
func (w *watcher) look() map[string]fileStamp {
	stamps := map[string]fileStamp{}
	for _, path := range w.paths {
		root, _ := filepath.EvalSymlinks(path)
		_ = filepath.WalkDir(root, func(name string, entry fs.DirEntry, err error) error {
			skipped := err != nil || name != root && unwatched.MatchString(entry.Name())
			switch {
			case len(stamps) > mostWatched:
				return fs.SkipAll
			case skipped && entry != nil && entry.IsDir():
				return fs.SkipDir
			case skipped || entry.IsDir():
				return nil
			}
			if info, err := os.Stat(name); err == nil {
				stamps[name] = fileStamp{info.Size(), info.ModTime().UnixNano()}
			}
			return nil
		})
	}
	return stamps
}

// follow calls saved once the files have changed and then stayed as they are, as at the end of a build.
func (w *watcher) follow(ctx context.Context, saved func()) {
	for changing := false; pause(ctx, watchInterval); {
		wasChanging, before := changing, w.seen
		w.seen = w.look()
		changing = !maps.Equal(before, w.seen)
		if wasChanging && !changing {
			saved()
		}
	}
}

// pause reports whether the time has passed before ctx ended.
func pause(ctx context.Context, d time.Duration) bool {
	select {
	case <-time.After(d):
		return true
	case <-ctx.Done():
		return false
	}
}

package repo

import (
	"os"
	"path/filepath"
	"sync"
	"time"
)

// HashCache remembers the hashes of a folder's files by their size and modification time. It serves previews only:
// a traversal reads every file, because an edit can leave both as they were. The zero value is ready for use.
type HashCache struct {
	files sync.Map // id → cachedHash
}

type cachedHash struct {
	size     int64
	modified time.Time
	hash     string
}

// Of returns the folder as a repository that reads a file only if it looks changed.
func (c *HashCache) Of(folder Folder) Repository { return cachedFolder{folder, c} }

type cachedFolder struct {
	Folder
	cache *HashCache
}

func (f cachedFolder) Hash(id string) (string, error) {
	info, err := os.Lstat(filepath.Join(f.Path, filepath.FromSlash(id)))
	if err != nil {
		return f.Folder.Hash(id)
	}
	stored, _ := f.cache.files.Load(id)
	if cached, ok := stored.(cachedHash); ok && cached.size == info.Size() && cached.modified.Equal(info.ModTime()) {
		return cached.hash, nil
	}
	hash, err := f.Folder.Hash(id)
	if err == nil {
		f.cache.files.Store(id, cachedHash{info.Size(), info.ModTime(), hash})
	}
	return hash, err
}

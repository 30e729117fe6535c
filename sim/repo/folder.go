package repo

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"syscall"
	"time"
)

// Folder is a real folder, which is only ever read. Its documents are its
// regular files, by their paths with slashes.
type Folder struct {
	Path string
	// Store is the store's own folder, which is left out like .git. It may be empty.
	Store string
}

// List implements Repository.
func (f Folder) List(ctx context.Context, progress func(int)) (ids []string, err error) {
	store, _ := os.Stat(f.Store)
	var visit func(dir string)
	visit = func(dir string) {
		path := filepath.Join(f.Path, dir)
		if info, _ := os.Stat(path); store != nil && info != nil && os.SameFile(info, store) {
			return
		}
		entries, readErr := os.ReadDir(path)
		err = cmp.Or(err, readErr, ctx.Err())
		if ctx.Err() != nil {
			return
		}
		for _, entry := range entries {
			switch name := filepath.Join(dir, entry.Name()); {
			case entry.Name() == ".git":
			case entry.IsDir():
				visit(name)
			case entry.Type().IsRegular():
				ids = append(ids, filepath.ToSlash(name))
			}
		}
		progress(len(ids))
	}
	visit(".")
	slices.Sort(ids)
	return ids, err
}

// Hash implements Repository.
func (f Folder) Hash(id string) (string, error) {
	root, err := f.find(id)
	if err != nil {
		return "", err
	}
	defer root.Close()
	file, err := root.Open(filepath.FromSlash(id))
	if err != nil {
		return "", err
	}
	defer file.Close()
	sum := sha256.New()
	if _, err := io.Copy(sum, file); err != nil {
		return "", err
	}
	return hex.EncodeToString(sum.Sum(nil)[:16]), nil
}

// Has reports whether the file may be there, without reading it.
func (f Folder) Has(id string) bool {
	root, err := f.find(id)
	if err == nil {
		_ = root.Close()
	}
	return !errors.Is(err, fs.ErrNotExist)
}

// find returns the open root if id is a regular file inside it.
func (f Folder) find(id string) (*os.Root, error) {
	name := filepath.FromSlash(id)
	if !filepath.IsLocal(name) {
		return nil, fs.ErrNotExist
	}
	root, err := os.OpenRoot(f.Path)
	if err != nil {
		// Not wrapped: a folder that has vanished does not mean that its files were deleted.
		return nil, fmt.Errorf("the repository cannot be opened: %s", err.Error())
	}
	info, err := root.Lstat(name)
	if err == nil && info.Mode().IsRegular() {
		return root, nil
	}
	if err == nil || errors.Is(err, syscall.ENOTDIR) {
		err = fs.ErrNotExist
	}
	return nil, errors.Join(err, root.Close())
}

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

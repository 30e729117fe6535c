package store

import (
	"bufio"
	"cmp"
	"compress/gzip"
	"context"
	"encoding/gob"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/cockroachdb/pebble/v2"
	"github.com/cockroachdb/pebble/v2/vfs"
)

// A copy is a header line, and then each key of the store with its value, in gob. Those lie in a gzip stream, which
// supplies the end mark and the checksum.
const copyHeader = "indexq copy in gzip, format %d\n"

type copiedKey struct{ Key, Value []byte }

// WriteCopy writes the whole store, as it is after one call, for ReadCopy.
// Calls go on meanwhile.
func (s *Store) WriteCopy(ctx context.Context, w io.Writer) error {
	return s.Look(func(v *View) error {
		_, err := fmt.Fprintf(w, copyHeader, formatVersion)
		v.fail(err)
		stream, _ := gzip.NewWriterLevel(w, gzip.NoCompression) // the level is valid
		keys := gob.NewEncoder(stream)
		for k, value := range v.between(nil, nil, false) {
			v.fail(cmp.Or(keys.Encode(copiedKey{k, value}), ctx.Err()))
		}
		v.fail(keys.Encode(copiedKey{newKey(spaceClock), encodeSavedClock(v.Seq, v.Now)}))
		if v.Err() != nil {
			return v.Err() // without its end, the copy cannot pass for a whole one
		}
		return stream.Close()
	})
}

// ReadCopy makes a store in dir, which must be missing or empty, of what
// WriteCopy wrote. If it fails, dir holds nothing that Open would take for a store.
func ReadCopy(dir string, r io.Reader) error {
	if err := readCopy(realDisk, dir, bufio.NewReader(r)); err != nil {
		return fmt.Errorf("cannot copy the store to %q: %w", dir, err)
	}
	makePrivate(dir)
	return nil
}

func readCopy(disk vfs.FS, dir string, in *bufio.Reader) error {
	header, err := in.ReadSlice('\n')
	if err != nil && !errors.Is(err, io.EOF) && !errors.Is(err, bufio.ErrBufferFull) {
		return err
	}
	if want := fmt.Sprintf(copyHeader, formatVersion); string(header) != want {
		return fmt.Errorf("the copy begins with %.40q, not with %q: is the other indexq of this version?",
			header, strings.TrimSpace(want))
	}
	names, err := listFolder(disk, dir)
	if err != nil {
		return err
	}
	if len(names) > 0 {
		return errors.New("the folder is not empty")
	}
	if err := disk.MkdirAll(dir, privateFolder); err != nil {
		return err
	}
	health := newHealth()
	options := pebbleOptions(health, true)
	options.FS = disk
	var copyErr error
	err = health.unlessFailed(func() error {
		db, err := health.openGuarded(dir, options)
		if err != nil {
			return err
		}
		copyErr = copyKeys(db, in)
		return cmp.Or(db.Close(), health.replayLog(dir, options))
	})
	if err == nil && copyErr != nil {
		return errors.Join(copyErr, emptyFolder(disk, dir))
	}
	if err != nil {
		return err
	}
	// The marker comes last, so a copy that was cut short is no store.
	return marker{version: formatVersion, needs: []string{manifestMarker}}.write(disk, dir)
}

func copyKeys(db *pebble.DB, in io.Reader) error {
	stream, err := gzip.NewReader(in)
	if err != nil {
		return fmt.Errorf("the copy breaks off before its end: %w", err)
	}
	b, keys := newBatch(db), gob.NewDecoder(stream)
	for b.Err() == nil {
		var next copiedKey
		switch err := keys.Decode(&next); {
		case errors.Is(err, io.EOF):
			return b.finish()
		case err != nil:
			return fmt.Errorf("the copy breaks off before its end, or was damaged on its way: %w", err)
		}
		b.set(next.Key, next.Value)
		b.applyIfFull()
	}
	return b.Err()
}

func emptyFolder(disk vfs.FS, dir string) error {
	names, err := listFolder(disk, dir)
	for _, name := range names {
		err = cmp.Or(err, disk.Remove(disk.PathJoin(dir, name)))
	}
	return err
}

package store

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"strings"

	"github.com/cockroachdb/pebble/v2"
	"github.com/cockroachdb/pebble/v2/vfs"
)

// A copy is a header line, then each key of the store and its value, both
// preceded by their length, then an empty key whose value is the CRC-32 of all
// keys and values.
const copyHeader = "indexq copy, format %d\n"

// maxCopyField is far above the largest value, a document or an entry.
const maxCopyField = 1 << 30

// WriteCopy writes the whole store, as it is after one call, for ReadCopy.
// Calls go on meanwhile.
func (s *Store) WriteCopy(ctx context.Context, w io.Writer) error {
	return s.Look(func(v *View) error {
		out, sum := bufio.NewWriter(w), crc32.NewIEEE()
		// out keeps its first error.
		write := func(k, value []byte) {
			for _, field := range [...][]byte{k, value} {
				sum.Write(field)
				_, _ = out.Write(binary.AppendUvarint(out.AvailableBuffer(), uint64(len(field))))
				_, err := out.Write(field)
				v.fail(cmp.Or(err, ctx.Err()))
			}
		}
		fmt.Fprintf(out, copyHeader, formatVersion)
		for k, value := range v.between(nil, nil, false) {
			write(k, value)
		}
		if v.Err() != nil {
			return v.Err() // a copy without its checksum cannot pass for a whole one
		}
		write(newKey(spaceClock), encodeSavedClock(v.Seq, v.Now))
		write(nil, sum.Sum(nil))
		return out.Flush()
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

func copyKeys(db *pebble.DB, in *bufio.Reader) error {
	b, sum := newBatch(db), crc32.NewIEEE()
	readField := func() []byte {
		field, err := readCopyField(in)
		b.fail(err)
		return field
	}
	k, value := readField(), readField()
	for ; len(k) > 0 && b.Err() == nil; k, value = readField(), readField() {
		sum.Write(k)
		sum.Write(value)
		b.set(k, value)
		b.applyIfFull()
	}
	if !bytes.Equal(value, sum.Sum(nil)) {
		b.fail(errors.New("the copy was damaged on its way: its checksum is wrong"))
	}
	return b.finish()
}

func readCopyField(in *bufio.Reader) ([]byte, error) {
	size, err := binary.ReadUvarint(in)
	if err == nil && size > maxCopyField {
		return nil, errors.New("the copy was damaged on its way: a length is wrong")
	}
	// The buffer grows with what arrives, since the size may be damaged.
	field := bytes.NewBuffer(make([]byte, 0, min(size, 1<<16)+bytes.MinRead))
	if err == nil {
		_, err = io.CopyN(field, in, int64(size))
	}
	if err != nil {
		return nil, fmt.Errorf("the copy breaks off before its end: %w", err)
	}
	return field.Bytes(), nil
}

func emptyFolder(disk vfs.FS, dir string) error {
	names, err := listFolder(disk, dir)
	for _, name := range names {
		err = cmp.Or(err, disk.Remove(disk.PathJoin(dir, name)))
	}
	return err
}

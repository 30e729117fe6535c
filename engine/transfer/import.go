package transfer

import (
	"errors"
	"fmt"
	"io"
	"iter"

	"github.com/indexq/indexq/engine"
	"github.com/indexq/indexq/engine/text"
)

// ErrEmpty is the error for a file or a data source that holds no item.
var ErrEmpty = errors.New("it holds no items")

// Import reads exports, and saved answers of items.list: pages, items, or arrays
// of either, one after another. It holds one record at a time.
type Import struct {
	// AllowEmpty accepts input that holds no item. Otherwise that is ErrEmpty.
	AllowEmpty bool
	// Exact replaces stored items even by those that look brief, which otherwise keep what is known of them.
	Exact bool
	// Warn, if set, hears of unknown fields and values, and of a listing or a full export that lacks its end.
	Warn func(message string)
}

// Records reads r.
func (im Import) Records(r io.Reader) iter.Seq2[engine.Record, error] {
	return im.yielding(func(reader *recordReader) error { return im.read(reader, r) })
}

// Files reads one file after another, where - is standard input.
func (im Import) Files(paths []string) iter.Seq2[engine.Record, error] {
	return im.yielding(func(reader *recordReader) error {
		for _, path := range paths {
			if err := im.readFile(reader, path); err != nil {
				return err
			}
		}
		return nil
	})
}

func (im Import) yielding(read func(*recordReader) error) iter.Seq2[engine.Record, error] {
	return func(yield func(engine.Record, error) bool) {
		reader := newRecordReader(func(r engine.Record) bool { return yield(r, nil) })
		reader.exact = im.Exact
		err := read(reader)
		switch {
		case errors.Is(err, errEnough):
		case err != nil:
			yield(engine.Record{}, err)
		case im.Warn != nil:
			reader.warnOfUnknown(im.Warn)
			reader.warnOfMissingParts(im.Warn)
		}
	}
}

func (im Import) readFile(reader *recordReader, path string) error {
	file, name, err := text.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	if err := im.read(reader, file); err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	return nil
}

func (im Import) read(reader *recordReader, r io.Reader) error {
	err := reader.read(text.Decode(r))
	// A listing may well end in an empty page, saved in a file of its own.
	endsListing := reader.values > 0 && reader.lastSource != ""
	if err == nil && reader.records == 0 && !endsListing && !im.AllowEmpty {
		return ErrEmpty
	}
	return err
}

package transfer

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"iter"
	"maps"
	"slices"

	"github.com/indexq/indexq/engine/cloudsearch"
	"github.com/indexq/indexq/engine/queue"
	"github.com/indexq/indexq/engine/text"
)

// ErrEmpty is the error for a file or a data source that holds no item.
var ErrEmpty = errors.New("it holds no items")

// Import reads exports, and saved answers of items.list: pages, items, or arrays
// of either, one after another. It holds one record at a time. A full export that lacks its end is an error.
type Import struct {
	// AllowEmpty accepts input that holds no item. Otherwise that is ErrEmpty.
	AllowEmpty bool
	// Exact replaces stored items even by those that look brief, which otherwise keep what is known of them.
	Exact bool
	// MarkIncomplete accepts a listing that lacks its last page, and marks its data source as an unfinished pull does.
	// No verdict on the store is then clean until an import has the last page. Otherwise such a listing is an error.
	MarkIncomplete bool
	// Warn, if set, hears of that, and of unknown fields and values.
	Warn func(message string)
}

// Records reads r.
func (im Import) Records(r io.Reader) iter.Seq2[queue.Record, error] {
	return im.yielding(func(reader *recordReader) error { return im.read(reader, r) })
}

// Files reads one file after another, where - is standard input.
func (im Import) Files(paths []string) iter.Seq2[queue.Record, error] {
	return im.yielding(func(reader *recordReader) error {
		for _, path := range paths {
			if err := im.readFile(reader, path); err != nil {
				return err
			}
		}
		return nil
	})
}

func (im Import) yielding(read func(*recordReader) error) iter.Seq2[queue.Record, error] {
	return func(yield func(queue.Record, error) bool) {
		reader := newRecordReader(func(r queue.Record) bool { return yield(r, nil) })
		reader.exact = im.Exact
		err := read(reader)
		if err == nil {
			err = im.finish(reader)
		}
		if err != nil && !errors.Is(err, errEnough) {
			yield(queue.Record{}, err)
		}
	}
}

// finish follows the last stream.
func (im Import) finish(reader *recordReader) error {
	if reader.openExports != 0 {
		return errors.New("the full export is incomplete: it lacks its first or its last line, so it may have been cut short")
	}
	warn := func(string) {}
	if im.Warn != nil {
		warn = im.Warn
	}
	for _, source := range slices.Sorted(maps.Keys(reader.lastPage)) {
		mark := queue.NamedChange{Key: queue.NamedKey{Kind: queue.NamedPull, Scope: source}}
		if !reader.lastPage[source] && (source != "" || len(reader.lastPage) == 1) {
			problem := "the listing of " + text.Safe(cmp.Or(source, "the data source")) +
				" is incomplete: its last page still has a nextPageToken, so more pages follow it"
			if !im.MarkIncomplete || source == "" { // pages with no item name no data source to mark
				return errors.New(problem + ". Give all of its pages at once")
			}
			warn(problem + ". No verdict on this store is clean until its last page is imported.")
			mark.After = string(cloudsearch.Marshal(bookmark{}))
		}
		if im.MarkIncomplete && source != "" && !reader.emit(queue.Record{Named: &mark}) {
			return errEnough
		}
	}
	reader.warnOfUnknown(warn)
	return nil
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

// ReadAhead reads records on a goroutine of its own, while the caller stores the earlier ones. When ctx ends it yields
// an error at once, even if the input, such as a pipe, is silent. The goroutine then ends with its current read.
func ReadAhead(ctx context.Context, records iter.Seq2[queue.Record, error]) iter.Seq2[queue.Record, error] {
	return func(yield func(queue.Record, error) bool) {
		ctx, stop := context.WithCancel(ctx)
		defer stop()
		const recordsAhead = 16 // few, because one may have 50 MB
		results := make(chan readResult, recordsAhead)
		go sendAll(ctx, records, results)
		for {
			var next readResult
			more := true
			select {
			case next, more = <-results:
			case <-ctx.Done():
			}
			// The end of ctx also closes results, which must not pass for the end of the input.
			if ctx.Err() != nil {
				yield(queue.Record{}, context.Cause(ctx))
				return
			}
			if !more || !yield(next.record, next.err) {
				return
			}
		}
	}
}

type readResult struct {
	record queue.Record
	err    error
}

func sendAll(ctx context.Context, records iter.Seq2[queue.Record, error], results chan<- readResult) {
	defer close(results)
	for record, err := range records {
		select {
		case results <- readResult{record, err}:
		case <-ctx.Done():
			return
		}
	}
}

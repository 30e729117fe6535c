package rest

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"iter"
	"os"

	"golang.org/x/text/encoding"
	"golang.org/x/text/transform"

	"github.com/indexq/indexq/engine"
	"github.com/indexq/indexq/engine/text"
)

// Records reads an export, or saved answers of items.list: pages, items, or
// arrays of either, one after another. It holds one record at a time.
func Records(r io.Reader) iter.Seq2[engine.Record, error] {
	return func(yield func(engine.Record, error) bool) {
		reader := newRecordReader(text.Decode(r), func(r engine.Record) bool { return yield(r, nil) })
		if err := reader.all(); err != nil && !errors.Is(err, errEnough) {
			yield(engine.Record{}, err)
		}
	}
}

// RecordsOf reads one file after another, where - is standard input.
func RecordsOf(paths []string) iter.Seq2[engine.Record, error] {
	return func(yield func(engine.Record, error) bool) {
		for _, path := range paths {
			if !yieldFile(path, yield) {
				return
			}
		}
	}
}

func yieldFile(path string, yield func(engine.Record, error) bool) bool {
	file, name := os.Stdin, "standard input"
	if path != "-" {
		var err error
		if file, err = os.Open(path); err != nil {
			yield(engine.Record{}, err)
			return false
		}
		defer file.Close()
		name = path
	}
	for record, err := range Records(bufio.NewReader(file)) {
		if err != nil {
			err = fmt.Errorf("%s: %w", name, err)
		}
		if !yield(record, err) || err != nil {
			return false
		}
	}
	return true
}

var errEnough = errors.New("no more records are wanted")

type recordReader struct {
	source        io.Reader
	allowance     int // bytes that the current record may still take
	decoder       *json.Decoder
	emit          func(engine.Record) bool
	count         int
	lineBreaks    int // read from source so far
	nextPageToken string
}

func newRecordReader(source io.Reader, emit func(engine.Record) bool) *recordReader {
	// encoding/json would turn stray bytes into U+FFFD, and so two ids into one.
	r := &recordReader{source: transform.NewReader(source, encoding.UTF8Validator), allowance: maxRecord, emit: emit}
	r.decoder = json.NewDecoder(r)
	r.decoder.UseNumber()
	return r
}

func (r *recordReader) Read(p []byte) (int, error) {
	if r.allowance <= 0 {
		return 0, fmt.Errorf("it is over the limit of %d MiB", maxRecord>>20)
	}
	n, err := r.source.Read(p[:min(len(p), 64<<10)])
	r.lineBreaks += bytes.Count(p[:n], []byte("\n"))
	if r.allowance -= n; errors.Is(err, encoding.ErrInvalidUTF8) {
		err = errors.New("it is not UTF-8")
	}
	return n, err
}

func (r *recordReader) all() error {
	for {
		token, err := r.decoder.Token()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err == nil {
			err = r.value(token, 0)
		}
		if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
			err = errors.New("the input ends in the middle of it")
		}
		if err != nil {
			return fmt.Errorf("record %d: %w (near line %d)", r.count+1, err, r.line())
		}
	}
}

// line is the one that the decoder has come to.
func (r *recordReader) line() int {
	ahead, _ := io.ReadAll(r.decoder.Buffered())
	return 1 + r.lineBreaks - bytes.Count(ahead, []byte("\n"))
}

func (r *recordReader) value(first json.Token, depth int) error {
	const deepest = 3 // an item in the list of a page in an array
	switch {
	case first == json.Delim('{') && depth <= deepest:
		return r.object(depth)
	case first != json.Delim('[') || depth >= deepest:
		return errors.New("expected an item, a page of items, or an array of those")
	}
	for r.decoder.More() {
		if err := r.next(depth + 1); err != nil {
			return err
		}
	}
	_, err := r.decoder.Token()
	return err
}

func (r *recordReader) next(depth int) error {
	token, err := r.decoder.Token()
	if err != nil || token == nil {
		return err
	}
	return r.value(token, depth)
}

// object reads an item, or a page, whose items it passes on as they come.
func (r *recordReader) object(depth int) (err error) {
	fields := map[string]any{}
	for err == nil && r.decoder.More() {
		var key json.Token
		switch key, err = r.decoder.Token(); {
		case err != nil:
		case key == "items":
			err = r.next(depth + 1)
		case key == "nextPageToken" || key == "next_page_token":
			err = r.decoder.Decode(&r.nextPageToken)
		default:
			var value any
			err = r.decoder.Decode(&value)
			fields[fmt.Sprint(key)] = value
		}
	}
	if err == nil {
		_, err = r.decoder.Token()
	}
	if r.allowance = maxRecord; err != nil || len(fields) == 0 {
		return err
	}
	if fields["error"] != nil {
		return errors.New("it is an error that the API answered, and no page of items")
	}
	decoded, err := decodeTree[record](fields)
	if err != nil {
		return err
	}
	converted, err := decoded.forEngine()
	if err != nil {
		return err
	}
	if r.count++; !r.emit(converted) {
		return errEnough
	}
	return nil
}

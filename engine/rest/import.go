package rest

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"iter"
	"reflect"

	"github.com/go-json-experiment/json/jsontext"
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
	file, name, err := text.Open(path)
	if err != nil {
		yield(engine.Record{}, err)
		return false
	}
	defer file.Close()
	for record, err := range Records(file) {
		if err != nil {
			err = fmt.Errorf("%s: %w", name, err)
		}
		if !yield(record, err) || err != nil {
			return false
		}
	}
	return true
}

var (
	errEnough    = errors.New("no more records are wanted")
	errNotUTF8   = errors.New("it is not UTF-8")
	errOversized = fmt.Errorf("it is over the limit of %d MiB", maxRecord>>20)
)

type recordReader struct {
	source        io.Reader
	allowance     int // bytes that the current record may still take
	decoder       *jsontext.Decoder
	emit          func(engine.Record) bool
	count         int
	lineBreaks    int // read from source so far
	nextPageToken string
}

func newRecordReader(source io.Reader, emit func(engine.Record) bool) *recordReader {
	// The decoder would turn stray bytes into U+FFFD, and so two ids into one.
	r := &recordReader{source: transform.NewReader(source, encoding.UTF8Validator), allowance: maxRecord, emit: emit}
	r.decoder = jsontext.NewDecoder(r, lenient...)
	return r
}

func (r *recordReader) Read(p []byte) (int, error) {
	if r.allowance <= 0 {
		return 0, errOversized
	}
	n, err := r.source.Read(p[:min(len(p), 64<<10)])
	r.lineBreaks += bytes.Count(p[:n], []byte("\n"))
	if r.allowance -= n; errors.Is(err, encoding.ErrInvalidUTF8) {
		err = errNotUTF8
	}
	return n, err
}

func (r *recordReader) all() error {
	for {
		err := r.value(0)
		switch malformed, ok := errors.AsType[*jsontext.SyntacticError](err); {
		case err == nil:
			continue
		case errors.Is(err, errNotUTF8), errors.Is(err, errOversized):
			err = errors.Unwrap(err) // the decoder's words add nothing
		case errors.Is(err, io.EOF):
			return nil
		case errors.Is(err, io.ErrUnexpectedEOF):
			err = errors.New("the input ends in the middle of it")
		case ok:
			err = fmt.Errorf("it is not JSON: %w", malformed.Err)
		}
		line := 1 + r.lineBreaks - bytes.Count(r.decoder.UnreadBuffer(), []byte("\n"))
		return fmt.Errorf("record %d: %w (near line %d)", r.count+1, err, line)
	}
}

func (r *recordReader) value(depth int) error {
	const deepest = 3 // an item in the list of a page in an array
	switch first, err := r.decoder.ReadToken(); {
	case err != nil || first.Kind() == 'n' && depth > 0:
		return err
	case first.Kind() == '{' && depth <= deepest:
		return r.object(depth)
	case first.Kind() == '[' && depth < deepest:
		return eachElement(r.decoder, func(int) error { return r.value(depth + 1) })
	}
	return errors.New("expected an item, a page of items, or an array of those")
}

// object reads an item, or a page, whose items it passes on as they come.
func (r *recordReader) object(depth int) error {
	var decoded record
	isItem := false
	err := eachMember(r.decoder, func(name string) error {
		switch name {
		case "items":
			return r.value(depth + 1)
		case "nextPageToken", "next_page_token":
			return below(name, fill(r.decoder, reflect.ValueOf(&r.nextPageToken).Elem(), &fieldRules{}))
		case "error":
			return errors.New("it is an error that the API answered, and no page of items")
		}
		isItem = true
		return fillField(r.decoder, reflect.ValueOf(&decoded).Elem(), name)
	})
	if r.allowance = maxRecord; err != nil || !isItem {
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

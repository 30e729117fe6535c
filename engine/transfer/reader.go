package transfer

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/indexq/indexq/engine/cloudsearch"
	"github.com/indexq/indexq/engine/queue"
	"github.com/indexq/indexq/engine/text"
)

// maxRecord leaves room for an item of 50 MB (rule M7) whose content is in base64.
const maxRecord = 72 << 20

// maxUnknown is how many unknown fields and values a warning names.
const maxUnknown = 20

var errEnough = errors.New("no more records are wanted")

// recordReader finds the items in streams of JSON. A page may be of any size, since its items are passed on as they
// come, which is why it walks the tokens itself.
type recordReader struct {
	emit      func(queue.Record) bool
	maxRecord int  // tests lower it
	onlyPages bool // an outermost object is a page, whatever fields it has
	exact     bool // no item is brief

	// About the current stream.
	input           *text.Metered
	decoder         *jsontext.Decoder
	values, records int
	nextPageToken   string // of the last page

	// About all streams.
	unknown     []string
	lastSource  string
	openExports int             // full exports that have begun and not ended
	lastPage    map[string]bool // for each data source that came in pages, whether its last page came
}

func newRecordReader(emit func(queue.Record) bool) *recordReader {
	return &recordReader{emit: emit, maxRecord: maxRecord, lastPage: map[string]bool{}}
}

// read goes through one stream.
func (r *recordReader) read(stream io.Reader) error {
	r.input = &text.Metered{Reader: stream, Allowance: r.maxRecord}
	// decodeRecord checks the UTF-8, and lets a repeated name replace the first.
	r.decoder = jsontext.NewDecoder(r.input, jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	r.values, r.records, r.nextPageToken = 0, 0, ""
	for {
		err := r.value(0)
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return r.explain(err)
		}
		r.values++
	}
}

func (r *recordReader) explain(err error) error {
	malformed, isMalformed := errors.AsType[*jsontext.SyntacticError](err)
	switch {
	case r.input.Err != nil && errors.Is(err, r.input.Err):
		return r.input.Err // the decoder's words add nothing
	case errors.Is(err, text.ErrOversized):
		err = fmt.Errorf("it is over the limit of %d MiB", r.maxRecord>>20)
	case errors.Is(err, io.ErrUnexpectedEOF):
		err = errors.New("the input ends in the middle of it")
	case isMalformed:
		err = fmt.Errorf("it is not JSON: %w", malformed.Err)
	}
	line := 1 + r.input.LineBreaks - bytes.Count(r.decoder.UnreadBuffer(), []byte("\n"))
	return fmt.Errorf("record %d: %w (near line %d)", r.records+1, err, line)
}

func (r *recordReader) value(depth int) error {
	const deepest = 3 // an item in the list of a page in an array
	first, err := r.decoder.ReadToken()
	switch {
	case err != nil || first.Kind() == 'n' && depth > 0:
		return err
	case first.Kind() == '{' && depth <= deepest:
		return r.object(depth)
	case first.Kind() == '[' && depth < deepest:
		return r.array(depth)
	}
	return errors.New("expected an item, a page of items, or an array of those")
}

func (r *recordReader) array(depth int) error {
	for r.decoder.PeekKind() != ']' {
		if err := r.value(depth + 1); err != nil {
			return err
		}
	}
	_, err := r.decoder.ReadToken()
	return err
}

// members is what an object holds, apart from a list of items.
type members struct {
	isPage        bool
	nextPageToken string
	store         *storePart // set on a line of a full export that is no item
	others        []byte     // as the inside of a JSON object
}

// object reads an item or a page.
func (r *recordReader) object(depth int) error {
	m := members{isPage: r.onlyPages && depth == 0}
	for r.decoder.PeekKind() != '}' {
		if err := r.member(&m, depth); err != nil {
			return err
		}
	}
	if _, err := r.decoder.ReadToken(); err != nil {
		return err
	}
	r.input.Allowance = r.maxRecord
	if m.store != nil {
		return r.emitStorePart(*m.store)
	}
	decoded, unknown, err := decodeRecord(slices.Concat([]byte("{"), m.others, []byte("}")))
	if err != nil {
		return err
	}
	for _, what := range unknown {
		if word := text.Brief(what); len(r.unknown) < maxUnknown && !slices.Contains(r.unknown, word) {
			r.unknown = append(r.unknown, word)
		}
	}
	if decoded.Name == "" && (m.isPage || len(m.others) == 0 && depth < 2) {
		r.endPage(m.nextPageToken)
		return nil
	}
	converted, err := decoded.forEngine()
	if err != nil {
		return err
	}
	converted.Brief = converted.Brief && !r.exact
	r.lastSource = converted.Item.Source
	return r.emitRecord(converted)
}

func (r *recordReader) emitStorePart(part storePart) error {
	if part.End {
		r.openExports--
		return nil
	}
	converted, err := part.forEngine()
	if err != nil {
		return err
	}
	if converted.Settings != nil {
		r.openExports++
	}
	return r.emitRecord(converted)
}

func (r *recordReader) emitRecord(record queue.Record) error {
	r.records++
	if !r.emit(record) {
		return errEnough
	}
	return nil
}

func (r *recordReader) member(m *members, depth int) error {
	token, err := r.decoder.ReadToken()
	if err != nil {
		return err
	}
	name := token.String()
	switch name {
	case "items":
		m.isPage = true
		return r.value(depth + 1)
	case "error":
		return errors.New("it is an error that the API answered, and no page of items")
	}
	value, err := r.decoder.ReadValue()
	switch {
	case err != nil:
		return err
	case name == "nextPageToken" || name == "next_page_token":
		m.isPage = true
		if json.Unmarshal(value, &m.nextPageToken) != nil {
			return errors.New("invalid value at 'nextPageToken': expected a string")
		}
		return nil
	case name == "indexqStore" && !r.onlyPages:
		part, err := cloudsearch.Decode[storePart](value)
		m.store = &part
		return err
	}
	if len(m.others) > 0 {
		m.others = append(m.others, ',')
	}
	m.others, _ = jsontext.AppendQuote(m.others, name) // a name that is not UTF-8 is an unknown one in any case
	m.others = append(append(m.others, ':'), value...)
	return nil
}

// endPage takes a page to be of the data source of the last item. Pages may come in any order.
func (r *recordReader) endPage(nextPageToken string) {
	r.nextPageToken = nextPageToken
	r.lastPage[r.lastSource] = r.lastPage[r.lastSource] || nextPageToken == ""
}

func (r *recordReader) warnOfUnknown(warn func(string)) {
	if len(r.unknown) == 0 {
		return
	}
	warn("indexq does not know these fields or values: " + strings.Join(r.unknown, ", ") + ". " +
		"Unknown fields were left out. An unknown status became ACCEPTED, or NEW_ITEM for an item with no version. " +
		"Other unknown values were kept.")
}

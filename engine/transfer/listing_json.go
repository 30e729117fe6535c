package transfer

import (
	"bytes"
	"cmp"
	"errors"
	"io"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
)

func readJSONListing(input io.Reader, head []byte) Listing {
	if isExport(head) {
		return Listing{Format: "an export", Items: listedBy(func(emit func(Listed) error) error {
			for record, err := range (Import{AllowEmpty: true}).Records(input) {
				if err == nil {
					err = emit(Listed{ID: record.Item.ID, Record: &record})
				}
				if err != nil {
					return err
				}
			}
			return nil
		})}
	}
	return Listing{Format: "JSON", Items: listedBy(func(emit func(Listed) error) error {
		r := jsonListingReader{source: &meteredInput{Reader: input}, emit: emit}
		r.decoder = jsontext.NewDecoder(r.source)
		return r.all()
	})}
}

// isExport looks in the first object for an item's full name, or for the items of a page.
func isExport(head []byte) bool {
	decoder := jsontext.NewDecoder(bytes.NewReader(bytes.TrimLeft(head, "[ \t\n")))
	if _, err := decoder.ReadToken(); err != nil {
		return false
	}
	for decoder.PeekKind() == '"' {
		token, _ := decoder.ReadToken() // a broken token is no name that matters
		name := token.String()
		if name == "items" || name == "id" {
			return name == "items"
		}
		value, err := decoder.ReadValue()
		if err != nil || name == "name" {
			return bytes.HasPrefix(value, []byte(`"datasources/`))
		}
	}
	return false
}

type jsonListingReader struct {
	source  *meteredInput
	decoder *jsontext.Decoder
	emit    func(Listed) error
}

// line is where the decoder has come to.
func (r *jsonListingReader) line() int {
	return 1 + r.source.lineBreaks - bytes.Count(r.decoder.UnreadBuffer(), []byte("\n"))
}

// all reads objects, one after another or in an array. An array may also hold bare ids.
func (r *jsonListingReader) all() error {
	for {
		r.source.allowance = maxRecord
		token, err := r.decoder.ReadToken()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return r.describe(err)
		}
		switch token.Kind() {
		case '[', ']':
		case '{':
			err = r.object()
		case '"', '0':
			err = r.add(Listed{ID: token.String(), Line: r.line()})
		default:
			err = lineError(r.line(), `expected an object such as {"id": "a"}, and found %s`, token)
		}
		if err != nil {
			return err
		}
	}
}

func (r *jsonListingReader) describe(err error) error {
	unread := r.decoder.UnreadBuffer()
	blank := unread[:len(unread)-len(bytes.TrimLeft(unread, " \t\n"))]
	line := r.line() + bytes.Count(blank, []byte("\n"))
	if errors.Is(err, io.ErrUnexpectedEOF) {
		return lineError(line, "the file ends in the middle of a value")
	}
	if errors.Is(err, errOversized) {
		return lineError(line, "the object is over the limit of %d MiB", maxRecord>>20)
	}
	if malformed, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		return lineError(line, "it is not JSON: %v", malformed.Err)
	}
	return cmp.Or(r.source.err, err) // the decoder's words add nothing
}

func (r *jsonListingReader) object() error {
	item := Listed{Line: r.line()}
	var id *string
	for {
		token, err := r.decoder.ReadToken()
		if err != nil {
			return r.describe(err)
		}
		if token.Kind() == '}' {
			break
		}
		switch name := strings.ToLower(strings.TrimSpace(token.String())); name {
		case "id":
			err = r.member(name, &id)
		case "hash":
			err = r.member(name, &item.Hash)
		case "title":
			err = r.member(name, &item.Title)
		case "url":
			err = r.member(name, &item.URL)
		case "text":
			err = r.member(name, &item.Text)
		default:
			err = r.skipMember()
		}
		if err != nil {
			return err
		}
	}
	if id == nil {
		return lineError(item.Line, `the object has no id: each needs a member named "id"`)
	}
	item.ID = *id
	return r.add(item)
}

func (r *jsonListingReader) add(item Listed) error {
	if item.ID == "" {
		return lineError(item.Line, "the id is empty")
	}
	return r.emit(item)
}

// member reads a string, or a number as it is written. Null leaves the field unset.
func (r *jsonListingReader) member(name string, field **string) error {
	token, err := r.decoder.ReadToken()
	switch {
	case err != nil:
		return r.describe(err)
	case *field != nil:
		return lineError(r.line(), "the object has two members named %s: remove one", name)
	case token.Kind() == '"' || token.Kind() == '0':
		*field = new(token.String())
	case token.Kind() != 'n':
		return lineError(r.line(), "%s must be a string or a number", name)
	}
	return nil
}

func (r *jsonListingReader) skipMember() error {
	if err := r.decoder.SkipValue(); err != nil {
		return r.describe(err)
	}
	return nil
}

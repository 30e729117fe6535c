package diff

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/indexq/indexq/engine/cloudsearch"
	"github.com/indexq/indexq/engine/text"
	"github.com/indexq/indexq/engine/transfer"
)

func (f *ListingFile) readExport(input io.Reader) error {
	f.Format = "an export"
	for record, err := range (transfer.Import{AllowEmpty: true}).Records(input) {
		if err != nil {
			return err
		}
		entry := entryOfItem(record.Item, record.Document)
		entry.source = record.Item.Source
		if !record.Item.Exists() {
			entry.State = NeverIndexed
		}
		if err := f.add(entry); err != nil {
			return err
		}
	}
	return nil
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
	*ListingFile
	source  *text.Metered
	decoder *jsontext.Decoder
	idKey   string
}

// line is where the decoder has come to.
func (r *jsonListingReader) line() int {
	return 1 + r.source.LineBreaks - bytes.Count(r.decoder.UnreadBuffer(), []byte("\n"))
}

// readJSON reads objects, one after another or in an array. An array may also hold bare ids.
func (f *ListingFile) readJSON(input io.Reader) (err error) {
	f.Format = "JSON"
	source := &text.Metered{Reader: input}
	r := jsonListingReader{f, source, jsontext.NewDecoder(source), f.idColumn()}
	for err == nil {
		source.Allowance = maxObject
		token, tokenErr := r.decoder.ReadToken()
		entry := Entry{Line: r.line()}
		switch {
		case errors.Is(tokenErr, io.EOF):
			return nil
		case tokenErr != nil:
			return r.describe(tokenErr)
		case token.Kind() == '{':
			err = r.object(entry)
		case token.Kind() == '"' || token.Kind() == '0':
			entry.ID = token.String()
			err = r.addUnlessEmpty(entry)
		case token.Kind() != '[' && token.Kind() != ']':
			return lineError(entry.Line, `expected an object such as {"id": "a"}, and found %s`, token)
		}
	}
	return err
}

func (r *jsonListingReader) addUnlessEmpty(entry Entry) error {
	if entry.ID == "" {
		return lineError(entry.Line, "the id is empty")
	}
	return r.add(entry)
}

func (r *jsonListingReader) describe(err error) error {
	unread := r.decoder.UnreadBuffer()
	blank := unread[:len(unread)-len(bytes.TrimLeft(unread, " \t\n"))]
	line := r.line() + bytes.Count(blank, []byte("\n"))
	if errors.Is(err, io.ErrUnexpectedEOF) {
		return lineError(line, "the file ends in the middle of a value")
	}
	if errors.Is(err, text.ErrOversized) {
		return lineError(line, "the object is over the limit of %d MiB", maxObject>>20)
	}
	if malformed, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		return lineError(line, "it is not JSON: %v", malformed.Err)
	}
	return cmp.Or(r.source.Err, err) // the decoder's words add nothing
}

// singleFields holds the keys that give a field one value.
var singleFields = map[string]string{
	"hash": HashField, "title": TitleField, "url": URLField, "text": TextField, "container": containerField,
}

// object reads the members of an object whose opening brace has been read. Null is as if the member were left out.
func (r *jsonListingReader) object(entry Entry) error {
	entry.Fields = map[string]string{}
	given := map[string]bool{}
	for {
		token, err := r.decoder.ReadToken()
		if err != nil {
			return r.describe(err)
		}
		if token.Kind() == '}' {
			break
		}
		key := columnName(token.String())
		value, err := r.decoder.ReadValue()
		switch {
		case err != nil:
			return r.describe(err)
		case value.Kind() == 'n':
			continue
		case given[key] && !r.Unread[key]:
			return lineError(r.line(), "the object has two members named %s: remove one", text.Brief(key))
		}
		given[key] = true
		if err := r.member(&entry, key, value); err != nil {
			return lineError(r.line(), "%s %v", text.Brief(key), err)
		}
	}
	if !given[r.idKey] {
		return lineError(entry.Line, "the object has no id: each needs a member named %q, or one that --id-column names",
			r.idKey)
	}
	return r.addUnlessEmpty(entry)
}

func (r *jsonListingReader) member(entry *Entry, key string, value jsontext.Value) (err error) {
	const mostUnread = 100 // the keys may be data, and without number
	switch field, isSingle := singleFields[key]; {
	case key == r.idKey:
		entry.ID, err = scalar(value)
	case isSingle:
		entry.Fields[field], err = scalar(value)
	case key == "readers":
		entry.Fields[ReadersField], err = listedReaders(value)
	case key == "data":
		err = addListedData(entry.Fields, value)
	case len(r.Unread) < mostUnread:
		r.Unread[key] = true
	}
	return err
}

// scalar reads a string, or a number as it is written.
func scalar(value jsontext.Value) (s string, err error) {
	switch value.Kind() {
	case '"':
		err = json.Unmarshal(value, &s)
		return s, err
	case '0':
		return string(value), nil
	}
	return "", errors.New("must be a string or a number")
}

func listedReaders(value jsontext.Value) (string, error) {
	var words []string
	if json.Unmarshal(value, &words) != nil {
		return "", errors.New(`must be a list of strings, such as ["ann@example.com"]`)
	}
	for i, word := range words {
		principal, err := cloudsearch.ParsePrincipal(strings.TrimSpace(word))
		if err != nil {
			return "", fmt.Errorf("has a wrong entry: %w", err)
		}
		words[i] = principal.String()
	}
	return joinReaders(words), nil
}

func addListedData(fields map[string]string, value jsontext.Value) error {
	wrongShape := errors.New("must be an object whose members are values, or lists of values")
	var properties map[string]jsontext.Value
	if json.Unmarshal(value, &properties) != nil {
		return wrongShape
	}
	for name, property := range properties {
		values := []jsontext.Value{property}
		if property.Kind() == 'n' {
			continue
		}
		if property.Kind() == '[' && json.Unmarshal(property, &values) != nil {
			return wrongShape
		}
		var texts []string
		for _, v := range values {
			written, err := scalar(v)
			if v.Kind() == 't' || v.Kind() == 'f' {
				written = string(v)
			} else if err != nil {
				return wrongShape
			}
			texts = append(texts, written)
		}
		fields[dataPrefix+name] = strings.Join(texts, "\n")
	}
	return nil
}

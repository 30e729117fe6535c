package cloudsearch

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"
)

// This file reads proto3's JSON, which no library does for plain structs. encoding/json and its successor either
// ignore letter case or know no snake_case, and take no single value in place of a list. protojson takes only
// generated messages.

// Decode reads what a client sent, strictly: an unknown field, an unknown enum value or a value past its limit is an
// error that names the field. An empty body is an empty message.
//
// T is a struct with json tags, whose fields are strings, Enums, booleans, integers, floats, bytes, json.RawMessage,
// such structs, and pointers to or slices of these.
func Decode[T any](body []byte) (T, error) {
	var message T
	_, err := decodeInto(reflect.ValueOf(&message).Elem(), body, false)
	return message, err
}

// DecodeTolerant reads what Google sent, or what was stored. It applies no limits, skips unknown fields, and keeps an
// unknown enum value as it is. It lists what it did not know, each once: a field as its name, and a value as
// "field=VALUE". Malformed JSON and a value of the wrong type are still errors.
func DecodeTolerant[T any](body []byte) (message T, unknown []string, err error) {
	unknown, err = decodeInto(reflect.ValueOf(&message).Elem(), body, true)
	return message, unknown, err
}

// DecodeQuery reads a URL's parameters. It ignores those that T lacks, such as Google's standard ones.
func DecodeQuery[T any](query url.Values) (T, error) {
	fields := fieldsOf(reflect.TypeFor[T]())
	known := map[string]string{}
	for name := range query {
		if fields[name] != nil && query.Get(name) != "" {
			known[name] = query.Get(name)
		}
	}
	return Decode[T](Marshal(known))
}

type decoder struct {
	json     jsontext.Decoder
	input    bytes.Buffer
	tolerant bool
	field    *field // the one that was entered last
	unknown  []string
}

// maxUnknown bounds the list that DecodeTolerant returns.
const maxUnknown = 20

var decoders = sync.Pool{New: func() any { return new(decoder) }}

// syntaxOptions let a repeated name replace the first, and leave UTF-8 to decodeInto, which checks it in one pass.
var syntaxOptions = []jsontext.Options{jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true)}

func decodeInto(message reflect.Value, body []byte, tolerant bool) (unknown []string, err error) {
	if len(bytes.TrimSpace(body)) == 0 {
		return nil, nil
	}
	if !utf8.Valid(body) {
		return nil, errors.New("the body is not UTF-8")
	}
	d := decoders.Get().(*decoder)
	defer decoders.Put(d)
	d.input = *bytes.NewBuffer(body)
	d.json.Reset(&d.input, syntaxOptions...)
	d.tolerant = tolerant
	d.unknown = nil

	err = d.value(message, limits{})
	if malformed, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		return nil, fmt.Errorf("the body is not JSON: %w, at byte %d", malformed.Err, malformed.ByteOffset)
	}
	if err == nil && len(bytes.TrimSpace(body[d.json.InputOffset():])) > 0 {
		err = errors.New("the body goes on after its JSON value")
	}
	return d.unknown, err
}

// value reads the next value into target. A null leaves target as it is.
func (d *decoder) value(target reflect.Value, limit limits) error {
	next, kind := d.json.PeekKind(), target.Kind()
	switch {
	case next == 'n':
		return d.json.SkipValue()
	case kind == reflect.Pointer:
		target.Set(reflect.New(target.Type().Elem()))
		return d.value(target.Elem(), limit)
	case kind == reflect.Slice && target.Type().Elem().Kind() != reflect.Uint8:
		return d.list(target, limit)
	case kind == reflect.Struct && next == '{':
		return d.message(target)
	}
	raw, err := d.json.ReadValue()
	switch isRaw := target.Type() == reflect.TypeFor[json.RawMessage](); {
	case err != nil:
		return err
	case isRaw && next == '{':
		raw = raw.Clone()
		err = raw.Compact(syntaxOptions...)
		target.SetBytes(raw)
		return err
	case isRaw || kind == reflect.Struct:
		return invalidValue("expected an object")
	}
	return d.scalar(target, raw, limit.max)
}

func (d *decoder) message(target reflect.Value) error {
	fields := fieldsOf(target.Type())
	_, err := d.json.ReadToken()
	for err == nil && d.json.PeekKind() != '}' {
		err = d.member(target, fields)
	}
	if err == nil {
		_, err = d.json.ReadToken()
	}
	return err
}

func (d *decoder) member(message reflect.Value, fields map[string]*field) error {
	quoted, err := d.json.ReadValue()
	if err != nil {
		return err
	}
	name := unquote(quoted)
	f := fields[string(name)]
	switch {
	case f == nil && !d.tolerant:
		return inField("."+string(name), &fieldError{isUnknown: true})
	case f == nil:
		d.noteUnknown(string(name))
		return d.json.SkipValue()
	}
	limit := f.limits
	if d.tolerant {
		limit = limits{}
	}
	d.field = f
	if err := d.value(message.FieldByIndex(f.index), limit); err != nil {
		return inField("."+f.name, err)
	}
	return nil
}

func (d *decoder) noteUnknown(what string) {
	if len(d.unknown) < maxUnknown && !slices.Contains(d.unknown, what) {
		d.unknown = append(d.unknown, what)
	}
}

// list takes a single value as a list of one, as Google's parser does.
func (d *decoder) list(target reflect.Value, limit limits) error {
	target.SetZero()
	if d.json.PeekKind() != '[' {
		return d.appendElement(target, limit)
	}
	if _, err := d.json.ReadToken(); err != nil {
		return err
	}
	for i := 0; d.json.PeekKind() != ']'; i++ {
		if d.json.PeekKind() != 'n' && limit.max > 0 && target.Len() == limit.max {
			return invalidValue("it has too many elements; the limit is %d", limit.max)
		}
		if err := d.appendElement(target, limit); err != nil {
			return inField("["+strconv.Itoa(i)+"]", err)
		}
	}
	_, err := d.json.ReadToken()
	return err
}

// appendElement skips a null.
func (d *decoder) appendElement(list reflect.Value, limit limits) error {
	if d.json.PeekKind() == 'n' {
		return d.json.SkipValue()
	}
	last := list.Len()
	list.Grow(1)
	list.SetLen(last + 1)
	return d.value(list.Index(last), limits{max: limit.each})
}

// unquote returns a JSON string without its quotes and escapes, and any other value as it is written.
func unquote(raw jsontext.Value) []byte {
	if raw[0] != '"' {
		return raw
	}
	if bytes.IndexByte(raw, '\\') < 0 {
		return raw[1 : len(raw)-1]
	}
	// The syntax has been checked. The only error left is half a surrogate pair, which becomes U+FFFD.
	text, _ := jsontext.AppendUnquote(nil, raw)
	return text
}

// field is what the tags of a message's field say.
type field struct {
	name   string
	index  []int
	limits limits
	names  []string // if it holds enums
}

// limits holds the tags `max` and `each`. Zero means no limit.
type limits struct{ max, each int }

var (
	knownFields sync.Map // what fieldsOf has returned, by type
	capital     = regexp.MustCompile(`[A-Z]`)
)

// fieldsOf returns the fields of a message by their names, in camelCase and in snake_case.
func fieldsOf(message reflect.Type) map[string]*field {
	if known, ok := knownFields.Load(message); ok {
		return known.(map[string]*field)
	}
	fields := map[string]*field{}
	for _, declared := range reflect.VisibleFields(message) {
		if name, _, _ := strings.Cut(declared.Tag.Get("json"), ","); name != "" && name != "-" {
			f := &field{name: name, index: declared.Index}
			f.limits.max, _ = strconv.Atoi(declared.Tag.Get("max"))
			f.limits.each, _ = strconv.Atoi(declared.Tag.Get("each"))
			element := declared.Type
			if element.Kind() == reflect.Slice || element.Kind() == reflect.Pointer {
				element = element.Elem()
			}
			if enum, isEnum := reflect.Zero(element).Interface().(Enum); isEnum {
				f.names = enum.Names()
			}
			fields[name], fields[strings.ToLower(capital.ReplaceAllString(name, "_$0"))] = f, f
		}
	}
	knownFields.Store(message, fields)
	return fields
}

// fieldError gains its path on the way out. Building paths on the way in would cost the square of a body's depth.
type fieldError struct {
	path      string
	problem   string
	isUnknown bool
}

func invalidValue(format string, args ...any) error {
	return &fieldError{problem: fmt.Sprintf(format, args...)}
}

func (e *fieldError) Error() string {
	path := strings.TrimPrefix(e.path, ".")
	if e.isUnknown {
		return fmt.Sprintf("unknown field %q", path)
	}
	return fmt.Sprintf("invalid value at '%s': %s", path, e.problem)
}

// inField puts step at the front of a fieldError's path.
func inField(step string, err error) error {
	if e, ok := errors.AsType[*fieldError](err); ok {
		e.path = fmt.Sprintf("%.200s", step+e.path)
	}
	return err
}

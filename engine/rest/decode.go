package rest

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"net/url"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"
)

// This file reads proto3's JSON into the structs of messages.go. encoding/json
// cannot: it ignores letter case, and knows neither snake_case nor quoted numbers.

// timestamp is RFC 3339 text, kept as it was sent.
type timestamp string

// longInteger is an int64, which proto3 writes as a string.
type longInteger int64

func (n longInteger) MarshalText() ([]byte, error) { return strconv.AppendInt(nil, int64(n), 10), nil }

var decoders = sync.Pool{New: func() any { return new(jsontext.Decoder) }}

// lenient lets a repeated field replace the first. Callers check the UTF-8 themselves.
var lenient = []jsontext.Options{jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true)}

// decodeBody reads an empty body as an empty message.
func decodeBody[T any](body []byte) (message T, err error) {
	if len(bytes.TrimSpace(body)) == 0 {
		return message, nil
	}
	if !utf8.Valid(body) {
		return message, errors.New("the body is not UTF-8")
	}
	d := decoders.Get().(*jsontext.Decoder)
	defer decoders.Put(d)
	d.Reset(bytes.NewBuffer(body), lenient...)
	err = fill(d, reflect.ValueOf(&message).Elem(), &fieldRules{})
	if malformed, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		return message, fmt.Errorf("the body is not JSON: %w, at byte %d", malformed.Err, malformed.ByteOffset)
	}
	if err == nil && len(bytes.TrimSpace(body[d.InputOffset():])) > 0 {
		err = errors.New("the body goes on after its JSON value")
	}
	return message, err
}

// decodeQuery ignores the parameters that T lacks, such as the standard ones.
func decodeQuery[T any](query url.Values) (T, error) {
	known, fields := map[string]string{}, fieldsOf(reflect.TypeFor[T]())
	for name := range query {
		if fields[name] != nil && query.Get(name) != "" {
			known[name] = query.Get(name)
		}
	}
	return decodeBody[T](marshal(known))
}

type fieldRules struct {
	index []int
	enum  []string
	max   int
	each  int // the max of a list's elements
}

var fieldCache sync.Map // reflect.Type → map[string]*fieldRules

// fieldsOf knows each field by its camelCase and its snake_case name.
func fieldsOf(t reflect.Type) map[string]*fieldRules {
	if cached, ok := fieldCache.Load(t); ok {
		return cached.(map[string]*fieldRules)
	}
	fields := map[string]*fieldRules{}
	for _, f := range reflect.VisibleFields(t) {
		if name, _, _ := strings.Cut(f.Tag.Get("json"), ","); name != "" {
			rules := &fieldRules{index: f.Index, enum: strings.Fields(f.Tag.Get("enum"))}
			rules.max, _ = strconv.Atoi(f.Tag.Get("max"))
			rules.each, _ = strconv.Atoi(f.Tag.Get("each"))
			fields[name], fields[snakeCase(name)] = rules, rules
		}
	}
	fieldCache.Store(t, fields)
	return fields
}

func snakeCase(name string) string {
	var snake []rune
	for _, r := range name {
		if unicode.IsUpper(r) {
			snake = append(snake, '_')
		}
		snake = append(snake, unicode.ToLower(r))
	}
	return string(snake)
}

// fieldError gains its path on the way out. Building paths on the way in would
// cost the square of a body's depth.
type fieldError struct{ path, problem string }

const unknownField = "unknown field"

func (e *fieldError) Error() string {
	path := strings.TrimPrefix(e.path, ".")
	if e.problem == unknownField {
		return fmt.Sprintf("%s %q", unknownField, path)
	}
	return fmt.Sprintf("invalid value at '%s': %s", path, e.problem)
}

func below(step string, err error) error {
	if e, ok := errors.AsType[*fieldError](err); ok {
		e.path = fmt.Sprintf("%.200s", step+e.path)
	}
	return err
}

// fill reads the next value into target. A null leaves it as it is.
func fill(d *jsontext.Decoder, target reflect.Value, rules *fieldRules) error {
	t, next := target.Type(), d.PeekKind()
	switch {
	case next == 'n':
		return d.SkipValue()
	case t.Kind() == reflect.Pointer:
		target.Set(reflect.New(t.Elem()))
		return fill(d, target.Elem(), rules)
	case t == reflect.TypeFor[json.RawMessage]() && next == '{':
		raw, err := d.ReadValue()
		if raw = raw.Clone(); err == nil {
			err = raw.Compact(lenient...)
		}
		target.SetBytes(raw)
		return err
	}
	token, err := d.ReadToken()
	isList := t.Kind() == reflect.Slice && t != reflect.TypeFor[[]byte]()
	switch {
	case err != nil:
		return err
	case t.Kind() == reflect.Struct && next == '{':
		return eachMember(d, func(name string) error { return fillField(d, target, name) })
	case t.Kind() == reflect.Struct || t == reflect.TypeFor[json.RawMessage]():
		return &fieldError{problem: "expected an object"}
	case isList && next == '[':
		return fillList(d, target, rules)
	case isList:
		return &fieldError{problem: "expected a list"}
	}
	if problem := fillScalar(target, token, rules); problem != "" {
		return &fieldError{problem: problem}
	}
	return nil
}

// eachMember goes through an object that has been opened. read must read the member's value.
func eachMember(d *jsontext.Decoder, read func(name string) error) error {
	for {
		token, err := d.ReadToken()
		if err != nil || token.Kind() == '}' {
			return err
		}
		if err := read(token.String()); err != nil {
			return err
		}
	}
}

// eachElement does the same for a list.
func eachElement(d *jsontext.Decoder, read func(index int) error) error {
	for i := 0; d.PeekKind() != ']'; i++ {
		if err := read(i); err != nil {
			return err
		}
	}
	_, err := d.ReadToken()
	return err
}

func fillField(d *jsontext.Decoder, message reflect.Value, name string) error {
	rules := fieldsOf(message.Type())[name]
	if rules == nil {
		return below("."+name, &fieldError{problem: unknownField})
	}
	if err := fill(d, message.FieldByIndex(rules.index), rules); err != nil {
		return below("."+name, err)
	}
	return nil
}

func fillList(d *jsontext.Decoder, target reflect.Value, rules *fieldRules) error {
	each := &fieldRules{enum: rules.enum, max: rules.each}
	target.SetZero()
	return eachElement(d, func(i int) error {
		switch {
		case d.PeekKind() == 'n':
			return d.SkipValue()
		case i >= rules.max && rules.max > 0:
			return &fieldError{problem: fmt.Sprintf("it has too many elements; the limit is %d", rules.max)}
		}
		target.Set(reflect.Append(target, reflect.Zero(target.Type().Elem())))
		if err := fill(d, target.Index(target.Len()-1), each); err != nil {
			return below(fmt.Sprintf("[%d]", i), err)
		}
		return nil
	})
}

// fillScalar returns what is wrong with value, or "".
func fillScalar(target reflect.Value, value jsontext.Token, rules *fieldRules) string {
	s, isText := value.String(), value.Kind() == '"'
	switch kind := target.Kind(); {
	case kind == reflect.Bool:
		if target.SetBool(strings.EqualFold(s, "true")); !target.Bool() && !strings.EqualFold(s, "false") {
			return "expected true or false"
		}
	case kind == reflect.Float64:
		f, err := strconv.ParseFloat(s, 64)
		if target.SetFloat(f); err != nil || math.IsNaN(f) || math.IsInf(f, 0) {
			return "expected a number"
		}
	case target.CanInt():
		n, err := strconv.ParseInt(plainNumber(s), 10, target.Type().Bits())
		if target.SetInt(n); err != nil {
			return fmt.Sprintf("expected a whole number of %d bits", target.Type().Bits())
		}
	case !isText:
		return "expected a string"
	case kind == reflect.Slice:
		return fillBytes(target, s, rules)
	case len(rules.enum) > 0 && s != "" && !slices.Contains(rules.enum, s):
		return fmt.Sprintf("%.100q is not one of %s", s, strings.Join(rules.enum, ", "))
	case rules.max > 0 && utf8.RuneCountInString(s) > rules.max:
		return fmt.Sprintf("it has %d characters; the limit is %d", utf8.RuneCountInString(s), rules.max)
	default:
		if target.SetString(s); target.Type() == reflect.TypeFor[timestamp]() && s != "" {
			if _, err := time.Parse(time.RFC3339, s); err != nil {
				return "expected a time such as 2026-01-05T09:00:00Z"
			}
		}
	}
	return ""
}

// plainNumber writes out 1e2 and 100.0, which proto3 takes as integers.
func plainNumber(s string) string {
	const exact = 1 << 53
	if f, err := strconv.ParseFloat(s, 64); err == nil && math.Abs(f) < exact && strings.ContainsAny(s, ".eE") {
		return strconv.FormatFloat(f, 'f', -1, 64)
	}
	return s
}

// A + that a client left unescaped in a query arrives as a space; that stays an error.
var standardAlphabet = strings.NewReplacer("-", "+", "_", "/")

func fillBytes(target reflect.Value, s string, rules *fieldRules) string {
	encoding := base64.RawStdEncoding
	if strings.Contains(s, "=") {
		encoding = base64.StdEncoding
	}
	decoded, err := encoding.DecodeString(standardAlphabet.Replace(s))
	if err != nil {
		return "it is not base64"
	}
	if rules.max > 0 && len(decoded) > rules.max {
		return fmt.Sprintf("it has %d bytes; the limit is %d", len(decoded), rules.max)
	}
	target.SetBytes(decoded)
	return ""
}

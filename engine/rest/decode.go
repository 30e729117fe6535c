package rest

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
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
)

// This file reads proto3's JSON into the structs of messages.go. encoding/json
// cannot: it ignores letter case, and knows neither snake_case nor quoted numbers.

// timestamp is RFC 3339 text, kept as it was sent.
type timestamp string

// longInteger is an int64, which proto3 writes as a string.
type longInteger int64

func (n longInteger) MarshalText() ([]byte, error) { return strconv.AppendInt(nil, int64(n), 10), nil }

// decodeBody reads an empty body as an empty message.
func decodeBody[T any](body []byte) (message T, err error) {
	if len(bytes.TrimSpace(body)) == 0 {
		return message, nil
	}
	var tree any
	decoder := json.NewDecoder(bytes.NewReader(body))
	decoder.UseNumber()
	if err := decoder.Decode(&tree); err != nil {
		return message, fmt.Errorf("the body is not JSON: %w", err)
	}
	if _, err := decoder.Token(); !errors.Is(err, io.EOF) {
		return message, errors.New("the body goes on after its JSON value")
	}
	if !utf8.Valid(body) {
		return message, errors.New("the body is not UTF-8")
	}
	return decodeTree[T](tree)
}

// decodeQuery ignores the parameters that T lacks, such as the standard ones.
func decodeQuery[T any](query url.Values) (T, error) {
	tree, fields := map[string]any{}, fieldsOf(reflect.TypeFor[T]())
	for name := range query {
		if fields[name] != nil && query.Get(name) != "" {
			tree[name] = query.Get(name)
		}
	}
	return decodeTree[T](tree)
}

func decodeTree[T any](tree any) (message T, err error) {
	if bad := fill(reflect.ValueOf(&message).Elem(), tree, &fieldRules{}); bad != nil {
		return message, bad
	}
	return message, nil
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

func (e *fieldError) below(step string) *fieldError {
	e.path = fmt.Sprintf("%.200s", step+e.path)
	return e
}

func fill(target reflect.Value, value any, rules *fieldRules) *fieldError {
	t := target.Type()
	switch {
	case value == nil:
		return nil
	case t == reflect.TypeFor[json.RawMessage]():
		raw, err := json.Marshal(value)
		if target.SetBytes(raw); err != nil || raw[0] != '{' {
			return &fieldError{problem: "expected an object"}
		}
		return nil
	case t.Kind() == reflect.Pointer:
		target.Set(reflect.New(t.Elem()))
		return fill(target.Elem(), value, rules)
	case t.Kind() == reflect.Struct:
		return fillStruct(target, value)
	case t.Kind() == reflect.Slice && t != reflect.TypeFor[[]byte]():
		return fillList(target, value, rules)
	}
	if problem := fillScalar(target, value, rules); problem != "" {
		return &fieldError{problem: problem}
	}
	return nil
}

func fillStruct(target reflect.Value, value any) *fieldError {
	object, ok := value.(map[string]any)
	if !ok {
		return &fieldError{problem: "expected an object"}
	}
	fields := fieldsOf(target.Type())
	for _, name := range slices.Sorted(maps.Keys(object)) {
		rules := fields[name]
		if rules == nil {
			return (&fieldError{problem: unknownField}).below("." + name)
		}
		if bad := fill(target.FieldByIndex(rules.index), object[name], rules); bad != nil {
			return bad.below("." + name)
		}
	}
	return nil
}

func fillList(target reflect.Value, value any, rules *fieldRules) *fieldError {
	list, ok := value.([]any)
	if !ok {
		return &fieldError{problem: "expected a list"}
	}
	if rules.max > 0 && len(list) > rules.max {
		return &fieldError{problem: fmt.Sprintf("it has %d elements; the limit is %d", len(list), rules.max)}
	}
	target.Set(reflect.MakeSlice(target.Type(), len(list), len(list)))
	each, filled := &fieldRules{enum: rules.enum, max: rules.each}, 0
	for i, element := range list {
		if bad := fill(target.Index(filled), element, each); bad != nil {
			return bad.below(fmt.Sprintf("[%d]", i))
		}
		if element != nil {
			filled++
		}
	}
	target.SetLen(filled)
	return nil
}

// fillScalar returns what is wrong with value, or "".
func fillScalar(target reflect.Value, value any, rules *fieldRules) string {
	s, isText := value.(string)
	if number, ok := value.(json.Number); ok {
		s = number.String()
	}
	switch kind := target.Kind(); {
	case kind == reflect.Bool:
		truth, ok := value.(bool)
		if target.SetBool(truth || strings.EqualFold(s, "true")); !ok && !target.Bool() && !strings.EqualFold(s, "false") {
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

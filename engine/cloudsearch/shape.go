package cloudsearch

import (
	"encoding/json"
	"reflect"
	"strconv"
	"strings"
	"sync"
	"unicode"
)

// shape is what the decoder needs to know about a Go type. It is worked out once for each type, so that decoding
// reads no struct tags.
type shape struct {
	kind    shapeKind
	element *shape                 // of a pointer or a list
	fields  map[string]*fieldShape // of a message, by camelCase and by snake_case name
	names   []string               // of an enum
}

type shapeKind uint8

const (
	messageShape shapeKind = iota
	pointerShape
	listShape
	rawObjectShape
	stringShape
	enumShape
	timestampShape
	bytesShape
	boolShape
	integerShape
	doubleShape
)

type fieldShape struct {
	*shape
	name   string
	index  []int
	limits limits
}

// limits holds a field's tags `max` and `each`. Zero means no limit.
type limits struct{ max, each int }

var shapeCache sync.Map // reflect.Type → *shape

func shapeOf(t reflect.Type) *shape {
	if cached, ok := shapeCache.Load(t); ok {
		return cached.(*shape)
	}
	built := buildShape(t, map[reflect.Type]*shape{})
	shapeCache.Store(t, built)
	return built
}

// buildShape notes each type in started before it descends, because messages may contain themselves.
func buildShape(t reflect.Type, started map[reflect.Type]*shape) *shape {
	if s, ok := started[t]; ok {
		return s
	}
	s := &shape{kind: kindOf(t)}
	started[t] = s
	switch s.kind {
	case pointerShape, listShape:
		s.element = buildShape(t.Elem(), started)
	case enumShape:
		s.names = reflect.Zero(t).Interface().(Enum).Names()
	case messageShape:
		s.fields = map[string]*fieldShape{}
		for _, f := range reflect.VisibleFields(t) {
			name, _, _ := strings.Cut(f.Tag.Get("json"), ",")
			if name == "" || name == "-" {
				continue
			}
			field := &fieldShape{shape: buildShape(f.Type, started), name: name, index: f.Index}
			field.limits.max, _ = strconv.Atoi(f.Tag.Get("max"))
			field.limits.each, _ = strconv.Atoi(f.Tag.Get("each"))
			s.fields[name] = field
			s.fields[snakeCase(name)] = field
		}
	}
	return s
}

func kindOf(t reflect.Type) shapeKind {
	switch t {
	case reflect.TypeFor[json.RawMessage]():
		return rawObjectShape
	case reflect.TypeFor[[]byte]():
		return bytesShape
	case reflect.TypeFor[Timestamp]():
		return timestampShape
	}
	switch t.Kind() {
	case reflect.Struct:
		return messageShape
	case reflect.Pointer:
		return pointerShape
	case reflect.Slice:
		return listShape
	case reflect.Bool:
		return boolShape
	case reflect.Int, reflect.Int32, reflect.Int64:
		return integerShape
	case reflect.Float64:
		return doubleShape
	case reflect.String:
		if t.Implements(reflect.TypeFor[Enum]()) {
			return enumShape
		}
		return stringShape
	}
	panic("cloudsearch: a message cannot hold a " + t.String())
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

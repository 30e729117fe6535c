package cloudsearch

import (
	"encoding/json"
	"maps"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"
)

// discovery maps a message and a field to the field's type, followed by its enum values.
type discovery map[string]map[string][]string

// unsent are the fields of answers that indexq never fills.
var unsent = []string{
	"Operation.error", "Operation.metadata", "Metadata.displayOptions", "Metadata.owner", "Metadata.thumbnailUrl",
	"SearchResult.clusteredResults", "SearchResult.debugInfo", "SearchResponse.debugInfo", "SearchResponse.errorInfo",
	"SearchResponse.facetResults", "SearchResponse.queryInterpretation", "SearchResponse.resultCountEstimate",
	"SearchResponse.resultCounts", "SearchResponse.spellResults", "SearchResponse.structuredResults",
}

var scalarTypes = map[reflect.Type]string{
	reflect.TypeFor[string]():            "string",
	reflect.TypeFor[bool]():              "boolean",
	reflect.TypeFor[[]byte]():            "byte",
	reflect.TypeFor[int32]():             "int32",
	reflect.TypeFor[Int64]():             "int64",
	reflect.TypeFor[Double]():            "double",
	reflect.TypeFor[Timestamp]():         "google-datetime",
	reflect.TypeFor[Duration]():          "google-duration",
	reflect.TypeFor[OperationResponse](): "object",
}

func readDiscovery(t *testing.T) discovery {
	content, err := os.ReadFile("testdata/discovery.txt")
	if err != nil {
		t.Fatal(err)
	}
	d := discovery{}
	for line := range strings.Lines(string(content)) {
		words := strings.Fields(line)
		message, field, _ := strings.Cut(words[0], ".")
		if d[message] == nil {
			d[message] = map[string][]string{}
		}
		if !slices.Contains(unsent, words[0]) {
			d[message][field] = words[1:]
		}
	}
	return d
}

type comparison struct {
	message string
	ours    reflect.Type
}

// compare checks a struct against one of Google's messages, both ways and at every depth.
func (d discovery) compare(t *testing.T, c comparison, done map[comparison]bool) {
	if done[c] {
		return
	}
	done[c] = true
	missing := maps.Clone(d[c.message])
	for _, f := range reflect.VisibleFields(c.ours) {
		if f.Anonymous {
			continue
		}
		name, _, _ := strings.Cut(f.Tag.Get("json"), ",")
		want := d[c.message][name]
		delete(missing, name)
		if want == nil {
			t.Errorf("Google's %s has no field %q", c.message, name)
			continue
		}
		if got := d.describe(t, f.Type, strings.TrimPrefix(want[0], "[]"), done); !slices.Equal(got, want) {
			t.Errorf("%s.%s: got %v, want %v", c.message, name, got, want)
		}
	}
	for name := range missing {
		t.Errorf("%s lacks %s.%s", c.ours, c.message, name)
	}
}

// describe writes a field's type as discovery.txt does. It compares a struct with the message that Google names.
func (d discovery) describe(t *testing.T, ours reflect.Type, googles string, done map[comparison]bool) []string {
	if scalar, ok := scalarTypes[ours]; ok {
		return []string{scalar}
	}
	if ours == reflect.TypeFor[json.RawMessage]() && d[googles] != nil {
		return []string{googles}
	}
	switch ours.Kind() {
	case reflect.Pointer:
		return d.describe(t, ours.Elem(), googles, done)
	case reflect.Slice:
		element := d.describe(t, ours.Elem(), googles, done)
		element[0] = "[]" + element[0]
		return element
	case reflect.Struct:
		d.compare(t, comparison{googles, ours}, done)
		return []string{googles}
	}
	return append([]string{"string"}, reflect.Zero(ours).Interface().(Enum).Names()...)
}

func TestMessagesMatchTheDiscoveryDocument(t *testing.T) {
	d := readDiscovery(t)
	for message, ours := range map[string]reflect.Type{
		"PushItemRequest":                 reflect.TypeFor[PushItemRequest](),
		"IndexItemRequest":                reflect.TypeFor[IndexItemRequest](),
		"PollItemsRequest":                reflect.TypeFor[PollItemsRequest](),
		"UnreserveItemsRequest":           reflect.TypeFor[QueueRequest](),
		"DeleteQueueItemsRequest":         reflect.TypeFor[QueueRequest](),
		"StartUploadItemRequest":          reflect.TypeFor[Envelope](),
		"UpdateSchemaRequest":             reflect.TypeFor[UpdateSchemaRequest](),
		"ListItemsResponse":               reflect.TypeFor[ListItemsResponse](),
		"Schema":                          reflect.TypeFor[Schema](),
		"SearchRequest":                   reflect.TypeFor[SearchRequest](),
		"SearchResponse":                  reflect.TypeFor[SearchResponse](),
		"CheckAccessResponse":             reflect.TypeFor[CheckAccessResponse](),
		"SearchItemsByViewUrlRequest":     reflect.TypeFor[SearchByViewURLRequest](),
		"SearchItemsByViewUrlResponse":    reflect.TypeFor[ListItemsResponse](),
		"ListUnmappedIdentitiesResponse":  reflect.TypeFor[UnmappedIdentitiesResponse](),
		"Operation":                       reflect.TypeFor[Operation](),
		"GetDataSourceIndexStatsResponse": reflect.TypeFor[IndexStatsResponse](),
		"GetCustomerIndexStatsResponse":   reflect.TypeFor[IndexStatsResponse](),
	} {
		t.Run(message, func(t *testing.T) { d.compare(t, comparison{message, ours}, map[comparison]bool{}) })
	}
	t.Run("a poll's answer is a listing's without the token", func(t *testing.T) {
		want := map[string][]string{"items": d["ListItemsResponse"]["items"]}
		if got := d["PollItemsResponse"]; !reflect.DeepEqual(got, want) {
			t.Errorf("got %v, want %v", got, want)
		}
	})
}

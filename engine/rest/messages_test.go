package rest

import (
	"encoding/json"
	"maps"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"
)

// discovery maps a schema and a field to the field's type and enum values.
type discovery map[string]map[string][]string

// unsent are the fields of answers that indexq never fills.
var unsent = []string{
	"GetDataSourceIndexStatsResponse.averageIndexedItemCount", "ItemCountByStatus.indexedItemsCount",
	"Operation.error", "Operation.metadata", "Operation.response",
}

var scalarTypes = map[reflect.Type]string{
	reflect.TypeFor[string](): "string", reflect.TypeFor[bool](): "boolean", reflect.TypeFor[[]byte](): "byte",
	reflect.TypeFor[int32](): "int32", reflect.TypeFor[longInteger](): "int64", reflect.TypeFor[float64](): "double",
	reflect.TypeFor[timestamp](): "google-datetime", reflect.TypeFor[json.RawMessage](): "Schema",
}

func readDiscovery(t *testing.T) discovery {
	content, err := os.ReadFile("testdata/discovery.txt")
	must(t, err)
	d := discovery{}
	for line := range strings.Lines(string(content)) {
		words := strings.Fields(line)
		schema, field, _ := strings.Cut(words[0], ".")
		if d[schema] == nil {
			d[schema] = map[string][]string{}
		}
		if !slices.Contains(unsent, words[0]) {
			d[schema][field] = words[1:]
		}
	}
	return d
}

// compare checks a struct against a schema, both ways and at every depth.
func (d discovery) compare(t *testing.T, schema string, ours reflect.Type, seen map[[2]any]bool) {
	if seen[[2]any{schema, ours}] {
		return
	}
	seen[[2]any{schema, ours}] = true
	missing := maps.Clone(d[schema])
	for _, f := range reflect.VisibleFields(ours) {
		if f.Anonymous {
			continue
		}
		name, _, _ := strings.Cut(f.Tag.Get("json"), ",")
		want := d[schema][name]
		if delete(missing, name); want == nil {
			t.Errorf("Google's %s has no field %q", schema, name)
			continue
		}
		list, of := "", f.Type
		if of.Kind() == reflect.Pointer {
			of = of.Elem()
		} else if of.Kind() == reflect.Slice && scalarTypes[of] == "" {
			list, of = "[]", of.Elem()
		}
		kind := scalarTypes[of]
		if inner := strings.TrimPrefix(want[0], "[]"); of.Kind() == reflect.Struct && d[inner] != nil {
			d.compare(t, inner, of, seen)
			kind = inner
		}
		equal(t, schema+"."+name, append([]string{list + kind}, slices.Sorted(strings.FieldsSeq(f.Tag.Get("enum")))...), want)
	}
	for name := range missing {
		t.Errorf("%s lacks %s.%s", ours, schema, name)
	}
}

func TestMessagesMatchTheDiscoveryDocument(t *testing.T) {
	d, seen := readDiscovery(t), map[[2]any]bool{}
	for schema, message := range map[string]any{
		"PushItemRequest": pushItemRequest{}, "IndexItemRequest": indexItemRequest{}, "PollItemsRequest": pollItemsRequest{},
		"UnreserveItemsRequest": queueRequest{}, "DeleteQueueItemsRequest": queueRequest{}, "StartUploadItemRequest": envelope{},
		"UpdateSchemaRequest": updateSchemaRequest{}, "ListItemsResponse": listItemsResponse{}, "Operation": operation{},
		"GetDataSourceIndexStatsResponse": indexStatsResponse{},
	} {
		d.compare(t, schema, reflect.TypeOf(message), seen)
	}
	equal(t, "a poll's answer, which is a listing's less the token", d["PollItemsResponse"], map[string][]string{"items": d["ListItemsResponse"]["items"]})
	mode, _ := reflect.TypeFor[deleteQuery]().FieldByName("Mode")
	equal(t, "the modes of a delete", slices.Sorted(strings.FieldsSeq(mode.Tag.Get("enum"))), d["IndexItemRequest"]["mode"][1:])
	equal(t, "push types", append(slices.Sorted(maps.Keys(pushTypes)), "UNSPECIFIED"), d["PushItem"]["type"][1:])
}

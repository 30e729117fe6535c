package cloudsearch

import (
	"fmt"
	"net/url"
	"slices"
	"strings"
	"testing"
)

// withProperty returns an item that has one property with these fields.
func withProperty(fields string) string {
	return `{"structuredData":{"object":{"properties":[{` + fields + `}]}}}`
}

func errorOf[T any](body string) error {
	_, err := Decode[T]([]byte(body))
	return err
}

func wantError(t *testing.T, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("got the error %v, want one with %q", err, want)
	}
}

func TestProto3Spellings(t *testing.T) {
	createdAt := func(time string) string { return `{"metadata":{"createTime":"` + time + `"}}` }
	for _, c := range []struct{ name, sent, want string }{
		{"no body", ``, `{}`},
		{"null", `null`, `{}`},
		{"null and empty fields", `{"queue":null,"acl":null,"itemType":""}`, `{}`},
		{
			"snake case",
			`{"item_type":"CONTENT_ITEM","metadata":{"source_repository_url":"u"}}`,
			`{"itemType":"CONTENT_ITEM","metadata":{"sourceRepositoryUrl":"u"}}`,
		},
		{"escapes", `{"\u0071ueue":"a\nb"}`, `{"queue":"a\nb"}`},
		{"null in a list", `{"metadata":{"keywords":[null,"k"]}}`, `{"metadata":{"keywords":["k"]}}`},
		{"one string for a list", `{"metadata":{"keywords":"k"}}`, `{"metadata":{"keywords":["k"]}}`},
		{
			"one object for a list",
			`{"acl":{"readers":{"userResourceName":"u"}}}`,
			`{"acl":{"readers":[{"userResourceName":"u"}]}}`,
		},
		{"enum by number", `{"itemType":2}`, `{"itemType":"CONTAINER_ITEM"}`},
		{"enum that is not set", `{"itemType":"UNSPECIFIED","acl":{"aclInheritanceType":0}}`, `{"acl":{}}`},
		{"base64", `{"payload":"+/8="}`, `{"payload":"+/8="}`},
		{"base64 without padding", `{"payload":"+/8"}`, `{"payload":"+/8="}`},
		{"base64 for URLs", `{"payload":"-_8="}`, `{"payload":"+/8="}`},
		{"base64 for URLs without padding", `{"payload":"-_8"}`, `{"payload":"+/8="}`},
		{"quoted true", withProperty(`"booleanValue":"true"`), withProperty(`"booleanValue":true`)},
		{"quoted false", withProperty(`"booleanValue":"false"`), withProperty(`"booleanValue":false`)},
		{
			"doubles",
			withProperty(`"doubleValues":{"values":["1.5",2,"NaN","Infinity","-Infinity"]}`),
			withProperty(`"doubleValues":{"values":[1.5,2,"NaN","Infinity","-Infinity"]}`),
		},
		{
			"quoted year",
			withProperty(`"dateValues":{"values":[{"year":"2026"}]}`),
			withProperty(`"dateValues":{"values":[{"year":2026}]}`),
		},
		{
			"integers",
			withProperty(`"integerValues":{"values":[9007199254740993,"-2",3.00,1e2]}`),
			withProperty(`"integerValues":{"values":["9007199254740993","-2","3","100"]}`),
		},
		{"time with an offset", createdAt("2026-01-05T10:00:00.000+01:00"), createdAt("2026-01-05T09:00:00Z")},
		{"time in milliseconds", createdAt("2026-01-05T09:00:00.1Z"), createdAt("2026-01-05T09:00:00.100Z")},
		{"time in microseconds", createdAt("2026-01-05T09:00:00.0001Z"), createdAt("2026-01-05T09:00:00.000100Z")},
		{
			"time in nanoseconds",
			createdAt("2026-01-05T09:00:00.1234567Z"),
			createdAt("2026-01-05T09:00:00.123456700Z"),
		},
	} {
		t.Run(c.name, func(t *testing.T) {
			item, err := Decode[Item]([]byte(c.sent))
			if got := string(Marshal(item)); err != nil || got != c.want {
				t.Errorf("got %s and the error %v, want %s", got, err, c.want)
			}
		})
	}
}

func TestBadBodiesNameTheField(t *testing.T) {
	push, poll, item := errorOf[PushItemRequest], errorOf[PollItemsRequest], errorOf[Item]
	for _, c := range []struct {
		name       string
		decode     func(string) error
		body, want string
	}{
		{"unknown field", push, `{"item":{"hash":"x"}}`, `unknown field "item.hash"`},
		{"field in another case", push, `{"Item":{}}`, `unknown field "Item"`},
		{"field of another request", errorOf[QueueRequest], `{"limit":1}`, `unknown field "limit"`},
		{"enum in another case", push, `{"item":{"type":"modified"}}`, `'item.type': "modified" is not one of UNSPEC`},
		{"enum number too high", push, `{"item":{"type":5}}`, `'item.type': "5" is not one of`},
		{"enum number negative", push, `{"item":{"type":-1}}`, `'item.type': "-1" is not one of`},
		{"not base64", push, `{"item":{"payload":"not base64"}}`, "'item.payload': it is not base64"},
		{"too much padding", push, `{"item":{"payload":"QQ====="}}`, "'item.payload': it is not base64"},
		{"base64 cut short", push, `{"item":{"payload":"Q"}}`, "'item.payload': it is not base64"},
		{"number for a string", push, `{"item":{"queue":1}}`, "'item.queue': expected a string"},
		{"list for an object", push, `{"item":[]}`, "'item': expected an object"},
		{"number for a boolean", push, `{"debugOptions":{"enableDebugging":1}}`, "enableDebugging': expected true or"},
		{"list for the body", push, `[]`, "expected an object"},
		{"cut short", push, `{"item":`, "not JSON"},
		{"list cut short", poll, `{"statusCodes":["ERROR"`, "not JSON"},
		{"two values", push, `{}{}`, "goes on after"},
		{"not UTF-8", push, "{\"item\":{\"queue\":\"\xff\"}}", "not UTF-8"},
		{"fraction", poll, `{"limit":1.5}`, "'limit': expected a whole number"},
		{"overflow", poll, `{"limit":2147483648}`, "'limit': expected a whole number of 32 bits"},
		{"bad element", poll, `{"statusCodes":["ERROR","NEW"]}`, "'statusCodes[1]'"},
		{"bad single value", poll, `{"statusCodes":"NEW"}`, "'statusCodes'"},
		{"not a time", item, `{"metadata":{"createTime":"today"}}`, "'metadata.createTime': expected a time"},
		{"year 0", item, `{"metadata":{"createTime":"0000-01-01T00:00:00Z"}}`, "in the years 1 to 9999"},
		{
			"Go's spelling of infinity", item, withProperty(`"doubleValues":{"values":["inf"]}`),
			"'structuredData.object.properties[0].doubleValues.values[0]': expected a number",
		},
	} {
		t.Run(c.name, func(t *testing.T) { wantError(t, c.decode(c.body), c.want) })
	}
}

func TestFieldLimits(t *testing.T) {
	letters := func(n int) string { return strings.Repeat("é", n) }
	objects := func(n int) string { return strings.Repeat("{},", n-1) + "{}" }
	base64 := func(n int) string { return strings.Repeat("A", (n*4+2)/3) }
	for _, c := range []struct {
		name, format string
		filler       func(int) string
		limit        int
	}{
		{"inline content", `{"content":{"inlineContent":"%s"}}`, base64, 102400},
		{"title", `{"metadata":{"title":"%s"}}`, letters, 2048},
		{"keyword", `{"metadata":{"keywords":["%s"]}}`, letters, 8192},
		{"single keyword", `{"metadata":{"keywords":"%s"}}`, letters, 8192},
		{"context value", `{"metadata":{"contextAttributes":[{"values":["%s"]}]}}`, letters, 32},
		{"owners", `{"acl":{"owners":[%s]}}`, objects, 5},
		{"properties", `{"structuredData":{"object":{"properties":[%s]}}}`, objects, 1000},
		{"text value", withProperty(`"textValues":{"values":["%s"]}`), letters, 2048},
	} {
		t.Run(c.name, func(t *testing.T) {
			if err := errorOf[Item](fmt.Sprintf(c.format, c.filler(c.limit))); err != nil {
				t.Errorf("at the limit: got %v, want no error", err)
			}
			over := fmt.Sprintf(c.format, c.filler(c.limit+1))
			wantError(t, errorOf[Item](over), fmt.Sprint("the limit is ", c.limit))
			if _, _, err := DecodeTolerant[Item]([]byte(over)); err != nil {
				t.Errorf("tolerant: got %v, want no error", err)
			}
		})
	}
}

func TestADeepBodyGetsAShortError(t *testing.T) {
	const depth = 1500
	body := strings.Repeat(`{"properties":[{"objectValues":{"values":[`, depth) + `{"x":1}` +
		strings.Repeat(`]}}]}`, depth)
	err := errorOf[Object](body)
	wantError(t, err, `unknown field "properties[0].objectValues.values[0].properties`)
	if size := len(fmt.Sprint(err)); size > 300 {
		t.Errorf("the error has %d bytes, want at most 300", size)
	}
}

func TestTolerantDecodingListsWhatItDoesNotKnow(t *testing.T) {
	item, unknown, err := DecodeTolerant[Item]([]byte(`{"new":{"a":[1]},"itemType":"LINK","acl":{"new":1},"queue":"q"}`))
	if got, want := string(Marshal(item)), `{"queue":"q","itemType":"LINK","acl":{}}`; err != nil || got != want {
		t.Errorf("got %s and the error %v, want %s", got, err, want)
	}
	if want := []string{"new", "itemType=LINK"}; !slices.Equal(unknown, want) {
		t.Errorf("unknown: got %q, want %q", unknown, want)
	}
}

func TestQueryIgnoresStandardParameters(t *testing.T) {
	got, err := DecodeQuery[ListQuery](url.Values{"alt": {"json"}, "page_size": {"5"}, "brief": {""}})
	if want := (ListQuery{PageSize: 5}); err != nil || got != want {
		t.Errorf("got %+v and the error %v, want %+v", got, err, want)
	}
}

// FuzzDecode checks that whatever Decode accepts is written and read back unchanged, and never upsets what follows.
func FuzzDecode(f *testing.F) {
	f.Add(`{"item_type":1,"acl":{"readers":{"userResourceName":"u"}},"content":{"inlineContent":"-_8"}}`)
	f.Add(`{"metadata":{"createTime":"2026-01-05T10:00:00.5+01:00","keywords":["\ud800",null]}}`)
	f.Add(withProperty(`"objectValues":{"values":{"properties":{"doubleValues":{"values":["NaN",1e2]}}}}`))
	f.Fuzz(func(t *testing.T, body string) {
		tolerated, _, tolerantErr := DecodeTolerant[Item]([]byte(body))
		item, err := Decode[Item]([]byte(body))
		if err != nil {
			return
		}
		written := string(Marshal(item))
		if got := string(Marshal(tolerated)); tolerantErr != nil || got != written {
			t.Fatalf("tolerant: got %s and the error %v, want %s", got, tolerantErr, written)
		}
		if got := string(Marshal(mustDecode[Item](t, written))); got != written {
			t.Fatalf("read back: got %s, want %s", got, written)
		}
		_ = item.Validate()
		if differences := Diff(item.Fields(), item.Fields()); differences != nil {
			t.Fatalf("the item differs from itself: %v", differences)
		}
	})
}

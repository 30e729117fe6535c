package transfer_test

import (
	"cmp"
	"fmt"
	"io"
	"net/http"
	"reflect"
	"strings"
	"testing"

	"github.com/indexq/indexq/engine"
	"github.com/indexq/indexq/engine/queue"
	"github.com/indexq/indexq/engine/rest/resttest"
	"github.com/indexq/indexq/engine/transfer"
)

const items = "/v1/indexing/datasources/s/items"

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func equal[T any](t testing.TB, what string, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("%s: got %+v, want %+v", what, got, want)
	}
}

func holds(t testing.TB, got any, want string) {
	t.Helper()
	if text := fmt.Sprint(got); !strings.Contains(text, want) {
		t.Errorf("got %.1000q, want %q in it", text, want)
	}
}

// store is an empty store in memory, with a server on loopback.
type store struct {
	*resttest.Server
	t *testing.T
}

func newStore(t *testing.T) store {
	server := resttest.NewServer()
	t.Cleanup(server.Close)
	return store{server, t}
}

// send returns the status and the body of the answer.
func (s store) send(method, path, body string) string {
	s.t.Helper()
	request, err := http.NewRequestWithContext(s.t.Context(), method, s.URL+path, strings.NewReader(body))
	must(s.t, err)
	response, err := http.DefaultClient.Do(request)
	must(s.t, err)
	defer response.Body.Close()
	answer, err := io.ReadAll(response.Body)
	must(s.t, err)
	return fmt.Sprintf("%d %s", response.StatusCode, answer)
}

func (s store) index(id, fields string) string {
	s.t.Helper()
	return s.send("POST", items+"/"+id+":index", `{"mode":"SYNCHRONOUS","item":{`+fields+`}}`)
}

// do makes a call that must succeed, in the source s unless it names one.
func (s store) do(c queue.Call) queue.Entry {
	s.t.Helper()
	c.Source = cmp.Or(c.Source, "s")
	entry, err := s.Engine.Do(c)
	must(s.t, err)
	if entry.Refusal != nil {
		s.t.Fatalf("%s %q: %v", c.Op, c.ID, entry.Refusal)
	}
	return entry
}

func (s store) push(ids ...string) {
	for _, id := range ids {
		s.do(queue.Call{Op: queue.OpPush, ID: id})
	}
}

func (s store) export() string {
	var out strings.Builder
	must(s.t, s.Engine.Look(func(v *engine.View) error { return transfer.Export(&out, v, func(string) {}) }))
	return out.String()
}

// items lists the source s, oldest first.
func (s store) items() (all []queue.Item) {
	must(s.t, s.Engine.Look(func(v *engine.View) error {
		return v.Each(engine.Scan{Source: "s", Order: engine.AgeOrder}, func(it queue.Item) bool {
			all = append(all, it)
			return true
		})
	}))
	return all
}

func importing(input string) queue.Call {
	return queue.Call{Op: queue.OpImport, Records: transfer.Import{AllowEmpty: true}.Records(strings.NewReader(input))}
}

// numbered returns the lines of n items.
func numbered(n int) string {
	var lines strings.Builder
	for i := range n {
		fmt.Fprintf(&lines, `{"name":"datasources/s/items/%d"}`+"\n", i)
	}
	return lines.String()
}

// document has every part, and a version.
const document = `"itemType":"CONTENT_ITEM","version":"MQ==","payload":"cA==","queue":"A",
	"acl":{"inheritAclFrom":"datasources/s/items/root","aclInheritanceType":"BOTH_PERMIT",
		"readers":[{"gsuitePrincipal":{"gsuiteDomain":true}}],
		"deniedReaders":[{"groupResourceName":"identitysources/i/groups/g"}]},
	"metadata":{"title":"<T> & ü","sourceRepositoryUrl":"file:///a","containerName":"datasources/s/items/folder",
		"objectType":"o","createTime":"2026-01-05T09:00:00.123+01:00","keywords":["k",""],"hash":"m",
		"searchQualityMetadata":{"quality":0.5}},
	"structuredData":{"hash":"d","object":{"properties":[{"name":"b","booleanValue":false},
		{"name":"i","integerValues":{"values":["9223372036854775807","0"]}},
		{"name":"o","objectValues":{"values":[{"properties":[{"name":"f","doubleValues":{"values":[0,1.5]}}]}]}}]}},
	"content":{"inlineContent":"/+8A","contentFormat":"RAW","hash":"c"}`

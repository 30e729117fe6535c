package search

import (
	"fmt"
	"strings"
	"testing"

	"github.com/indexq/indexq/engine"
	"github.com/indexq/indexq/engine/cloudsearch"
	"github.com/indexq/indexq/engine/queue"
)

const schema = `{"objectDefinitions":[{"name":"book","propertyDefinitions":[
{"name":"author","isReturnable":true,"textPropertyOptions":{"operatorOptions":{"operatorName":"author"}}},
{"name":"shelf","textPropertyOptions":{"retrievalImportance":{"importance":"NONE"},
	"operatorOptions":{"operatorName":"shelf","exactMatchWithOperator":true}}},
{"name":"pages","integerPropertyOptions":{"operatorOptions":{"operatorName":"pages","lessThanOperatorName":"under"}}},
{"name":"sold","timestampPropertyOptions":{
	"operatorOptions":{"operatorName":"sold","greaterThanOperatorName":"since"}}},
{"name":"note","objectPropertyOptions":{"subobjectProperties":[{"name":"body","htmlPropertyOptions":{}}]}}]}]}`

const book = `{"metadata":{"title":"Winter","objectType":"book","keywords":["snow"]},
"structuredData":{"object":{"properties":[
{"name":"author","textValues":{"values":["Ann Lee"]}},
{"name":"shelf","textValues":{"values":["Top-Left"]}},
{"name":"pages","integerValues":{"values":[90]}},
{"name":"sold","timestampValues":{"values":["2026-03-04T10:00:00Z"]}},
{"name":"note","objectValues":{"values":[
	{"properties":[{"name":"body","htmlValues":{"values":["<p>torn</p>"]}}]}]}}]}}}`

func withContent(fields string, format cloudsearch.ContentFormat, content string) string {
	return fmt.Sprintf(`{%s"content":%s}`, fields,
		cloudsearch.Marshal(cloudsearch.Content{ContentFormat: format, InlineContent: []byte(content)}))
}

func publicUnlessSaid(document string) *cloudsearch.Document {
	d := cloudsearch.ReadDocument([]byte(document))
	if d.ACL == nil {
		d.ACL = &cloudsearch.ACL{Readers: []cloudsearch.Principal{cloudsearch.Everyone()}}
	}
	return d
}

func library(t testing.TB) *engine.Engine {
	e, err := engine.Open(engine.Options{})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { e.Close() })
	calls := []queue.Call{{Op: queue.OpSchema, Source: "s", Payload: schema}}
	for name, document := range map[string]string{
		"s/book":    book,
		"s/a":       withContent("", "TEXT", "Ein Über-Winter:\n\nsee http://example.com"),
		"s/page":    withContent("", "HTML", `<style>p{}</style><p class="x">fi<b>sh</b> &amp; chips</p><p>peas</p>`),
		"s/raw":     withContent("", "RAW", "plain bytes"),
		"s/binary":  withContent(`"metadata":{"title":"picture"},`, "RAW", "plain\x00"),
		"s/secret":  withContent(`"acl":{"readers":{"gsuitePrincipal":{"gsuiteUserEmail":"bob@x"}}},`, "TEXT", "winter"),
		"s/virtual": `{"itemType":"VIRTUAL_CONTAINER_ITEM","metadata":{"title":"winter"}}`,
		"s/failed":  `{"metadata":{"title":"winter"}}`,
		"s/huge":    withContent("", "TEXT", strings.Repeat(" ", 1<<20-7)+"within beyond"),
		"t/long":    withContent("", "TEXT", strings.Repeat("before ", 50)+"winter"+strings.Repeat(" after", 50)),
	} {
		c := queue.Call{Op: queue.OpIndex, Source: name[:1], ID: name[2:], AutoVersion: true}
		c.SetDocument(publicUnlessSaid(document))
		calls = append(calls, c)
	}
	calls = append(calls,
		queue.Call{Op: queue.OpFail, Source: "s", ID: "failed"},
		queue.Call{Op: queue.OpPush, Source: "s", ID: "pushed"},
		queue.Call{Op: queue.OpPush, Source: "s", ID: "raw", Type: queue.PushRepositoryError},
	)
	for _, c := range calls {
		if entry, err := e.Do(c); err != nil || entry.Refusal != nil {
			t.Fatalf("%s %s: got the error %v and the refusal %v", c.Op, c.ID, err, entry.Refusal)
		}
	}
	return e
}

func run(t *testing.T, e *engine.Engine, q Query) (results Results) {
	q.Person = "ann@x"
	err := e.Look(func(v *engine.View) (err error) {
		results, err = Run(t.Context(), v, q)
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return results
}

func idsOf(results Results) string {
	var ids []string
	for _, hit := range results.Hits {
		ids = append(ids, hit.Item.ID)
	}
	return strings.Join(ids, " ")
}

func TestWhatAQueryFinds(t *testing.T) {
	e := library(t)
	for _, c := range []struct{ name, query, want string }{
		{"title first, then by name", "WINTER", "book a long"},
		{"within the first MB", "within", "huge"},
		{"beyond the first MB", "beyond", ""},
		{"everything", "*", "a binary book huge page raw long"},
		{"every word", "winter über", "a"},
		{"whole words only", "wint", ""},
		{"words in different fields", "snow lee torn", "book"},
		{"HTML text", "fish chips peas", "page"},
		{"no markup", "p", ""},
		{"no entities", "amp", ""},
		{"raw text, also after a repository error", "plain", "raw"},
		{"metadata of what is not text", "picture", "binary"},
		{"importance NONE", "left", ""},
		{"operator", `Author:"lee ann"`, "book"},
		{"operator tests only its property", "author:winter", ""},
		{"exact match", "shelf:Top-Left", "book"},
		{"no exact match", "shelf:Top", ""},
		{"number", "pages:90 under:100", "book"},
		{"number too high", "under:90", ""},
		{"not a number", "pages:many", ""},
		{"day", "sold:2026-03-04 since:2026-03-04T09:00:00Z", "book"},
		{"day too early", "since:2026-03-04", ""},
		{"no such operator", "http://example.com", "a"},
	} {
		t.Run(c.name, func(t *testing.T) {
			if got := idsOf(run(t, e, Query{Text: c.query, Limit: 10})); got != c.want {
				t.Errorf("%s: got %q, want %q", c.query, got, c.want)
			}
		})
	}
}

func TestScopesAndPages(t *testing.T) {
	e := library(t)
	for _, c := range []struct {
		name  string
		query Query
		want  string
		total int
	}{
		{"second page", Query{Start: 1, Limit: 1}, "a", 3},
		{"past the end", Query{Start: 5, Limit: 1}, "", 3},
		{"one source", Query{Scopes: []Scope{{Source: "t"}}, Limit: 9}, "long", 1},
		{"one type", Query{Scopes: []Scope{{Source: "s", ObjectType: "book"}}, Limit: 9}, "book", 1},
	} {
		t.Run(c.name, func(t *testing.T) {
			c.query.Text = "winter"
			if got := run(t, e, c.query); idsOf(got) != c.want || got.Total != c.total {
				t.Errorf("got %q of %d, want %q of %d", idsOf(got), got.Total, c.want, c.total)
			}
		})
	}
}

func TestSnippets(t *testing.T) {
	hits := run(t, library(t), Query{Text: "winter", Limit: 3}).Hits
	for i, c := range []struct{ name, want string }{
		{"from the title", "{Winter [{0 6}]}"},
		{"counted in characters", "{Ein Über-Winter: see http://example.com [{9 15}]}"},
		{"cut at spaces", "{" + strings.Repeat("before ", 8) + "winter" + strings.Repeat(" after", 25) + " [{56 62}]}"},
	} {
		t.Run(c.name, func(t *testing.T) {
			if got := fmt.Sprint(hits[i].Snippet); got != c.want {
				t.Errorf("got %s, want %s", got, c.want)
			}
		})
	}
	if fields := hits[0].Metadata.Fields; len(fields) != 1 || fields[0].Name != "author" {
		t.Errorf("got the fields %v, want only author", fields)
	}
}

func TestOnlyTheStartOfLargeContentIsSearched(t *testing.T) {
	content := cloudsearch.Content{InlineContent: []byte(strings.Repeat(" ", maxSearchedContent-3) + "in out")}
	if got := strings.TrimSpace(contentText(content, "")); got != "in" {
		t.Errorf("got %q, want in", got)
	}
}

// FuzzSearch checks that the ranges of a snippet lie on words of the query, whatever the content.
func FuzzSearch(f *testing.F) {
	f.Add(`<p>Über <b>fi</b>sh</p>`, `fish über`)
	f.Add(strings.Repeat("é", 100)+" a", `a under:"9" objecttype:`)
	f.Fuzz(func(t *testing.T, markup, query string) {
		parsed := parseTerms(query, schemas{}.operators())
		snippet := parsed.snippet([]string{htmlText([]byte(markup))})
		for _, r := range snippet.MatchRanges {
			if word := string([]rune(snippet.Snippet)[r.Start:r.End]); !parsed.hasWord(word) {
				t.Errorf("got a range on %q, want a word of %q", word, query)
			}
		}
	})
}

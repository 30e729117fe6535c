package rest

import (
	"fmt"
	"strings"
	"testing"

	"github.com/indexq/indexq/engine"
	"github.com/indexq/indexq/engine/cloudsearch"
)

func withProperty(values string) string {
	return `"structuredData":{"object":{"properties":[{"name":"p",` + values + `}]}}`
}

func repeated(element string, n int) string {
	return "[" + strings.Repeat(element+",", n-1) + element + "]"
}

func quotedLetters(n int) string { return `"` + strings.Repeat("é", n) + `"` }

func TestDocumentsThatAreRefused(t *testing.T) {
	r := newRig(t)
	for _, c := range []struct{ name, fields, want string }{
		{"two values of a property", withProperty(`"booleanValue":false,"textValues":{}`), "properties[0]"},
		{"inline and uploaded content",
			`"content":{"contentFormat":"RAW","inlineContent":"eA","contentDataRef":{"name":"u"}}`, "not both"},
		{"two forms of a principal",
			`"acl":{"readers":{"userResourceName":"identitysources/i/users/u","gsuitePrincipal":{"gsuiteDomain":true}}}`,
			"'item.acl.readers[0]'"},
		{"a principal with no form", `"acl":{"deniedReaders":[{}]}`, "'item.acl.deniedReaders[0]'"},
		{"a parent with no type", `"acl":{"inheritAclFrom":"datasources/s/items/p"}`, "aclInheritanceType"},
		{"month 13", withProperty(`"dateValues":{"values":{"year":2026,"month":13,"day":1}}`), "dateValues"},
		{"no format", `"content":{"inlineContent":"eA"}`, "contentFormat"},
		{"text that is not UTF-8", `"content":{"contentFormat":"TEXT","inlineContent":"/w"}`, "UTF-8"},
		{"a long title", `"metadata":{"title":` + quotedLetters(2049) + `}`, "title"},
		{"many keywords", `"metadata":{"keywords":` + repeated(`"k"`, 101) + `}`, "keywords"},
		{"a quality above 1", `"metadata":{"searchQualityMetadata":{"quality":1.5}}`, "quality"},
		{"large metadata", `"metadata":{"keywords":` + repeated(quotedLetters(8000), 40) + `}`, "'item.metadata'"},
		{"large structured data", withProperty(`"textValues":{"values":` + repeated(quotedLetters(2000), 140) + `}`),
			"'item.structuredData'"},
	} {
		t.Run(c.name, func(t *testing.T) {
			r.send("POST "+items+"/a:index", indexBody(c.fields)).is(t, 400, c.want)
			equal(t, "ids", ids(t, r.engine), "")
		})
	}
}

func TestGetNormalizesADocument(t *testing.T) {
	const html = `"content":{"contentFormat":"HTML","inlineContent":"eA=="}`
	const raw = `"content":{"contentFormat":"RAW","inlineContent":"eA=="}`
	r := newRig(t)
	for i, c := range []struct{ name, sent, want string }{
		{"one value for a list", `"metadata":{"keywords":"k"}`, `"metadata":{"keywords":["k"]}`},
		{"an enum as an integer", `"itemType":1`, `"itemType":"CONTENT_ITEM"`},
		{"NaN", withProperty(`"doubleValues":{"values":"NaN"}`), withProperty(`"doubleValues":{"values":["NaN"]}`)},
		{"HTML gains a language", html, html + `,"metadata":{"contentLanguage":"en"}`},
		{"raw content gains none", raw, raw},
		{"a language stays", html + `,"metadata":{"contentLanguage":"en-us"}`,
			html + `,"metadata":{"contentLanguage":"en-us"}`},
		{"times", `"metadata":{"createTime":"2026-01-05T10:00:00.5+01:00","updateTime":"2026-01-05T09:00:00.0000Z"}`,
			`"metadata":{"createTime":"2026-01-05T09:00:00.500Z","updateTime":"2026-01-05T09:00:00Z"}`},
	} {
		t.Run(c.name, func(t *testing.T) {
			r.index(fmt.Sprint(i), c.sent)
			r.send(fmt.Sprint("GET ", items, "/", i), "").is(t, 200, fmt.Sprintf(`{"name":"datasources/s/items/%d",
				"queue":"default","version":"MQ==","status":{"code":"ACCEPTED"},"acl":{},%s}`, i, c.want))
		})
	}
}

func inheriting(parent string) string {
	return `"acl":{"inheritAclFrom":"datasources/s/items/` + parent + `","aclInheritanceType":"CHILD_OVERRIDE"}`
}

func contained(container string) string { return `"metadata":{"containerName":"` + container + `"}` }

func TestDocumentsThatFailAfterTheCall(t *testing.T) {
	for _, c := range []struct {
		name, parent, child string
		want                cloudsearch.ProcessingErrorCode
	}{
		{"content as a container", `"itemType":"CONTENT_ITEM"`, contained("p"), cloudsearch.MalformedRequest},
		{"content as an ACL parent", `"itemType":"CONTENT_ITEM"`, inheriting("p"), cloudsearch.MalformedRequest},
		{"a cycle", inheriting("c"), inheriting("p"), cloudsearch.ACLCycle},
	} {
		t.Run(c.name, func(t *testing.T) {
			r := newRig(t)
			r.index("p", c.parent)
			r.index("c", c.child)
			status := parsed[cloudsearch.Item](t, r.ok("GET "+items+"/c", "")).Status
			if status.Code != "ERROR" || len(status.ProcessingErrors) != 1 || status.ProcessingErrors[0].Code != c.want {
				t.Errorf("got %+v, want ERROR with the one code %s", status, c.want)
			}
		})
	}
}

func TestDepthLimits(t *testing.T) {
	for _, c := range []struct {
		name   string
		link   func(parent string) string
		levels int
	}{{"containerName", contained, 32}, {"inheritAclFrom", inheriting, 20}} {
		t.Run(c.name, func(t *testing.T) {
			r := newRig(t)
			r.index("1", "")
			for level := 2; level <= c.levels; level++ {
				r.index(fmt.Sprint(level), c.link(fmt.Sprint(level-1)))
			}
			r.send("POST "+items+"/deep:index", indexBody(c.link(fmt.Sprint(c.levels)))).is(t, 400, c.name)
		})
	}
}

func TestSchemasAreChecked(t *testing.T) {
	const index, invalid = "POST " + items + "/a:index", `{"objectDefinitions":[{"name":"a b"}]}`
	report := func(property string) string {
		return indexBody(`"metadata":{"objectType":"report"},"structuredData":{"object":{"properties":` + property + `}}`)
	}
	unknown := report(`{"name":"color","textValues":{"values":"red"}}`)
	r := newRig(t)
	r.run([]step{
		{schemaLine, `{"validateOnly":true,"schema":` + invalid + `}`, 400, "objectDefinitions[0].name"},
		{schemaLine, `{"schema":` + invalid + `}`, 400, "objectDefinitions[0].name"},
		{schemaLine, `{"validateOnly":true,"schema":` + reportSchema + `}`, 200, done(0)},
		{"GET /v1/indexing/datasources/s/schema", ``, 200, `{}`},
		{schemaLine, `{"schema":` + reportSchema + `}`, 200, done(5)},
		{schemaLine, `{"schema":` + strings.Replace(reportSchema, "textProp", "htmlProp", 1) + `}`, 400, "cannot change"},
		{index, report(`{"name":"year","integerValues":{"values":[1,2]}}`), 400, "isRepeatable"},
		{index, unknown, 200, done(8)},
	})
	_, err := r.engine.Do(engine.Call{Op: engine.OpStrict, Payload: "on"})
	must(t, err)
	r.send("POST "+items+"/b:index", unknown).is(t, 400, `no property "color"`)
}

func (r *rig) upload(content string) (fields string) {
	ref := parsed[cloudsearch.UploadItemRef](r.t, r.ok("POST "+items+"/a:upload", `{}`)).Name
	r.ok("POST /upload/v1/media/"+ref+"?uploadType=media", content)
	return `"acl":{"readers":` + domain + `},"metadata":{"title":"T"},
		"content":{"contentFormat":"TEXT","contentDataRef":{"name":"` + ref + `"}}`
}

func TestUploadedContent(t *testing.T) {
	t.Run("is searched, and not returned by get", func(t *testing.T) {
		r := newRig(t)
		r.index("a", r.upload(strings.Repeat("hay ", 100_000)+"needle"))
		equal(t, "titles", titlesIn(t, r.ok(searchLine+"?access_token=a@x", searchBody(`"query":"needle"`))), "T")
		equal(t, "bytes in get", len(parsed[cloudsearch.Item](t, r.ok("GET "+items+"/a", "")).Content.InlineContent), 0)
	})
	t.Run("over the limit", func(t *testing.T) {
		r := newRig(t)
		fields := r.upload(strings.Repeat("x", cloudsearch.MaxItemBytes+1))
		r.send("POST "+items+"/a:index", indexBody(fields)).is(t, 400, "50 MB")
		equal(t, "rules", r.last().DocumentRules, engine.M7)
	})
	t.Run("the oldest is dropped when there is no room", func(t *testing.T) {
		r := newRig(t)
		r.uploads.waiting.limit, r.uploads.used.limit = 6, 3
		first, second, third := r.upload("one"), r.upload("two"), r.upload("six")
		r.send("POST "+items+"/a:index", indexBody(first)).is(t, 400, "upload it again")
		r.index("b", second)
		r.index("b-again", second)
		r.index("c", third)
		r.send("POST "+items+"/d:index", indexBody(second)).is(t, 400, "upload it again")
	})
}

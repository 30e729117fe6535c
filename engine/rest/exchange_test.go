package rest

import (
	"io"
	"strings"
	"testing"
)

const gzipped = "Content-Encoding: gzip"

func TestJavaTransport(t *testing.T) {
	r := newRig(t)
	// A reader of unknown length is sent in chunks.
	chunked := io.MultiReader(strings.NewReader(zipped(`{"item":{"queue":"default"}}`)))
	r.try(t.Context(), "POST "+items+"/a:push", chunked, gzipped).is(t, 200, fresh("a"))
	r.send("POST "+items+"/b:push", "", gzipped).is(t, 200, fresh("b"))
	r.send("POST "+items+"/c:push", "this is no gzip", gzipped).is(t, 400, "cannot be read")
	r.send("POST "+items+"/c:push", zipped(`{"item":{}}`)[:20], gzipped).is(t, 400, "cannot be read")

	const form, asGet = "Content-Type: application/x-www-form-urlencoded; charset=UTF-8", "X-HTTP-Method-Override: GET"
	r.send("POST "+items+"/a", "", asGet).is(t, 200, fresh("a"))
	r.send("POST "+items, zipped("pageToken=Yg"), asGet, form, gzipped).is(t, 200, `{"items":[`+fresh("b")+`]}`)
	// A link, which any page can follow, must stay a GET.
	r.send("GET "+items+"/a?version=MQ&mode=SYNCHRONOUS", "", "X-HTTP-Method-Override: DELETE").is(t, 200, fresh("a"))
	r.send("POST "+items+"/a", "version=MQ&mode=SYNCHRONOUS", form, "X-HTTP-Method-Override: DELETE").is(t, 200, done(8))
}

func TestStandardParameters(t *testing.T) {
	const standard = "?alt=json&prettyPrint=false&key=k&quotaUser=u&$.xgafv=2&%24.xgafv=2" +
		"&fields=items(name)&debugOptions.enableDebugging=true"
	newRig(t).run([]step{
		{"POST " + items + "/a:push" + standard, ``, 200, fresh("a")},
		{"GET " + items + standard, ``, 200, `{"items":[` + fresh("a") + `]}`},
		{"DELETE " + items + "/a" + standard + "&version=MQ&mode=SYNCHRONOUS", ``, 200, done(3)},
	})
}

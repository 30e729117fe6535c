package rest

import (
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
)

func TestBadBodiesNameTheField(t *testing.T) {
	push, poll, index := "POST "+items+"/a:push", "POST "+items+":poll", "POST "+items+"/a:index"
	property := func(s string) string { return indexBody(`"structuredData":{"object":{"properties":[{},{` + s + `}]}}`) }
	r := newRig(t)
	r.run([]step{
		{push, `{"item":{"hash":"x"}}`, 400, `INVALID_ARGUMENT: unknown field "item.hash"`},
		{push, `{"Item":{}}`, 400, `unknown field "Item"`},
		{push, `{"item":{"type":"modified"}}`, 400, `'item.type': "modified" is not one of UNSPECIFIED, MODIFIED`},
		{push, `{"item":{"payload":"not base64"}}`, 400, "'item.payload': it is not base64"},
		{push, `{"item":{"payload":"QQ====="}}`, 400, "'item.payload': it is not base64"},
		{push, `{"item":{"payload":"Q"}}`, 400, "'item.payload': it is not base64"},
		{push, `{"item":{"queue":1}}`, 400, "'item.queue': expected a string"},
		{push, `{"item":[]}`, 400, "'item': expected an object"},
		{push, `{"debugOptions":{"enableDebugging":1}}`, 400, "'debugOptions.enableDebugging': expected true or false"},
		{push, `[]`, 400, "expected an object"},
		{push, `{"item":`, 400, "not JSON"},
		{push, `{}{}`, 400, "goes on after"},
		{push, "{\"item\":{\"queue\":\"\xff\"}}", 400, "not UTF-8"},
		{poll, `{"limit":1.5}`, 400, "'limit': expected a whole number"},
		{poll, `{"limit":2147483648}`, 400, "'limit': expected a whole number of 32 bits"},
		{poll, `{"statusCodes":"NEW"}`, 400, "'statusCodes'"},
		{poll, `{"statusCodes":["ERROR","NEW"]}`, 400, "'statusCodes[1]'"},
		{index, indexBody(`"metadata":{"createTime":"today"}`), 400, "'item.metadata.createTime': expected a time"},
		{
			index,
			property(`"doubleValues":{"values":["many"]}`),
			400,
			"'item.structuredData.object.properties[1].doubleValues.values[0]': expected a number",
		},
		{"POST " + items + ":unreserve", `{"limit":1}`, 400, `unknown field "limit"`},
	})
	equal(t, "ids", ids(t, r.engine), "")
}

// endless never ends, and leaves a buffer as it finds it, which costs nothing.
type endless struct{}

func (endless) Read(p []byte) (int, error) { return len(p), nil }

// direct skips the socket, where a client that is still sending may miss its answer.
func (r *rig) direct(target string, body io.Reader, contentType string) response {
	request, recorder := httptest.NewRequest(http.MethodPost, target, body), httptest.NewRecorder()
	request.Header.Set("Content-Type", contentType)
	r.ServeHTTP(recorder, request)
	return response{recorder.Code, recorder.Body.String(), recorder.Header()}
}

func TestBodyLimits(t *testing.T) {
	r := newRigWith(t, Options{Run: echo})
	equal(t, "the limit of a batch", r.maxBatch, 64<<20)
	r.maxBatch = 1 << 20
	full := "{}" + strings.Repeat("\n", maxBody-2)
	content, err := readAll(strings.NewReader(full), maxBody)
	equal(t, "a body at the limit", []any{len(content), err}, []any{maxBody, nil})
	r.send("POST "+items+"/a:push", zipped(full+" "), gzipped).is(t, 400, "over the limit of 4 MiB")
	r.direct(items+"/a:push", endless{}, "").is(t, 400, "over the limit of 4 MiB")
	r.direct(controlPath, endless{}, "").is(t, 400, "over the limit of 1 MiB")
	r.direct("/batch", io.MultiReader(strings.NewReader("--b\r\n\r\n"), endless{}), "multipart/mixed; boundary=b").
		is(t, 400, "over the limit of 1 MiB")
	r.send("POST /batch", zipped(batchOf(full[:r.maxBatch])), mixed, gzipped).is(t, 400, "over the limit of 1 MiB")
	r.direct("/upload/v1/media/"+r.uploads.start()+"?uploadType=media", endless{}, "").
		is(t, 400, "over the limit of 256 MiB")
	equal(t, "ids", ids(t, r.engine), "")
}

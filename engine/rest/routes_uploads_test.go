package rest

import (
	"strings"
	"testing"

	"github.com/indexq/indexq/engine/cloudsearch"
)

func TestUploads(t *testing.T) {
	for name, c := range map[string]struct{ kind, body, header string }{
		"Node": {"media", "hello", "Content-Type: text/plain"},
		"Java": {"media", zipped("hello"), gzipped},
		"Go": {"multipart", "--b\r\nContent-Type: application/json\r\n\r\n{}\n\r\n" +
			"--b\r\nContent-Type: text/plain\r\n\r\nhello\r\n--b--\r\n",
			"Content-Type: multipart/related; boundary=b"},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t)
			ref := parsed[cloudsearch.UploadItemRef](t, r.ok("POST "+items+"/a:upload", `{"connectorName":"c"}`)).Name
			index := indexBody(`"content":{"contentFormat":"TEXT","contentDataRef":{"name":"` + ref + `"}}`)
			r.send("POST "+items+"/a:index", index).is(t, 400, "nothing was uploaded")
			equal(t, "answer", r.ok("POST /upload/v1/media/"+ref+"?alt=json&uploadType="+c.kind, c.body, c.header), "")
			equal(t, "journalled body", r.last().Call.Wire.Body, "(5 bytes)")
			r.send("POST "+items+"/a:index", index).is(t, 200, done(4))
			holds(t, r.ok("GET "+items+"/a", ""), ref)
		})
	}
}

func TestBadUploads(t *testing.T) {
	r := newRig(t)
	ref := r.uploads.start()
	media := "POST /upload/v1/media/" + ref
	r.run([]step{
		{media + "?uploadType=resumable", "", 400, "resumable uploads are not supported"},
		{media, "x", 400, "must be media or multipart"},
		{media + "?uploadType=multipart", "x", 400, "not multipart with a boundary"},
		{"POST /upload/v1/media/datasources/s/items/a?uploadType=media", "x", 400, "not the item's"},
		{"POST " + items + "/:upload", "", 400, "id is empty"},
		{"POST " + items + "/" + strings.Repeat("a", cloudsearch.MaxNameLength) + ":upload", "", 400, "the limit is 1536"},
		{"POST " + items + "/a:upload", `{"item":{}}`, 400, "unknown field"},
	})
	r.send(media+"?uploadType=multipart", "--b\r\n\r\n{}\r\n--b--", mixed).is(t, 400, "a part is missing")
	r.send(media+"?uploadType=multipart", "--b\r\n\r\n{}\r\n--b\r\n\r\nhel", mixed).is(t, 400, "cannot be read")
	holds(t, r.uploads.attach(&cloudsearch.Content{ContentDataRef: &cloudsearch.UploadItemRef{Name: ref}}),
		"nothing was uploaded")
}

func TestOldUploadsAreForgotten(t *testing.T) {
	u := newUploads()
	first, second := u.start(), u.start()
	for range maxUploadRefs - 1 {
		u.start()
	}
	equal(t, "references", len(u.byRef), maxUploadRefs)
	holds(t, u.finish(first, nil, false), "not an upload reference")
	must(t, u.finish(second, nil, false))
}

package rest

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"unicode/utf8"

	"github.com/indexq/indexq/engine/cloudsearch"
)

// Content too large to send inline takes two requests: one for a reference, and one that sends the content to it.
var (
	startUploadRoute = &route{pattern: "POST " + itemsPath + "/{id}:upload", name: "upload", prepare: prepareStartUpload}
	uploadRoute      = &route{pattern: "POST /upload/v1/media/{rest}", name: "upload", prepare: prepareUpload}
)

func prepareStartUpload(s *Server, x *exchange) error {
	request, err := message[cloudsearch.Envelope](x)
	x.call.Connector = request.ConnectorName
	if err := cmp.Or(s.resolveID(x), err); err != nil {
		return err
	}
	// The engine checks names only in the calls of the queue.
	if size := utf8.RuneCountInString(cloudsearch.ItemName(x.source, x.id)); size > cloudsearch.MaxNameLength {
		return fmt.Errorf("item name has %d characters; the limit is %d", size, cloudsearch.MaxNameLength)
	}
	if x.id == "" {
		return errors.New("the item's id is empty")
	}
	x.answer = cloudsearch.Marshal(cloudsearch.UploadItemRef{Name: s.uploads.start()})
	return nil
}

func prepareUpload(s *Server, x *exchange) error {
	content := limited(x.body, maxUpload)
	switch kind := x.query.Get("uploadType"); kind {
	case "media":
	case "multipart":
		parts, err := partsOf(x.header.Get("Content-Type"), content)
		if err != nil {
			return err
		}
		for range 2 { // the metadata, then the content
			content, err = parts.NextPart()
			if err != nil {
				return fmt.Errorf("a multipart upload needs a metadata part and a content part: %w", partsError(err))
			}
		}
	default:
		return fmt.Errorf("uploadType is %.50q, and must be media or multipart: resumable uploads are not supported", kind)
	}
	kept, err := io.ReadAll(io.LimitReader(content, cloudsearch.MaxItemBytes))
	var excess int64
	if err == nil {
		excess, err = io.Copy(io.Discard, content)
	}
	size := int64(len(kept)) + excess
	x.call.Wire.Body = fmt.Sprintf("(%d bytes)", size)
	if err != nil {
		return bodyError(err)
	}
	return s.uploads.finish(x.id, kept, excess > 0)
}

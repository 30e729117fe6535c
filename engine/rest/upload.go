package rest

import (
	"errors"
	"fmt"
	"io"
	"mime"
	"mime/multipart"
	"strings"
	"sync"
)

// uploads remembers the newest references, and whether their content came. The
// content is counted and thrown away, since no route could read it back.
type uploads struct {
	mu       sync.Mutex
	started  int
	uploaded map[string]bool
}

func uploadRef(n int) string { return fmt.Sprint("upload-", n) }

func (u *uploads) start() string {
	u.mu.Lock()
	defer u.mu.Unlock()
	u.started++
	delete(u.uploaded, uploadRef(u.started-maxUploadRefs))
	u.uploaded[uploadRef(u.started)] = false
	return uploadRef(u.started)
}

func (u *uploads) finish(ref string) error {
	u.mu.Lock()
	defer u.mu.Unlock()
	if _, known := u.uploaded[ref]; !known {
		return fmt.Errorf("%.200q is not an upload reference: use the name that items.upload returns, not the item's", ref)
	}
	u.uploaded[ref] = true
	return nil
}

func (u *uploads) check(content *itemContent) error {
	if content.ContentDataRef == nil {
		return nil
	}
	u.mu.Lock()
	defer u.mu.Unlock()
	if name := content.ContentDataRef.Name; !u.uploaded[name] {
		return fmt.Errorf("nothing was uploaded to content.contentDataRef %.200q", name)
	}
	return nil
}

func (s *Server) startUpload(x *exchange) error {
	request, err := message[envelope](x)
	x.call.Connector = request.ConnectorName
	if err == nil && x.id == "" {
		err = errors.New("the item's id is empty")
	}
	if err == nil {
		x.answer = marshal(uploadItemRef{s.uploads.start()})
	}
	return err
}

func (s *Server) upload(x *exchange) error {
	content := limited(x.body, maxUpload)
	switch kind := x.query.Get("uploadType"); kind {
	case "media":
	case "multipart":
		parts, err := partsOf(x.header.Get("Content-Type"), content)
		for range 2 { // the metadata, then the content
			if err == nil {
				content, err = parts.NextPart()
			}
		}
		if err != nil {
			return fmt.Errorf("a multipart upload needs a metadata part and a content part: %w", err)
		}
	default:
		return fmt.Errorf("uploadType is %.50q, and must be media or multipart: resumable uploads are not supported", kind)
	}
	size, err := io.Copy(io.Discard, content)
	if x.call.Wire.Body = fmt.Sprintf("(%d bytes)", size); err != nil {
		return bodyError(err)
	}
	return s.uploads.finish(x.id)
}

func partsOf(contentType string, body io.Reader) (*multipart.Reader, error) {
	kind, parameters, err := mime.ParseMediaType(contentType)
	if err != nil || !strings.HasPrefix(kind, "multipart/") || parameters["boundary"] == "" {
		return nil, fmt.Errorf("the Content-Type is %.100q, not multipart with a boundary", contentType)
	}
	return multipart.NewReader(body, parameters["boundary"]), nil
}

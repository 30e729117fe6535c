package rest

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"sync"
	"unicode/utf8"

	"github.com/indexq/indexq/engine/cloudsearch"
)

// Content too large to send inline takes two requests: one for a reference, and one that sends the content to it.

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
		return fmt.Errorf("uploadType is %.50q, and must be media or multipart: resumable uploads are not supported. "+
			"With Google's Java client, call getMediaHttpUploader().setDirectUploadEnabled(true) on the request", kind)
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

// The most content that is kept in memory. Once an index call has used an upload, only a retry needs it again.
const (
	maxWaitingUploadBytes = 1 << 30
	maxUsedUploadBytes    = 64 << 20
)

// uploads holds the newest references, and their content until an index call puts it into the store.
type uploads struct {
	mu            sync.Mutex
	started       int
	byRef         map[string]*upload
	waiting, used uploadList
}

type upload struct {
	state   uploadState
	content []byte
}

type uploadState uint8

const (
	uploadStarted uploadState = iota
	uploadWaiting
	uploadUsed
	uploadTooLarge
	uploadDropped
)

func newUploads() *uploads {
	return &uploads{
		byRef:   map[string]*upload{},
		waiting: uploadList{limit: maxWaitingUploadBytes},
		used:    uploadList{limit: maxUsedUploadBytes},
	}
}

func uploadRef(n int) string { return fmt.Sprint("upload-", n) }

func (u *uploads) start() string {
	u.mu.Lock()
	defer u.mu.Unlock()
	u.started++
	u.forget(uploadRef(u.started - maxUploadRefs))
	u.byRef[uploadRef(u.started)] = &upload{}
	return uploadRef(u.started)
}

func (u *uploads) forget(ref string) {
	u.waiting.remove(u.byRef[ref])
	u.used.remove(u.byRef[ref])
	delete(u.byRef, ref)
}

// finish replaces any earlier content. Content that is too large is not kept, and its index call is refused.
func (u *uploads) finish(ref string, content []byte, tooLarge bool) error {
	u.mu.Lock()
	defer u.mu.Unlock()
	if u.byRef[ref] == nil {
		return fmt.Errorf("%.200q is not an upload reference: use the name that items.upload returns, not the item's", ref)
	}
	u.forget(ref)
	if tooLarge {
		u.byRef[ref] = &upload{state: uploadTooLarge}
		return nil
	}
	u.byRef[ref] = &upload{state: uploadWaiting, content: content}
	u.waiting.add(u.byRef[ref])
	return nil
}

// attach gives content that refers to an upload its bytes.
func (u *uploads) attach(content *cloudsearch.Content) *cloudsearch.Violation {
	if content == nil || content.ContentDataRef == nil {
		return nil
	}
	u.mu.Lock()
	defer u.mu.Unlock()
	ref := content.ContentDataRef.Name
	found := cloudsearch.OrZero(u.byRef[ref])
	if violation := content.Attach(found.content); violation != nil {
		return violation
	}
	violation := &cloudsearch.Violation{Field: "content.contentDataRef"}
	switch found.state {
	case uploadStarted:
		violation.Problem = fmt.Sprintf("nothing was uploaded to %.200q", ref)
	case uploadTooLarge:
		violation.Rule = "M7"
		violation.Problem = fmt.Sprintf("the upload is over the limit of %d MB for an item", cloudsearch.MaxItemBytes>>20)
	case uploadDropped:
		violation.Problem = fmt.Sprintf("indexq has dropped the content of %q to make room for newer uploads; "+
			"upload it again", ref)
	case uploadWaiting:
		u.waiting.remove(u.byRef[ref])
		u.byRef[ref].state = uploadUsed
		u.used.add(u.byRef[ref])
		return nil
	case uploadUsed:
		return nil
	}
	return violation
}

// uploadList keeps the content of its newest uploads, up to a limit in bytes.
type uploadList struct {
	oldestFirst  []*upload
	bytes, limit int
}

func (l *uploadList) add(newest *upload) {
	l.oldestFirst = append(l.oldestFirst, newest)
	l.bytes += len(newest.content)
	for l.bytes > l.limit {
		oldest := l.oldestFirst[0]
		l.remove(oldest)
		*oldest = upload{state: uploadDropped}
	}
}

func (l *uploadList) remove(listed *upload) {
	if i := slices.Index(l.oldestFirst, listed); i >= 0 {
		l.oldestFirst = slices.Delete(l.oldestFirst, i, i+1)
		l.bytes -= len(listed.content)
	}
}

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

// uploads holds the newest references, and their content until an index call puts it into the store.
type uploads struct {
	mu      sync.Mutex
	started int
	byRef   map[string]*upload
	kept    []*upload           // those with content, oldest first
	room    map[uploadState]int // the most bytes that are kept in each state
}

type upload struct {
	state   uploadState
	content []byte
}

type uploadState uint8

const (
	uploadStarted uploadState = iota
	uploadWaiting
	uploadUsed // by an index call, so that only a retry needs it again
	uploadTooLarge
	uploadDropped
)

func newUploads() *uploads {
	return &uploads{byRef: map[string]*upload{}, room: map[uploadState]int{uploadWaiting: 1 << 30, uploadUsed: 64 << 20}}
}

func (u *uploads) start() string {
	u.mu.Lock()
	defer u.mu.Unlock()
	u.started++
	ref, forgotten := fmt.Sprint("upload-", u.started), fmt.Sprint("upload-", u.started-maxUploadRefs)
	if oldest := u.byRef[forgotten]; oldest != nil {
		oldest.content = nil
		delete(u.byRef, forgotten)
	}
	u.byRef[ref] = &upload{}
	return ref
}

// finish replaces any earlier content. Content that is too large is not kept, and its index call is refused.
func (u *uploads) finish(ref string, content []byte, tooLarge bool) error {
	u.mu.Lock()
	defer u.mu.Unlock()
	switch found := u.byRef[ref]; {
	case found == nil:
		return fmt.Errorf("%.200q is not an upload reference: use the name that items.upload returns, not the item's", ref)
	case tooLarge:
		*found = upload{state: uploadTooLarge}
	default:
		found.content = content
		u.keep(found, uploadWaiting)
	}
	return nil
}

// keep makes an upload the newest in a state, and drops the oldest for which that has no room.
func (u *uploads) keep(newest *upload, state uploadState) {
	newest.state = state
	u.kept = append(slices.DeleteFunc(u.kept, func(k *upload) bool { return k == newest || k.content == nil }), newest)
	room := u.room[state]
	for _, k := range slices.Backward(u.kept) {
		if k.state == state {
			room -= len(k.content)
			if room < 0 {
				*k = upload{state: uploadDropped}
			}
		}
	}
}

// attach gives content that refers to an upload its bytes, which makes it content as it is stored.
func (u *uploads) attach(content *cloudsearch.Content) *cloudsearch.Violation {
	if content == nil || content.ContentDataRef == nil {
		return nil
	}
	u.mu.Lock()
	defer u.mu.Unlock()
	ref := content.ContentDataRef.Name
	found, violation := cmp.Or(u.byRef[ref], &upload{}), &cloudsearch.Violation{Field: "content.contentDataRef"}
	switch {
	case len(content.InlineContent) > 0:
		violation.Rule, violation.Field = "M2", "content"
		violation.Problem = "it may have inlineContent or contentDataRef, not both"
	case found.state == uploadStarted:
		violation.Problem = fmt.Sprintf("nothing was uploaded to %.200q", ref)
	case found.state == uploadTooLarge:
		violation.Rule = "M7"
		violation.Problem = fmt.Sprintf("the upload is over the limit of %d MB for an item", cloudsearch.MaxItemBytes>>20)
	case found.state == uploadDropped:
		violation.Problem = fmt.Sprintf("indexq has dropped the content of %q to make room for newer uploads; "+
			"upload it again", ref)
	default:
		content.InlineContent = found.content
		u.keep(found, uploadUsed)
		return nil
	}
	return violation
}

package rest

import (
	"fmt"
	"slices"
	"sync"

	"github.com/indexq/indexq/engine/cloudsearch"
)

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

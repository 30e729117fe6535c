package engine

import (
	"fmt"
	"runtime"
	"strings"
	"sync"
)

// health remembers the store's first failure. After one, memory and disk may
// disagree, so every call is refused until the store is opened again.
//
// Pebble answers a failing disk by ending the process, which would leave the
// terminal raw and the user without a reason. health is its logger instead.
type health struct {
	once   sync.Once
	failed chan struct{}
	err    error
}

func newHealth() *health { return &health{failed: make(chan struct{})} }

func (h *health) fail(cause error) {
	h.once.Do(func() {
		h.err = fmt.Errorf("the store failed: %w", cause)
		close(h.failed)
	})
}

// Failed is closed when the store has failed. Calls under way may never return.
func (h *health) Failed() <-chan struct{} { return h.failed }

// Err says why the store has failed, or is nil.
func (h *health) Err() error {
	select {
	case <-h.failed:
		return h.err
	default:
		return nil
	}
}

// catch, when deferred, makes a failure of *err or of an error that Pebble panics with.
func (h *health) catch(err *error) {
	if cause := recover(); cause != nil {
		thrown, isError := cause.(error)
		if _, isBug := cause.(runtime.Error); isBug || !isError {
			panic(cause)
		}
		*err = thrown
	}
	if *err != nil {
		h.fail(*err)
	}
	*err = h.Err()
}

// unlessFailed runs work that never returns if the disk fails meanwhile.
func (h *health) unlessFailed(work func() error) error {
	done := make(chan struct{})
	go func() {
		defer close(done)
		var err error
		defer h.catch(&err)
		err = work()
	}()
	select {
	case <-done:
	case <-h.failed:
	}
	return h.Err()
}

type pebbleLogger struct{ *health }

func (pebbleLogger) Infof(string, ...any)  {}
func (pebbleLogger) Errorf(string, ...any) {}

// Fatalf may return only to a commit, whose caller looks at Err next. Anywhere
// else Pebble must not go on.
func (l pebbleLogger) Fatalf(format string, args ...any) {
	l.fail(fmt.Errorf(format, args...))
	if !strings.Contains(format, "commit error") {
		select {}
	}
}

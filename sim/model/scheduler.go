package model

import (
	"cmp"
	"iter"
	"slices"
	"sync/atomic"
	"time"
)

// scheduler runs coroutines one at a time, in the order of the virtual clock.
// Since nothing runs in parallel, a seed decides every interleaving.
type scheduler struct {
	now     time.Duration // since the start
	waiting []*task       // the next one last
	shared  atomic.Int64  // now, for other goroutines
}

var epoch = time.Date(2026, time.January, 5, 9, 0, 0, 0, time.UTC)

func (s *scheduler) wallTime() time.Time { return epoch.Add(time.Duration(s.shared.Load())) }

func (s *scheduler) moveTo(now time.Duration) {
	s.now = now
	s.shared.Store(int64(now))
}

type task struct {
	wake   time.Duration
	resume func() (struct{}, bool)
	stop   func()
	yield  func(struct{}) bool
	ended  func()
}

// killed unwinds a task from the sleep in which it was stopped.
type killed struct{}

// start runs body after a delay. ended, if set, is called when it returns or is killed.
func (s *scheduler) start(delay time.Duration, body func(*task), ended func()) *task {
	t := &task{ended: ended}
	t.resume, t.stop = iter.Pull(func(yield func(struct{}) bool) {
		defer func() {
			if cause := recover(); cause != nil && cause != (killed{}) {
				panic(cause)
			}
		}()
		t.yield = yield
		body(t)
	})
	s.wakeIn(t, delay)
	return t
}

// wakeIn queues t behind the tasks that wake no later.
func (s *scheduler) wakeIn(t *task, d time.Duration) {
	t.wake = s.now + d
	i, _ := slices.BinarySearchFunc(s.waiting, t.wake, func(other *task, wake time.Duration) int {
		return cmp.Compare(wake, other.wake)
	})
	s.waiting = slices.Insert(s.waiting, i, t)
}

// park suspends the running task until someone wakes it.
func (t *task) park() {
	if !t.yield(struct{}{}) {
		panic(killed{})
	}
}

func (s *scheduler) sleep(t *task, d time.Duration) {
	s.wakeIn(t, d)
	t.park()
}

// next runs one task up to its next sleep, unless none wakes by the deadline, to which it then moves.
func (s *scheduler) next(deadline time.Duration) bool {
	last := len(s.waiting) - 1
	if last < 0 || s.waiting[last].wake > deadline {
		s.moveTo(deadline)
		return false
	}
	t := s.waiting[last]
	s.waiting = s.waiting[:last]
	s.moveTo(t.wake)
	if _, alive := t.resume(); !alive && t.ended != nil {
		t.ended()
	}
	return true
}

// kill ends a task other than the running one.
func (s *scheduler) kill(t *task) {
	s.waiting = slices.DeleteFunc(s.waiting, func(other *task) bool { return other == t })
	t.stop()
	if t.ended != nil {
		t.ended()
	}
}

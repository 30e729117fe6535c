package model

import (
	"cmp"
	"iter"
	"slices"
	"time"
)

// scheduler runs coroutines one at a time, in the order of the virtual clock.
// Since nothing runs in parallel, a seed decides every interleaving.
type scheduler struct {
	now     time.Duration // since the start
	waiting []*task       // the next one last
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

// nextWake returns when the next task wakes, or the deadline if that is sooner.
func (s *scheduler) nextWake(deadline time.Duration) time.Duration {
	if len(s.waiting) == 0 {
		return deadline
	}
	return min(deadline, s.waiting[len(s.waiting)-1].wake)
}

// next runs one task up to its next sleep, unless none wakes by the deadline.
func (s *scheduler) next(deadline time.Duration) bool {
	last := len(s.waiting) - 1
	if last < 0 || s.waiting[last].wake > deadline {
		return false
	}
	t := s.waiting[last]
	s.waiting = s.waiting[:last]
	s.now = t.wake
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

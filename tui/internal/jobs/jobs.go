// Package jobs keeps the store out of Update. One job runs at a time, and a key waits until the jobs and the reading
// of the keys before it are done. So a key acts on what those left on the screen, however fast it is typed.
//
// The exception is a long job that turns out slow, such as a huge sweep. Keys, readings and queries then go on beside
// it, and other jobs line up behind it.
package jobs

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"sync/atomic"

	tea "github.com/charmbracelet/bubbletea"
)

// Work runs off the main loop.
type Work func(context.Context) Done

// Done is the message that work has ended. The main loop calls it.
type Done func()

// Kind says what waits for a job.
type Kind uint8

// The kinds of jobs.
const (
	Short      Kind = iota // keys wait for it
	Query                  // is short and only reads, so it need not wait for a slow job
	Long                   // may take seconds: keys wait only a moment, and then work beside it
	Background             // nothing waits for it, so it must not change the store
)

// SlowAfter is the number of ticks after which the screen says that it is waiting.
const SlowAfter = 2

// Scheduler decides when jobs, readings and keys have their turn.
type Scheduler struct {
	Ctx     context.Context
	Ticks   int
	Started int // jobs and readings so far
	// Inputs are the keys and clicks that wait.
	Inputs []func()
	// Stale asks for a reading that keys wait for, and Outdated for one that gives way to them.
	Stale, Outdated bool

	queue                 []*task
	job, slowJob, reading *task
	commands              []tea.Cmd // for Bubble Tea to start
	progress              atomic.Value
}

type task struct {
	kind      Kind
	work      Work
	startedAt int // in ticks
	cancel    context.CancelFunc
}

// Add lines a job up.
func (s *Scheduler) Add(kind Kind, work Work) {
	t := &task{kind: kind, work: work}
	if kind == Background {
		s.start(t, func(done Done) { done() })
	} else {
		s.queue = append(s.queue, t)
	}
}

func (s *Scheduler) start(t *task, finish func(Done)) {
	ctx, cancel := context.WithCancel(s.Ctx)
	s.Started++
	t.startedAt, t.cancel = s.Ticks, cancel
	s.commands = append(s.commands, func() tea.Msg {
		defer cancel()
		done := t.work(ctx)
		return Done(func() { finish(done) })
	})
}

// Advance starts what is next, for as long as anything may start. read returns the reading for the next frame.
func (s *Scheduler) Advance(read func() Work) {
	mayStart := func(t *task) bool { return s.job == nil && (s.slowJob == nil || t.kind == Query) }
	for {
		switch next := slices.IndexFunc(s.queue, mayStart); {
		case next >= 0:
			s.startJob(s.queue[next])
			s.queue = slices.Delete(s.queue, next, next+1)
		case s.Blocked():
			return
		case s.Stale:
			s.startReading(&task{kind: Query, work: read()})
		case len(s.Inputs) > 0:
			s.DropReading()
			act := s.Inputs[0]
			s.Inputs = s.Inputs[1:]
			act()
		case s.Outdated && s.reading == nil:
			s.startReading(&task{kind: Background, work: read()})
		default:
			return
		}
	}
}

// TakeCommands hands over the work that has been started.
func (s *Scheduler) TakeCommands() []tea.Cmd {
	commands := s.commands
	s.commands = nil
	return commands
}

func (s *Scheduler) startJob(t *task) {
	s.DropReading()
	if s.slowJob == nil {
		s.SetProgress("")
	}
	s.job = t
	s.start(t, func(done Done) {
		if t == s.job {
			s.job = nil
		} else {
			s.slowJob = nil
		}
		s.DropReading()
		s.Stale = true
		done()
	})
}

func (s *Scheduler) startReading(t *task) {
	s.DropReading()
	s.reading, s.Stale, s.Outdated = t, false, false
	s.start(t, func(done Done) {
		if t == s.reading { // or else it was dropped
			s.reading = nil
			done()
		}
	})
}

// DropReading gives up a reading, because the panes that it copied are about to change.
func (s *Scheduler) DropReading() {
	if s.reading != nil {
		s.reading.cancel()
		s.reading, s.Outdated = nil, true
	}
}

// Blocked reports whether keys must wait.
func (s *Scheduler) Blocked() bool {
	return s.job != nil || s.reading != nil && s.reading.kind != Background
}

// Idle reports whether no job runs.
func (s *Scheduler) Idle() bool { return s.slowJob == nil && !s.Blocked() }

// Tick lets keys go on beside a long job once that is slow.
func (s *Scheduler) Tick() {
	s.Ticks++
	if s.isSlow(s.job) && s.job.kind == Long {
		s.slowJob, s.job = s.job, nil
	}
}

func (s *Scheduler) isSlow(t *task) bool {
	return t != nil && t.kind != Background && s.Ticks-t.startedAt >= SlowAfter
}

// CancelSlow cancels what the user is waiting for, with the keys and long jobs behind it. It reports whether there is
// any such thing.
func (s *Scheduler) CancelSlow() bool {
	for _, t := range []*task{s.reading, s.job, s.slowJob} {
		if s.isSlow(t) {
			t.cancel()
			s.Inputs, s.queue = nil, s.withoutLongJobs()
			return true
		}
	}
	return false
}

func (s *Scheduler) withoutLongJobs() []*task {
	return slices.DeleteFunc(slices.Clone(s.queue), func(t *task) bool { return t.kind == Long })
}

// SetProgress may be called by any job.
func (s *Scheduler) SetProgress(text string) { s.progress.Store(text) }

// Status says how what the user is waiting for is getting on, or is "" if there is no such thing.
func (s *Scheduler) Status() string {
	if !slices.ContainsFunc([]*task{s.reading, s.job, s.slowJob}, s.isSlow) {
		return ""
	}
	progress, _ := s.progress.Load().(string)
	status := cmp.Or(progress, "working") + "…"
	if waiting := len(s.queue) - len(s.withoutLongJobs()); waiting > 0 {
		status += fmt.Sprintf(" (%d more waiting)", waiting)
	}
	return status
}

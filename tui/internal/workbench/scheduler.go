package workbench

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync/atomic"

	tea "github.com/charmbracelet/bubbletea"

	"github.com/indexq/indexq/engine/queue"
	"github.com/indexq/indexq/tui/internal/pane"
)

// scheduler keeps the store out of Update. One job runs at a time, and a key waits until the jobs and the reading of
// the keys before it are done. So a key acts on what those left on the screen, however fast it is typed.
//
// The exception is a long job that turns out slow, such as a huge sweep. Keys, readings and queries then go on beside
// it, and other jobs line up behind it.
type scheduler struct {
	ctx      context.Context
	ticks    int
	started  int       // tasks so far
	inputs   []tea.Msg // keys and clicks that wait
	queue    []*task
	job      *task
	slowJob  *task
	reading  *task
	commands []tea.Cmd // for Bubble Tea to start
	// stale asks for a reading that keys wait for, and outdated for one that gives way to them.
	stale, outdated bool
	// retry asks for a reading at the next tick, so that one that keeps failing cannot spin.
	retry    bool
	progress atomic.Pointer[string]
}

type task struct {
	run       pane.Job
	workspace *workspace
	long      bool
	readOnly  bool
	// background says that keys never wait for it.
	background bool
	isReading  bool
	startedAt  int // in ticks
	cancel     context.CancelFunc
}

// outcome is a task that has ended.
type outcome struct {
	task *task
	msg  pane.Msg
	err  error
}

// slowAfter is the number of ticks after which the screen says that it is waiting.
const slowAfter = 2

func (s *scheduler) setProgress(text string) { s.progress.Store(&text) }

// status says how a slow task is getting on.
func (s *scheduler) status() string {
	status := "working…"
	if progress := s.progress.Load(); progress != nil && *progress != "" {
		status = *progress + "…"
	}
	waiting := 0
	for _, t := range s.queue {
		if t.long {
			waiting++
		}
	}
	if waiting > 0 {
		status += fmt.Sprintf(" (%d more waiting)", waiting)
	}
	return status
}

func (s *scheduler) emit(command tea.Cmd) {
	if command != nil {
		s.commands = append(s.commands, command)
	}
}

func (s *scheduler) takeCommands() []tea.Cmd {
	commands := s.commands
	s.commands = nil
	return commands
}

func (s *scheduler) enqueue(t *task) { s.queue = append(s.queue, t) }

func (s *scheduler) start(t *task) *task {
	ctx, cancel := context.WithCancel(s.ctx)
	s.started++
	t.startedAt, t.cancel = s.ticks, cancel
	s.emit(func() tea.Msg {
		defer cancel()
		msg, err := t.run(ctx)
		return outcome{task: t, msg: msg, err: err}
	})
	return t
}

// dropReading gives up a reading, because the panes that it copied are about to change.
func (s *scheduler) dropReading() {
	if s.reading != nil {
		s.reading.cancel()
		s.reading = nil
		s.outdated = true
	}
}

func (s *scheduler) isSlow(t *task) bool {
	return t != nil && !t.background && s.ticks-t.startedAt >= slowAfter
}

// slowTask returns what the user is waiting for, or nil.
func (s *scheduler) slowTask() *task {
	for _, t := range []*task{s.reading, s.job, s.slowJob} {
		if s.isSlow(t) {
			return t
		}
	}
	return nil
}

// blocked reports whether keys must wait.
func (s *scheduler) blocked() bool {
	return s.job != nil || s.reading != nil && !s.reading.background
}

func (s *scheduler) idle() bool { return s.slowJob == nil && !s.blocked() }

func (s *scheduler) tick() {
	s.ticks++
	if s.isSlow(s.job) && s.job.long {
		s.slowJob, s.job = s.job, nil
	}
}

// nextJob returns the place in the queue of the job that may start now, or -1.
func (s *scheduler) nextJob() int {
	return slices.IndexFunc(s.queue, func(t *task) bool { return s.job == nil && (s.slowJob == nil || t.readOnly) })
}

func (s *scheduler) startJob(place int) {
	s.dropReading()
	if s.slowJob == nil {
		s.setProgress("")
	}
	s.job = s.start(s.queue[place])
	s.queue = slices.Delete(s.queue, place, place+1)
}

// advance starts what is next, for as long as anything may start.
func (m *model) advance() {
	s := &m.work
	for m.terminal.width > 0 && !m.quitting {
		switch next := s.nextJob(); {
		case next >= 0:
			s.startJob(next)
		case s.blocked():
			return
		case s.stale:
			m.startReading(false)
		case len(s.inputs) > 0:
			s.dropReading()
			input := s.inputs[0]
			s.inputs = s.inputs[1:]
			m.act(input)
		case s.outdated && s.reading == nil:
			m.startReading(true)
		default:
			m.route(m.current.diagnose(s))
			return
		}
	}
}

func (m *model) startReading(background bool) {
	s := &m.work
	s.dropReading()
	s.stale, s.outdated = false, false
	s.reading = s.start(&task{run: m.read(), workspace: m.current, isReading: true, background: background})
}

// finish takes what a task has returned.
func (m *model) finish(o outcome) {
	s := &m.work
	switch {
	case o.task == s.job:
		s.dropReading()
		s.job, s.stale = nil, true
	case o.task == s.slowJob:
		s.dropReading()
		s.slowJob, s.stale = nil, true
	case o.task == s.reading:
		s.reading = nil
	case o.task.isReading:
		return // it was dropped
	}
	if o.task.workspace.closed {
		return // its lesson or simulation has been left
	}
	refusal, refused := errors.AsType[*queue.Refusal](o.err)
	switch {
	case o.err == nil:
		m.route(o.msg)
		return
	case s.ctx.Err() != nil:
		m.quitting = true
	case refused:
		m.route(pane.Tell("Not possible", refusal.Message+"."))
	case errors.Is(o.err, context.Canceled):
		m.route(pane.Tell("Cancelled", "The work was cancelled."))
	default:
		m.failure = o.err
	}
	if o.task.isReading {
		// Only a filter or a rewind makes a reading slow or impossible. The next tick reads without them.
		m.route(pane.ReadingAbandoned{})
		m.current.rewoundTo = nil
		s.retry = true
	}
}

package tui

import (
	"context"
	"errors"
	"sync/atomic"

	tea "github.com/charmbracelet/bubbletea"

	"github.com/indexq/indexq/engine"
)

// job runs off the main loop, and returns what to do back on it.
type job func(ctx context.Context) (apply func(), err error)

// work keeps I/O out of Update. One job runs at a time, and a key waits until
// the jobs and the reading of the keys before it are done. So a key always acts
// on what those left on the screen, however fast it is typed.
type work struct {
	ctx  context.Context
	jobs []job
	keys []tea.KeyMsg
	// stale asks for a reading that keys wait for, and outdated for one that gives way to them.
	stale, outdated bool
	running         *running
	diagnosing      bool
	progress        progress
	quitting        bool
}

type running struct {
	cancel     context.CancelFunc
	background bool
	reading    bool
	since      int // in ticks
}

type finished struct {
	running *running // nil for the doctor, who works beside the jobs
	apply   func()
	err     error
}

type progress struct{ text atomic.Pointer[string] }

func (p *progress) set(text string) { p.text.Store(&text) }

func (w *work) busy() bool { return w.running != nil && !w.running.background }

func (w *work) do(j job) { w.jobs = append(w.jobs, j) }

func (m *model) queueKey(key tea.KeyMsg) {
	switch {
	case key.Type == tea.KeyCtrlC:
		m.quitting = true
	case key.Type == tea.KeyEsc && m.slow():
		m.running.cancel()
		m.keys = nil
	case key.Type == tea.KeyRunes && !key.Paste:
		// Keys typed in a burst arrive as one message. After an escape they arrive as alt.
		if key.Alt {
			m.keys = append(m.keys, tea.KeyMsg{Type: tea.KeyEsc})
		}
		for _, r := range key.Runes {
			m.keys = append(m.keys, tea.KeyMsg{Type: tea.KeyRunes, Runes: []rune{r}})
		}
	default:
		m.keys = append(m.keys, key)
	}
}

// slow reports whether the screen has had time to say that it is waiting.
func (m *model) slow() bool { return m.busy() && m.ticks-m.running.since > 1 }

// pump starts what is next, if anything may start.
func (m *model) pump() tea.Cmd {
	for m.width > 0 && !m.busy() && !m.quitting {
		switch {
		// A key slips in between the steps of whatever is playing, since a tick adds a job only when none runs.
		case len(m.jobs) > 0:
			next := m.jobs[0]
			m.jobs, m.stale = m.jobs[1:], true
			return m.start(next, &running{})
		case m.stale:
			m.stale, m.outdated = false, false
			return m.start(m.read(), &running{reading: true})
		case len(m.keys) > 0:
			key, typing := m.keys[0], m.overlay
			m.keys = m.keys[1:]
			m.press(key)
			m.stale = typing == nil || m.overlay != typing
		case m.outdated && m.running == nil:
			m.outdated = false
			return m.start(m.read(), &running{reading: true, background: true})
		default:
			return nil
		}
	}
	return nil
}

func (m *model) start(j job, r *running) tea.Cmd {
	if m.running != nil {
		m.running.cancel()
	}
	ctx, cancel := context.WithCancel(m.ctx)
	r.cancel, r.since, m.running = cancel, m.ticks, r
	m.progress.set("")
	return func() tea.Msg {
		defer cancel()
		apply, err := j(ctx)
		return finished{r, apply, err}
	}
}

func (m *model) finish(f finished) {
	if f.running != nil {
		if f.running != m.running {
			return // a reading that gave way to a key
		}
		m.running = nil
	}
	refusal, refused := errors.AsType[*engine.Refusal](f.err)
	switch {
	case f.err == nil:
		f.apply()
	case refused, errors.Is(f.err, context.Canceled):
		if m.tell("Cancelled", "The work was cancelled."); refused {
			m.tell("Not possible", refusal.Message+".")
		}
		// Only a filter or a rewind makes a reading slow or impossible.
		if f.running.reading {
			m.queues.filter, m.calls.filter, m.rewound, m.stale = noFilter, noFilter, nil, true
		}
	default:
		m.failure = f.err
	}
}

// diagnosis is the state of the world that the findings are for.
type diagnosis struct {
	seq     uint64
	now     engine.Time
	ignored int
}

// diagnose runs beside the jobs, because a long journal takes the doctor a moment.
func (m *model) diagnose() tea.Cmd {
	s, wanted := m.stage, diagnosis{m.now.newest, m.now.time, m.doctor.ignoreChanges}
	if m.diagnosing || wanted == s.diagnosed {
		return nil
	}
	m.diagnosing = true
	return func() tea.Msg {
		findings, err := s.world.Doctor.Findings()
		ignored := s.world.Doctor.Ignored()
		if errors.Is(err, engine.ErrClosed) {
			err = nil // its stage has been left
		}
		return finished{err: err, apply: func() { m.diagnosing, s.diagnosed, s.findings, s.doctor.ignored = false, wanted, findings, ignored }}
	}
}

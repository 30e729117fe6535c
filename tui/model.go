package tui

import (
	"context"
	"slices"
	"time"

	tea "github.com/charmbracelet/bubbletea"

	"github.com/indexq/indexq/engine/doctor"
	"github.com/indexq/indexq/engine/rest"
	"github.com/indexq/indexq/sim/script"
)

// pane is one of the numbered screens.
type pane interface {
	name() string
	bindings() []binding
	// reader copies what it needs of the pane, and returns the reading that is done off the main loop.
	reader(m *model) reading
	view(m *model, width, height int) []string
}

// static is for a pane that reads nothing from the store.
type static struct{}

func (static) reader(*model) reading {
	return func(*look) (func(), error) { return func() {}, nil }
}

// overlay takes all keys until it closes.
type overlay interface {
	press(m *model, key tea.KeyMsg)
	// cover draws over the screen's lines.
	cover(m *model, screen []string) []string
}

// stage is a world with what the screen knows about it. A lesson or a
// simulation has a stage of its own, and leaves the user's store alone.
type stage struct {
	world   *script.World
	session *script.Session
	source  string
	// sourceChosen stops the screen from following a connector to its data source.
	sourceChosen bool

	queues    *queuesPane
	traversal *traversalPane
	calls     *callsPane
	doctor    *doctorPane

	now       moment
	rewound   *uint64 // the call after which the tables are shown
	calm      uint64  // rows changed after this call are highlighted
	findings  []doctor.Finding
	diagnosed diagnosis
	report    report
	close     func() error // nil for the user's own
}

type model struct {
	*stage
	work
	home       *stage
	simulation *simPane
	lesson     *lessonState // nil unless one is open
	front      int
	overlay    overlay
	history    []string // of the prompt

	server        *rest.Server
	url, warning  string
	width, height int
	ticks         int
	failure       error
}

func (m *model) newStage(w *script.World) *stage {
	s := &stage{world: w, session: w.NewSession(), source: script.FirstSource, calm: w.Engine.Seq(),
		queues: &queuesPane{marks: map[string]bool{}}, traversal: &traversalPane{speed: 1, folder: w.Folder != nil}, calls: &callsPane{}, doctor: &doctorPane{}}
	s.session.Progress = m.progress.set
	return s
}

func newModel(ctx context.Context, w *script.World, o Options) (*model, error) {
	if o.Sample {
		if err := w.FillWithSample(ctx); err != nil {
			return nil, err
		}
	}
	m := &model{work: work{ctx: ctx, stale: true}, simulation: newSimPane(o.Seed)}
	m.home = m.newStage(w)
	m.stage = m.home
	if w.Folder != nil {
		m.show("traversal")
	}
	m.welcome()
	if o.Lesson != nil {
		m.openLesson(*o.Lesson, o.Play, nil)
	} else if o.Course {
		m.chooseLesson()
	}
	return m, nil
}

func (m *model) panes() []pane {
	all := []pane{m.queues, m.traversal, m.calls, m.doctor, m.simulation}
	if m.simulation.run != nil {
		all[1] = noTraversal{}
	}
	return all
}

func (m *model) pane() pane { return m.panes()[m.front] }

func (m *model) show(name string) {
	m.front = slices.IndexFunc(m.panes(), func(p pane) bool { return p.name() == name })
}

// enter changes the stage, and closes a guest that it leaves.
func (m *model) enter(next *stage) {
	if closeOld := m.close; closeOld != nil {
		m.do(func(context.Context) (func(), error) { return func() {}, closeOld() })
	}
	m.stage, m.lesson, m.simulation.run = next, nil, nil
}

const tickLength = 100 * time.Millisecond

type tick struct{}

func nextTick() tea.Cmd { return tea.Tick(tickLength, func(time.Time) tea.Msg { return tick{} }) }

func (m *model) Init() tea.Cmd { return nextTick() }

func (m *model) Update(msg tea.Msg) (tea.Model, tea.Cmd) {
	if _, isTick := msg.(tick); isTick {
		return m, tea.Batch(append(m.handle(msg), nextTick())...)
	}
	return m, tea.Batch(m.handle(msg)...)
}

func (m *model) handle(msg tea.Msg) []tea.Cmd {
	switch msg := msg.(type) {
	case tea.WindowSizeMsg:
		m.width, m.height, m.stale = msg.Width, msg.Height, true
	case tea.KeyMsg:
		m.queueKey(msg)
	case tick:
		m.tick()
	case finished:
		m.finish(msg)
	}
	commands := []tea.Cmd{m.pump(), m.diagnose()}
	if m.quitting || m.failure != nil {
		return []tea.Cmd{tea.Quit}
	}
	return commands
}

func (m *model) tick() {
	m.ticks++
	if m.busy() {
		return
	}
	if m.overlay == nil && m.rewound == nil {
		m.traversal.tick(m)
		m.simulation.tick(m)
		m.lesson.tick(m)
	}
	second := m.ticks%10 == 0
	changed := m.world.Engine.Seq() != m.now.newest || m.world.Debugger.Version() != m.now.debuggerVersion
	m.outdated = m.outdated || changed || second && (!m.now.manual || m.world.Folder != nil)
	if second && changed {
		m.calm = m.now.newest
	}
}

func (m *model) press(key tea.KeyMsg) {
	if m.overlay != nil {
		m.overlay.press(m, key)
		return
	}
	for _, b := range m.bindings() {
		if slices.Contains(b.keys, key.String()) {
			b.run(m)
			return
		}
	}
}

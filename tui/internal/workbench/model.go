package workbench

import (
	"context"
	"fmt"
	"time"

	tea "github.com/charmbracelet/bubbletea"

	"github.com/indexq/indexq/sim/app"
	"github.com/indexq/indexq/sim/lessons"
	"github.com/indexq/indexq/sim/script"
	"github.com/indexq/indexq/tui/internal/dialog"
	"github.com/indexq/indexq/tui/internal/pane"
	"github.com/indexq/indexq/tui/internal/panes"
)

// model is the root of the Bubble Tea program.
type model struct {
	options  Options
	terminal terminal
	endpoint endpoint
	attached attachment
	work     scheduler

	current *workspace
	dialog  pane.Dialog // nil unless one is open
	lesson  *playback   // nil unless one is open
	course  course
	prompt  commandPrompt

	quitting bool
	failure  error
}

// The requests that only the workbench's own keys make.
type (
	askToQuit       struct{}
	quit            struct{}
	suspend         struct{}
	showLessons     struct{}
	showHelp        struct{}
	leaveSimulation struct{}
	// enterLesson replaces whatever lesson or simulation is on screen.
	enterLesson struct{ playback *playback }
	lessonDone  struct{ lesson lessons.Lesson }
)

func newModel(ctx context.Context, a *app.App, options Options) (*model, error) {
	if options.Sample {
		if err := script.FillWithSample(ctx, a); err != nil {
			return nil, err
		}
	}
	m := &model{options: options, work: scheduler{ctx: ctx, stale: true}, current: newWorkspace(a)}
	m.current.panel.welcome = true
	switch {
	case options.Lesson != nil:
		if err := CheckScript(*options.Lesson); err != nil {
			return nil, err
		}
		m.route(startLesson(*options.Lesson, options.pace()))
	case options.Connector != nil:
		m.current.front, m.current.panel.welcome = m.current.tabIndex(panes.Runs), false
	case a.Folder != nil:
		m.current.front = m.current.tabIndex(panes.Traversal)
	}
	return m, nil
}

const tickLength = time.Second / pane.TicksPerSecond

type tick struct{}

func nextTick() tea.Cmd { return tea.Tick(tickLength, func(time.Time) tea.Msg { return tick{} }) }

// Init implements tea.Model.
func (m *model) Init() tea.Cmd { return tea.Batch(nextTick(), m.terminal.enableMouse()) }

// Update implements tea.Model.
func (m *model) Update(msg tea.Msg) (tea.Model, tea.Cmd) {
	commands := m.handle(msg)
	if _, isTick := msg.(tick); isTick {
		commands = append(commands, nextTick())
	}
	return m, tea.Batch(commands...)
}

// handle is Update without the timer.
func (m *model) handle(msg tea.Msg) []tea.Cmd {
	switch msg := msg.(type) {
	case tea.WindowSizeMsg:
		m.resize(msg)
	case tea.KeyMsg:
		m.receiveKey(msg)
	case tea.MouseMsg:
		m.receiveMouse(msg)
	case tea.ResumeMsg:
		m.work.emit(m.terminal.enableMouse())
	case tick:
		m.tick()
	case outcome:
		m.finish(msg)
	}
	m.followConnector()
	m.advance()
	if m.quitting || m.failure != nil {
		return []tea.Cmd{tea.Quit}
	}
	return m.work.takeCommands()
}

func (m *model) resize(size tea.WindowSizeMsg) {
	first := m.terminal.width == 0
	m.terminal.width, m.terminal.height = size.Width, size.Height
	m.work.stale = true
	if m.dialog != nil {
		m.dialog.Resize(m.dialogSize())
	}
	if first && m.options.Course {
		m.route(showLessons{})
	}
}

func (m *model) tick() {
	m.work.tick()
	w := m.current
	w.largeCall, w.busy = w.app.Engine.Busy()
	if m.work.idle() && m.dialog == nil && w.rewoundTo == nil && !m.terminal.tooSmall() {
		m.route(pane.Tick{Count: m.work.ticks})
		if m.lesson != nil {
			m.route(m.lesson.tick(w))
		}
	}
	if !m.work.blocked() && (w.tick(m.work.ticks) || m.work.retry) {
		m.work.outdated, m.work.retry = true, false
	}
}

// route carries out a request, or hands it to the part that does.
func (m *model) route(msg pane.Msg) {
	switch msg := msg.(type) {
	case nil:
	case pane.Batch:
		for _, one := range msg {
			m.route(one)
		}
	case pane.Apply:
		m.route(msg())
	case pane.Job:
		m.work.enqueue(&task{run: msg, workspace: m.current})
	case pane.Query:
		m.work.enqueue(&task{run: pane.Job(msg), workspace: m.current, readOnly: true})
	case pane.Refresh:
		m.work.outdated = true
	case pane.LongJob:
		m.work.enqueue(&task{run: pane.Job(msg), workspace: m.current, long: true})
	case pane.BackgroundJob:
		m.work.start(&task{run: pane.Job(msg), workspace: m.current, background: true})
	case pane.Event:
		m.route(m.current.broadcast(m.paneContext(), msg))
	case pane.Dialog:
		m.dialog = msg
		msg.Resize(m.dialogSize())
	case pane.Explanation:
		m.current.explain(msg, m.work.ticks)
	case pane.Show:
		m.route(m.showPane(string(msg)))
	case pane.Run:
		m.route(m.current.run(msg, m.work.setProgress))
	case pane.Prompt:
		m.route(m.prompt.open(m.current, string(msg)))
	case pane.Copy:
		m.route(m.terminal.copy(msg))
	case pane.Rewind, pane.Highlight, pane.ClearExplanation:
		m.current.update(msg)
	default:
		m.routeProgramRequest(msg)
	}
}

// routeProgramRequest takes the requests that concern more than the workspace on screen.
func (m *model) routeProgramRequest(msg pane.Msg) {
	switch msg := msg.(type) {
	case pane.EnterSimulation:
		m.route(leaveSimulation{})
		m.current = m.current.simulation(msg)
		m.route(m.noteForDemo(msg.Command))
	case leaveSimulation:
		m.leaveUntil(func(w *workspace) bool { return !w.simulated })
	case enterLesson:
		m.leaveUntil(func(*workspace) bool { return false })
		m.lesson = msg.playback
		m.lesson.workspace.parent = m.current
		m.current = m.lesson.workspace
	case pane.Leave:
		left := m.current
		m.leaveUntil(func(w *workspace) bool { return w != left })
	case lessonDone:
		m.route(m.course.markDone(msg.lesson))
	case showLessons:
		m.route(m.course.menu(m.options))
	case showHelp:
		m.route(helpPager(m.current.tab().Title, m.actions()))
	case suspend:
		m.work.emit(tea.Suspend)
	case askToQuit:
		m.route(m.confirmQuit())
	case quit:
		m.quitting = true
	default:
		m.failure = fmt.Errorf("a pane returned a %T, which is no request", msg)
	}
}

// leaveUntil closes lessons and simulations until it reaches a workspace to stay in, or the user's own.
func (m *model) leaveUntil(stay func(*workspace) bool) {
	for m.current.parent != nil && !stay(m.current) {
		left := m.current
		m.route(pane.StoreClosed{})
		if m.lesson != nil && m.lesson.workspace == left {
			m.lesson = nil
		}
		left.closed = true
		m.current = left.parent
		m.current.panel.clear()
		m.route(pane.Job(func(context.Context) (pane.Msg, error) { return nil, left.close() }))
	}
}

// own returns the user's own workspace, also while a lesson or a simulation is on screen.
func (m *model) own() *workspace {
	own := m.current
	for own.parent != nil {
		own = own.parent
	}
	return own
}

func (m *model) confirmQuit() pane.Msg {
	if !m.own().session.HasUnsavedWork() {
		return quit{}
	}
	lost := "The store is in memory, so your commands and captions will be lost."
	if m.own().app.Engine.Durable() {
		lost = "The store is saved, but your captions and your changes to the sample repository will be lost."
	}
	advice := "To keep them as a script, press esc and then W."
	if m.current.parent != nil {
		advice = "To keep them as a script, press esc, then X until you are back in your own store, and then W."
	}
	return &dialog.Confirm{Title: "Quit without saving?", Paragraphs: []string{lost, advice}, YesHint: "quit", Yes: quit{}}
}

package workbench

import (
	"context"
	"io"
	"time"

	tea "github.com/charmbracelet/bubbletea"

	"github.com/indexq/indexq/engine"
	"github.com/indexq/indexq/sim/app"
	"github.com/indexq/indexq/sim/script"
	"github.com/indexq/indexq/tui/internal/jobs"
	"github.com/indexq/indexq/tui/internal/keys"
	"github.com/indexq/indexq/tui/internal/panes"
)

// The smallest screen that the workbench can draw on.
const (
	MinWidth  = 60
	MinHeight = 18
)

// model is the root of the Bubble Tea program.
type model struct {
	*panes.Screen
	options Options
	size    tea.WindowSizeMsg // zero until the terminal has told it
	mouse   tea.Cmd           // turns the mouse on, or is nil

	// exposed says that the API is served beyond loopback.
	exposed bool
	// busy says that largeCall was under way at the last tick.
	busy      bool
	largeCall engine.Work

	lesson  *playback // of the current workspace, if that is InLesson
	history []string  // of the command prompt
	// lessonsDone are their names. With savesLessons, they are also kept beside the user's settings.
	lessonsDone  []string
	savesLessons bool
}

func newModel(ctx context.Context, a *app.App, options Options) (*model, error) {
	if options.Sample {
		if err := script.FillWithSample(ctx, a); err != nil {
			return nil, err
		}
	}
	m := &model{options: options}
	m.Screen = &panes.Screen{
		Work:     &jobs.Scheduler{Ctx: ctx, Stale: true},
		Prompt:   m.commandPrompt,
		Terminal: io.Discard,
		Seed:     options.Seed,
		MotionOn: options.Motion,
	}
	w := m.NewWorkspace(a)
	m.Current, m.Own, w.Panel.Welcome = w, w, options.Connector == nil
	switch {
	case options.Lesson != nil:
		m.play(options)
		return m, CheckScript(*options.Lesson)
	case options.Connector != nil:
		w.Front = panes.Runs
	case a.Folder != nil:
		w.Front = panes.Traversal
	}
	return m, nil
}

const tickLength = time.Second / panes.TicksPerSecond

type tick struct{}

func nextTick() tea.Cmd { return tea.Tick(tickLength, func(time.Time) tea.Msg { return tick{} }) }

// Init implements tea.Model.
func (m *model) Init() tea.Cmd { return tea.Batch(nextTick(), m.mouse) }

// Update implements tea.Model.
func (m *model) Update(msg tea.Msg) (tea.Model, tea.Cmd) {
	commands := m.handle(msg)
	switch msg.(type) {
	case tick:
		commands = append(commands, nextTick())
	case tea.ResumeMsg:
		commands = append(commands, m.mouse)
	}
	return m, tea.Batch(commands...)
}

// handle is Update without the timer.
func (m *model) handle(msg tea.Msg) []tea.Cmd {
	switch msg := msg.(type) {
	case tea.WindowSizeMsg:
		m.size, m.Work.Stale = msg, true
	case tea.KeyMsg:
		if msg.Type == tea.KeyCtrlZ {
			return []tea.Cmd{tea.Suspend}
		}
		m.receiveKey(msg)
	case tea.MouseMsg:
		m.receiveMouse(msg)
	case tick:
		m.tick()
	case jobs.Done:
		msg()
	}
	m.followConnector()
	if m.size.Width > 0 {
		m.Work.Advance(m.read)
	}
	if !m.Work.Blocked() && !m.Work.Stale {
		m.Current.Diagnose()
	}
	if m.Quitting || m.Failure != nil {
		return []tea.Cmd{tea.Quit}
	}
	return m.Work.TakeCommands()
}

// read returns the reading for the next frame.
func (m *model) read() jobs.Work {
	m.layOut()
	reading, height := m.Current.Reading(), m.Height
	return func(ctx context.Context) jobs.Done {
		keep := reading(ctx)
		return func() {
			keep()
			// The pane has read too many rows or too few if a banner or the panel has come or gone.
			m.layOut()
			m.Work.Stale = m.Work.Stale || m.Height != height
		}
	}
}

func (m *model) tick() {
	m.Work.Tick()
	w := m.Current
	m.largeCall, m.busy = w.App.Engine.Busy()
	if m.Work.Idle() && m.Dialog == nil && w.RewoundTo == nil && !m.tooSmall() {
		w.Play()
		if w.InLesson {
			m.lesson.tick()
		}
	}
	if !m.Work.Blocked() && w.NeedsReading() {
		m.Work.Outdated = true
	}
}

func (m *model) tooSmall() bool {
	return m.size.Width > 0 && (m.size.Width < MinWidth || m.size.Height < MinHeight)
}

// receiveKey acts at once on the keys that must work while others wait, and lines up the rest.
func (m *model) receiveKey(pressed tea.KeyMsg) {
	press := func(key tea.KeyMsg) { m.lineUp(func() { m.press(key) }) }
	switch {
	case pressed.Type == tea.KeyCtrlC, m.tooSmall() && pressed.String() == "q" && !m.Own.Session.HasUnsavedWork():
		m.Quitting = true
	case m.tooSmall():
	case pressed.Type == tea.KeyEsc && (m.Dialog == nil || m.Work.Blocked()) && m.Work.CancelSlow():
	case pressed.Type == tea.KeyRunes && !pressed.Paste:
		// Keys typed in a burst arrive as one message. After an escape they arrive as alt.
		if pressed.Alt {
			press(tea.KeyMsg{Type: tea.KeyEsc})
		}
		for _, r := range pressed.Runes {
			press(tea.KeyMsg{Type: tea.KeyRunes, Runes: []rune{r}})
		}
	default:
		press(pressed)
	}
}

// receiveMouse turns the wheel into arrow keys.
func (m *model) receiveMouse(mouse tea.MouseMsg) {
	switch {
	case mouse.Action != tea.MouseActionPress:
	case mouse.Button == tea.MouseButtonWheelDown:
		m.receiveKey(tea.KeyMsg{Type: tea.KeyDown})
	case mouse.Button == tea.MouseButtonWheelUp:
		m.receiveKey(tea.KeyMsg{Type: tea.KeyUp})
	case mouse.Button == tea.MouseButtonLeft:
		m.lineUp(func() { m.click(mouse.X, mouse.Y) })
	}
}

// lineUp carries out a key or a click when its turn has come.
func (m *model) lineUp(act func()) {
	m.Work.Inputs = append(m.Work.Inputs, func() {
		if m.tooSmall() || m.Quitting {
			return // that came about while it waited
		}
		before := m.Dialog
		m.layOut()
		act()
		// A filter changes the rows as it is typed, but the next letter must not wait for them.
		stillTyping := before != nil && m.Dialog == before
		m.Work.Outdated, m.Work.Stale = true, m.Work.Stale || !stillTyping
	})
}

func (m *model) press(pressed tea.KeyMsg) {
	if open := m.Dialog; open != nil {
		if open.Press(pressed, m.dialogSize()) && m.Dialog == open { // it may have opened the next
			m.Dialog = nil
		}
	} else if action, ok := keys.Find(m.actions(), pressed); ok {
		action.Do()
	} else {
		m.explainUnboundKey(pressed)
	}
}

func (m *model) click(x, y int) {
	switch top := 1 + len(m.banners()); {
	case m.Dialog != nil || m.Current.Presenting:
	case y == 0:
		m.clickTab(x)
	case y >= top && y-top < m.Height:
		m.Current.Pane().Click(x, y-top)
	}
}

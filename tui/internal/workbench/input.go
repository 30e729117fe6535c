package workbench

import (
	"context"
	"io"
	"slices"

	"github.com/charmbracelet/bubbles/key"
	tea "github.com/charmbracelet/bubbletea"
	"github.com/charmbracelet/x/ansi"

	"github.com/indexq/indexq/tui/internal/pane"
	"github.com/indexq/indexq/tui/internal/ui"
)

// receiveKey acts at once on the keys that must work while others wait, and lines up the rest.
func (m *model) receiveKey(pressed tea.KeyMsg) {
	s, unsaved := &m.work, m.own().session.HasUnsavedWork()
	switch {
	case pressed.Type == tea.KeyCtrlC, m.terminal.tooSmall() && key.Matches(pressed, quitKey) && !unsaved:
		m.route(quit{})
	case key.Matches(pressed, suspendKey):
		m.route(suspend{})
	case m.terminal.tooSmall():
	case pressed.Type == tea.KeyEsc && s.slowTask() != nil && (m.dialog == nil || s.blocked()):
		s.slowTask().cancel()
		s.inputs = nil
		s.queue = slices.DeleteFunc(s.queue, func(t *task) bool { return t.long })
	case pressed.Type == tea.KeyRunes && !pressed.Paste:
		// Keys typed in a burst arrive as one message. After an escape they arrive as alt.
		if pressed.Alt {
			s.inputs = append(s.inputs, tea.KeyMsg{Type: tea.KeyEsc})
		}
		for _, r := range pressed.Runes {
			s.inputs = append(s.inputs, tea.KeyMsg{Type: tea.KeyRunes, Runes: []rune{r}})
		}
	default:
		s.inputs = append(s.inputs, pressed)
	}
}

// receiveMouse turns the wheel into arrow keys.
func (m *model) receiveMouse(mouse tea.MouseMsg) {
	if mouse.Action != tea.MouseActionPress {
		return
	}
	switch mouse.Button {
	case tea.MouseButtonWheelDown:
		m.receiveKey(tea.KeyMsg{Type: tea.KeyDown})
	case tea.MouseButtonWheelUp:
		m.receiveKey(tea.KeyMsg{Type: tea.KeyUp})
	case tea.MouseButtonLeft:
		m.work.inputs = append(m.work.inputs, pane.Click{X: mouse.X, Y: mouse.Y})
	}
}

// act carries out a key or a click whose turn has come.
func (m *model) act(input tea.Msg) {
	if m.terminal.tooSmall() {
		return // it waited while the terminal shrank
	}
	before := m.dialog
	switch input := input.(type) {
	case tea.KeyMsg:
		m.route(m.press(input))
	case pane.Click:
		m.route(m.click(input))
	}
	// A filter changes the rows as it is typed, but the next letter must not wait for them.
	stillTyping := before != nil && m.dialog == before
	m.work.outdated = true
	m.work.stale = m.work.stale || !stillTyping
}

func (m *model) press(pressed tea.KeyMsg) pane.Msg {
	if m.dialog != nil {
		msg, done := m.dialog.Press(pressed)
		if done {
			m.dialog = nil
		}
		return msg
	}
	if action, ok := pane.Find(m.actions(), pressed); ok {
		return action.Do()
	}
	return explainUnboundKey(pressed, m.current.tab().Title)
}

func (m *model) click(at pane.Click) pane.Msg {
	if m.dialog != nil || m.presenting() {
		return nil
	}
	c := m.paneContext()
	if at.Y == 0 {
		return m.current.tabBar(c).click(at.X)
	}
	at.Y -= 1 + len(m.banners())
	if listener, ok := m.current.tab().Pane.(pane.Listener); ok && at.Y >= 0 && at.Y < c.Height {
		return listener.Update(c, at)
	}
	return nil
}

// The smallest screen that the workbench can draw on.
const (
	MinWidth  = 60
	MinHeight = 18
)

type terminal struct {
	out           io.Writer // nil if there is none
	mouse         bool
	width, height int // 0 until it has told its size
}

func (t terminal) tooSmall() bool { return t.width > 0 && (t.width < MinWidth || t.height < MinHeight) }

func (t terminal) enableMouse() tea.Cmd {
	if !t.mouse {
		return nil
	}
	return tea.EnableMouseCellMotion
}

// copy uses OSC 52, which also works over ssh. A terminal does not say whether it obeyed.
func (t terminal) copy(request pane.Copy) pane.Job {
	const shownWidth = 150
	return func(context.Context) (_ pane.Msg, err error) {
		if t.out != nil {
			_, err = io.WriteString(t.out, ansi.SetSystemClipboard(request.Text))
		}
		explanation := pane.Tell("Copy", "Sent "+request.What+" to the terminal's clipboard:", request.Text)
		explanation.Lines[1] = ui.Truncate(explanation.Lines[1], shownWidth)
		return explanation, err
	}
}

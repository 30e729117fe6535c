package dialog

import (
	tea "github.com/charmbracelet/bubbletea"

	"github.com/indexq/indexq/tui/internal/pane"
	"github.com/indexq/indexq/tui/internal/ui"
)

// Confirm asks before something is removed. Only y confirms, and y does nothing anywhere else.
type Confirm struct {
	Title      string
	Paragraphs []string
	// YesHint says what y does, and Yes does it.
	YesHint string
	Yes     pane.Msg

	sized
	scroller Scroller
}

// Resize implements pane.Dialog.
func (c *Confirm) Resize(size pane.DialogSize) {
	c.size = size
	c.scroller.Set(c.Paragraphs, size.Width, size.MaxHeight)
}

// Press implements pane.Dialog.
func (c *Confirm) Press(pressed tea.KeyMsg) (msg pane.Msg, done bool) {
	switch pressed.String() {
	case "y":
		return c.Yes, true
	case "esc", "q", "n":
		return nil, true
	}
	scroll(&c.scroller, pressed)
	return nil, false
}

// View implements pane.Dialog.
func (c *Confirm) View() []string {
	box := ui.Box{Title: c.Title, BottomRight: c.scroller.Position()}
	return c.draw(box, c.scroller.Lines(), ui.Hints(c.size.Width, ui.Hint("y", c.YesHint), ui.Hint("esc", "keep")))
}

package dialog

import (
	"fmt"
	"slices"
	"strings"

	"github.com/charmbracelet/bubbles/viewport"

	"github.com/indexq/indexq/tui/internal/pane"
	"github.com/indexq/indexq/tui/internal/ui"
)

// Scroller shows wrapped text that may be longer than its box. Panes use it too.
type Scroller struct {
	viewport   viewport.Model
	paragraphs []string
	lines      []string
}

// Set gives the text, and the size of the box around it. It wraps the text again only if it has to.
func (s *Scroller) Set(paragraphs []string, width, height int) {
	s.viewport.Height = height - ui.BoxLines
	width -= ui.BoxColumns
	if width != s.viewport.Width || !slices.Equal(paragraphs, s.paragraphs) {
		s.viewport.Width = width
		s.paragraphs = paragraphs
		s.lines = ui.Wrap(width, paragraphs...)
		s.viewport.SetContent(strings.Join(s.lines, "\n"))
	}
	s.Move(0)
}

// Move scrolls by a number of lines.
func (s *Scroller) Move(by int) pane.Msg {
	s.viewport.SetYOffset(s.viewport.YOffset + by)
	return nil
}

// Actions returns the keys that scroll.
func (s *Scroller) Actions() []pane.Action { return pane.Navigation(s.viewport.Height, s.Move) }

// Lines returns the lines from the first that is in view.
func (s *Scroller) Lines() []string { return s.lines[s.viewport.YOffset:] }

// Position says which lines are in view, or is empty if all are.
func (s *Scroller) Position() string {
	top, height := s.viewport.YOffset, s.viewport.Height
	if len(s.lines) <= height {
		return ""
	}
	return fmt.Sprintf("lines %d-%d of %d", top+1, top+height, len(s.lines))
}

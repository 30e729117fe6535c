package dialog

import (
	"fmt"
	"slices"
	"strings"

	"github.com/charmbracelet/bubbles/key"
	"github.com/charmbracelet/bubbles/viewport"
	tea "github.com/charmbracelet/bubbletea"
	"github.com/charmbracelet/x/ansi"

	"github.com/indexq/indexq/engine/text"
	"github.com/indexq/indexq/tui/internal/pane"
	"github.com/indexq/indexq/tui/internal/ui"
)

// Section is some paragraphs of a Pager. A search keeps the heading of those that it finds.
type Section struct {
	Heading    string
	Paragraphs []string
}

// Pager shows text over the whole pane, and can search it.
type Pager struct {
	sized
	title     string
	sections  []Section
	scroller  Scroller
	search    input
	searching bool
}

// NewPager takes paragraphs that are safe to print.
func NewPager(title string, paragraphs []string) *Pager {
	return NewSectionPager(title, Section{Paragraphs: paragraphs})
}

// NewSectionPager is NewPager for text with headings.
func NewSectionPager(title string, sections ...Section) *Pager {
	return &Pager{title: title, sections: sections, search: newInput("")}
}

// Resize implements pane.Dialog.
func (p *Pager) Resize(size pane.DialogSize) {
	p.size = size
	p.scroller.Set(p.matches(), size.Width, size.MaxHeight)
}

func (p *Pager) matches() (paragraphs []string) {
	sought := strings.ToLower(p.search.Value())
	for _, section := range p.sections {
		var found []string
		for _, paragraph := range section.Paragraphs {
			if sought == "" || strings.Contains(strings.ToLower(ansi.Strip(paragraph)), sought) {
				found = append(found, paragraph)
			}
		}
		if len(found) > 0 && section.Heading != "" {
			found = append(append([]string{ui.Bold.Render(section.Heading)}, found...), "")
		}
		paragraphs = append(paragraphs, found...)
	}
	if len(paragraphs) == 0 && sought != "" {
		return []string{"No line matches. Press esc to clear the search."}
	}
	return paragraphs
}

// Press implements pane.Dialog.
func (p *Pager) Press(pressed tea.KeyMsg) (msg pane.Msg, done bool) {
	name := pressed.String()
	switch {
	case name == "esc" && (p.searching || p.search.Value() != ""):
		p.searching = false
		p.search.set("")
	case name == "enter" && p.searching:
		p.searching = false
	case p.searching:
		_ = p.search.press(pressed) // a paste of several lines is left out
		p.scroller.Move(pane.ToFirst)
	case key.Matches(pressed, pane.FilterKey):
		p.searching = true
	case key.Matches(pressed, pane.CopyKey):
		return pane.Copy{What: "the text", Text: ansi.Strip(strings.Join(p.matches(), "\n"))}, true
	case name == "esc" || name == "q" || name == "enter" || name == "?":
		return nil, true
	default:
		scroll(&p.scroller, pressed)
		return nil, false
	}
	p.Resize(p.size)
	return nil, false
}

// scroll lets space turn the page, as in other pagers.
func scroll(s *Scroller, pressed tea.KeyMsg) {
	if pressed.String() == " " {
		pressed = tea.KeyMsg{Type: tea.KeyPgDown}
	}
	if action, ok := pane.Find(s.Actions(), pressed); ok {
		action.Do()
	}
}

// View implements pane.Dialog.
func (p *Pager) View() []string {
	box := ui.Box{Title: ui.ShortenOne(p.title, p.size.Width*2/3), BottomRight: p.scroller.Position()}
	lastLine := ui.Hints(p.size.Width,
		ui.Hint("↓ ↑ space", "scroll"), ui.Hint("c", "copy"), ui.Hint("/", "search"), ui.Hint("esc", "close"))
	if p.searching {
		lastLine = " " + ui.Accent.Render("/") + p.search.view(p.size.Width-2)
	} else if sought := p.search.Value(); sought != "" {
		box.TopRight = ui.Warning.Render("/" + text.Safe(sought))
	}
	return append(box.Draw(p.scroller.Lines(), p.size.Width, p.size.MaxHeight), lastLine)
}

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

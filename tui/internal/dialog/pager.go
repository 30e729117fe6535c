package dialog

import (
	"fmt"
	"slices"
	"strings"

	tea "github.com/charmbracelet/bubbletea"
	"github.com/charmbracelet/x/ansi"

	"github.com/indexq/indexq/engine/text"
	"github.com/indexq/indexq/tui/internal/keys"
	"github.com/indexq/indexq/tui/internal/ui"
)

// Section is some paragraphs of a Pager, which are safe to print. A search keeps the heading of those that it finds.
type Section struct {
	Heading    string
	Paragraphs []string
}

// Pager shows text over the whole pane, and can search it.
type Pager struct {
	title     string
	sections  []Section
	copy      func(what, text string)
	found     []string
	scroller  Scroller
	search    input
	searching bool
}

// NewPager takes the function that puts text on the clipboard.
func NewPager(title string, copyText func(what, text string), sections ...Section) *Pager {
	p := &Pager{title: title, sections: sections, copy: copyText, search: newInput("")}
	p.find()
	return p
}

func (p *Pager) find() {
	sought := strings.ToLower(p.search.Value())
	p.found = nil
	for _, section := range p.sections {
		found := slices.DeleteFunc(slices.Clone(section.Paragraphs), func(paragraph string) bool {
			return sought != "" && !strings.Contains(strings.ToLower(ansi.Strip(paragraph)), sought)
		})
		if len(found) > 0 && section.Heading != "" {
			found = slices.Concat([]string{ui.Bold.Render(section.Heading)}, found, []string{""})
		}
		p.found = append(p.found, found...)
	}
	if len(p.found) == 0 && sought != "" {
		p.found = []string{"No line matches. Press esc to clear the search."}
	}
}

// Press implements Dialog.
func (p *Pager) Press(pressed tea.KeyMsg, size Size) (done bool) {
	switch name := pressed.String(); {
	case name == "esc" && (p.searching || p.search.Value() != ""):
		p.searching, p.search = false, newInput("")
		p.find()
	case name == "enter" && p.searching:
		p.searching = false
	case p.searching:
		_ = p.search.press(pressed) // a paste of several lines is left out
		p.find()
		p.scroller.Move(keys.ToFirst)
	case name == keys.Filter.Names:
		p.searching = true
	case name == keys.Copy.Names:
		p.copy("the text", ansi.Strip(strings.Join(p.found, "\n")))
		return true
	case name == "esc" || name == "q" || name == "enter" || name == "?":
		return true
	default:
		p.scroller.Set(p.found, size.Width, size.MaxHeight)
		p.scroller.press(pressed)
	}
	return false
}

// View implements Dialog.
func (p *Pager) View(size Size) []string {
	p.scroller.Set(p.found, size.Width, size.MaxHeight)
	box := ui.Box{Title: ui.ShortenOne(p.title, size.Width*2/3), BottomRight: p.scroller.Position()}
	lastLine := ui.Hints(size.Width,
		ui.Hint("↓ ↑ space", "scroll"), ui.Hint("c", "copy"), ui.Hint("/", "search"), ui.Hint("esc", "close"))
	if p.searching {
		lastLine = p.search.lastLine("/", size)
	} else if sought := p.search.Value(); sought != "" {
		box.TopRight = ui.Warning.Render("/" + text.Safe(sought))
	}
	return append(box.Draw(p.scroller.Lines(), size.Width, size.MaxHeight), lastLine)
}

// Scroller shows wrapped text that may be longer than its box. Panes use it too.
type Scroller struct {
	paragraphs, lines []string
	width, rows, top  int
}

// Set gives the text, and the size of the box around it. It wraps the text again only if it has to.
func (s *Scroller) Set(paragraphs []string, width, height int) {
	if width != s.width || !slices.Equal(paragraphs, s.paragraphs) {
		s.lines = ui.Wrap(width-ui.BoxColumns, paragraphs...)
	}
	s.paragraphs, s.width, s.rows = paragraphs, width, height-ui.BoxLines
	s.Move(0)
}

// Move scrolls by a number of lines.
func (s *Scroller) Move(by int) { s.top = max(0, min(s.top+by, len(s.lines)-s.rows)) }

// press lets space turn the page, as in other pagers.
func (s *Scroller) press(pressed tea.KeyMsg) {
	if action, ok := keys.Find(keys.Moves(s.rows, s.Move), pressed); ok {
		action.Do()
	} else if pressed.String() == " " {
		s.Move(s.rows)
	}
}

// Lines returns the lines from the first that is in view.
func (s *Scroller) Lines() []string { return s.lines[s.top:] }

// Position says which lines are in view, or is empty if all are.
func (s *Scroller) Position() string {
	if len(s.lines) <= s.rows {
		return ""
	}
	return fmt.Sprintf("lines %d-%d of %d", s.top+1, s.top+s.rows, len(s.lines))
}

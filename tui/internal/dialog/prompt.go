package dialog

import (
	"slices"
	"strings"

	tea "github.com/charmbracelet/bubbletea"

	"github.com/indexq/indexq/engine/text"
	"github.com/indexq/indexq/tui/internal/ui"
)

// Prompt reads one line at the bottom of the screen.
type Prompt struct {
	Sign, Title string
	History     []string
	// Complete returns what the line may become, and help for it.
	Complete func(line string) (completions []string, help string)
	// Changed, if set, hears of every edit. After esc it hears the first line again.
	Changed func(line string)
	// Accept keeps the prompt open if it returns an error.
	Accept func(line string) error

	first    string
	input    input
	recalled int // how far back in the history
	problem  error
}

// Starting returns the prompt, ready for keys, with a line in it.
func (p Prompt) Starting(line string) *Prompt {
	p.first, p.input = line, newInput(line)
	return &p
}

// Ask returns a prompt whose completions are a fixed list.
func Ask(title, help string, offered []string, accept func(line string) error) *Prompt {
	complete := func(line string) ([]string, string) {
		return slices.DeleteFunc(slices.Clone(offered), func(one string) bool {
			return one == line || !strings.HasPrefix(one, line)
		}), help
	}
	return Prompt{Sign: ">", Title: title, Complete: complete, Accept: accept}.Starting("")
}

// Press implements Dialog.
func (p *Prompt) Press(key tea.KeyMsg, _ Size) (done bool) {
	p.problem = nil
	switch line := p.input.Value(); key.Type {
	case tea.KeyEsc:
		p.input, done = newInput(p.first), true
	case tea.KeyEnter:
		p.problem = p.Accept(line)
		return p.problem == nil
	case tea.KeyTab:
		if completions, _ := p.Complete(line); len(completions) > 0 {
			p.input = newInput(completed(line, completions))
		}
	case tea.KeyUp:
		p.recall(1)
	case tea.KeyDown:
		p.recall(-1)
	default:
		p.problem = p.input.press(key)
	}
	if p.Changed != nil {
		p.Changed(p.input.Value())
	}
	return done
}

func (p *Prompt) recall(by int) {
	if len(p.History) > 0 {
		p.recalled = ui.Clamp(p.recalled+by, len(p.History)+1)
		p.input = newInput(append(slices.Clip(p.History), "")[len(p.History)-p.recalled])
	}
}

// completed goes as far as all completions agree, or else takes the first.
func completed(line string, completions []string) string {
	common := completions[0]
	for _, c := range completions {
		common = strings.ToValidUTF8(common[:ui.SharedPrefix(common, c)], "")
	}
	if len(completions) > 1 && common != line {
		return common
	}
	if strings.HasSuffix(completions[0], "=") {
		return completions[0]
	}
	return completions[0] + " "
}

// View implements Dialog.
func (p *Prompt) View(size Size) []string {
	line := p.input.Value()
	completions, help := p.Complete(line)
	lines := problemLines(p.problem, size)
	if help != "" {
		lines = append(lines, ui.Wrap(size.columns(), help)...)
	}
	lastWords := ui.Map(completions, func(c string) string {
		return text.Safe(c[min(len(c), strings.LastIndex(line, " ")+1):])
	})
	lines = append(lines, ui.Dim.Wrap(size.columns(), strings.Join(lastWords, "  "))...)
	box := ui.Box{Title: p.Title, BottomRight: ui.Dim.Render("enter accepts · tab completes · esc cancels")}
	// The box keeps its height, so that it hides none of the rows that a filter leaves.
	return append(box.Draw(lines, size.Width, size.MinHeight), p.input.lastLine(p.Sign, size))
}

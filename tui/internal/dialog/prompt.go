package dialog

import (
	"slices"
	"strings"

	tea "github.com/charmbracelet/bubbletea"

	"github.com/indexq/indexq/engine/filter"
	"github.com/indexq/indexq/engine/text"
	"github.com/indexq/indexq/sim/script"
	"github.com/indexq/indexq/tui/internal/pane"
	"github.com/indexq/indexq/tui/internal/ui"
)

// Question describes a Prompt. Only Accept is needed.
type Question struct {
	Sign, Title string
	Start       string // is in the line at first
	Help        string
	History     []string
	// Complete returns what the line may become, and help that takes the place of Help.
	Complete func(line string) (completions []string, help string)
	// Changed hears of every edit. After esc it hears Start again.
	Changed func(line string)
	// Accept keeps the prompt open if it returns an error.
	Accept func(line string) (pane.Msg, error)
}

// CompleteFrom is a Question's Complete for a fixed list.
func CompleteFrom(all []string) func(string) ([]string, string) {
	return func(line string) ([]string, string) {
		return slices.DeleteFunc(slices.Clone(all), func(one string) bool {
			return one == line || !strings.HasPrefix(one, line)
		}), ""
	}
}

// Prompt reads one line at the bottom of the screen.
type Prompt struct {
	sized
	question Question
	input    input
	recalled int // how far back in the history
	problem  error
}

// NewPrompt returns a Prompt.
func NewPrompt(q Question) *Prompt {
	if q.Complete == nil {
		q.Complete = func(string) ([]string, string) { return nil, "" }
	}
	if q.Changed == nil {
		q.Changed = func(string) {}
	}
	return &Prompt{question: q, input: newInput(q.Start)}
}

// Press implements pane.Dialog.
func (p *Prompt) Press(key tea.KeyMsg) (msg pane.Msg, done bool) {
	p.problem = nil
	switch key.Type {
	case tea.KeyEsc:
		p.question.Changed(p.question.Start)
		return nil, true
	case tea.KeyEnter:
		msg, p.problem = p.question.Accept(p.input.Value())
		return msg, p.problem == nil
	case tea.KeyTab:
		if completions, _ := p.question.Complete(p.input.Value()); len(completions) > 0 {
			p.input.set(completed(p.input.Value(), completions))
		}
	case tea.KeyUp:
		p.recall(1)
	case tea.KeyDown:
		p.recall(-1)
	default:
		p.problem = p.input.press(key)
	}
	p.question.Changed(p.input.Value())
	return nil, false
}

func (p *Prompt) recall(by int) {
	history := p.question.History
	if len(history) > 0 {
		p.recalled = pane.Clamp(p.recalled+by, len(history)+1)
		p.input.set(append(slices.Clip(history), "")[len(history)-p.recalled])
	}
}

// completed goes as far as all completions agree, or else takes the first.
func completed(line string, completions []string) string {
	common := completions[0]
	for _, c := range completions {
		for !strings.HasPrefix(c, common) {
			common = strings.ToValidUTF8(common[:len(common)-1], "")
		}
	}
	if len(completions) > 1 && common != line {
		return common
	}
	if strings.HasSuffix(completions[0], "=") {
		return completions[0]
	}
	return completions[0] + " "
}

// View implements pane.Dialog.
func (p *Prompt) View() []string {
	line, width := p.input.Value(), p.contentWidth()
	completions, help := p.question.Complete(line)
	if help == "" {
		help = p.question.Help
	}
	lines := problemLines(p.problem, width)
	if help != "" {
		lines = append(lines, ui.Wrap(width, help)...)
	}
	lastWords := make([]string, len(completions))
	for i, c := range completions {
		lastWords[i] = text.Safe(c[min(len(c), strings.LastIndex(line, " ")+1):])
	}
	lines = append(lines, ui.Paint(ui.Dim.Render, ui.Wrap(width, strings.Join(lastWords, "  ")))...)
	box := ui.Box{Title: p.question.Title, BottomRight: ui.Dim.Render("enter accepts · tab completes · esc cancels")}
	typed := " " + ui.Accent.Render(p.question.Sign) + p.input.view(p.size.Width-2)
	// The box keeps its height, so that it hides none of the rows that a filter leaves.
	return append(box.Draw(lines, p.size.Width, p.size.MinHeight), typed)
}

// Filter returns a prompt that changes a filter as the user types.
func Filter(subject filter.Subject, current *filter.Filter, labels []string) *Prompt {
	verb, example := "list ", "status=error or reserved"
	if subject == filter.Calls {
		verb, example = "calls ", "op=sweep or refused"
	}
	set := func(line string) error {
		parsed, err := script.ParseSearch(subject, line)
		if err == nil {
			*current = parsed
		}
		return err
	}
	return NewPrompt(Question{
		Sign:  "/",
		Title: "Filter",
		Start: current.String(),
		Help:  "Type part of an id, or words such as " + example + ". ! negates a word.",
		Complete: func(line string) ([]string, string) {
			completions, _ := script.Complete(verb+line, nil, labels)
			for i := range completions {
				completions[i] = strings.TrimPrefix(completions[i], verb)
			}
			return completions, ""
		},
		Changed: func(line string) { _ = set(line) }, // a half-typed word leaves the last filter in force
		Accept:  func(line string) (pane.Msg, error) { return nil, set(line) },
	})
}

package tui

import (
	"slices"
	"strings"

	"github.com/charmbracelet/bubbles/cursor"
	"github.com/charmbracelet/bubbles/textinput"
	tea "github.com/charmbracelet/bubbletea"

	"github.com/indexq/indexq/engine/filter"
	"github.com/indexq/indexq/engine/text"
	"github.com/indexq/indexq/sim/script"
)

// newInput has a cursor that does not blink, so that frames repeat.
func newInput(value string) textinput.Model {
	in := textinput.New()
	in.Prompt, in.CharLimit = "", 20_000
	in.Cursor.SetMode(cursor.CursorStatic)
	in.SetValue(value)
	in.Focus()
	return in
}

// showInput also escapes what textinput lets through, such as a change of writing direction.
func showInput(in textinput.Model, width int) string {
	if safe := text.Safe(in.Value()); safe != in.Value() {
		in.SetValue(safe)
	}
	in.Width = max(1, width-1)
	in.SetCursor(in.Position()) // scrolls to the cursor
	return fit(in.View(), width)
}

// prompt reads one line at the bottom of the screen.
type prompt struct {
	sign, title string
	input       textinput.Model
	// advise returns what the line may become, and some help.
	advise func(line string) (completions, help []string)
	// accept returns why the line will not do, or nil.
	accept  func(line string) error
	history []string
	recall  int // how far back in history
	problem error
}

func (p *prompt) set(line string) {
	p.input.SetValue(line)
	p.input.CursorEnd()
}

func (p *prompt) press(m *model, key tea.KeyMsg) {
	switch p.problem = nil; key.Type {
	case tea.KeyEsc:
		m.overlay = nil
	case tea.KeyEnter:
		m.overlay = nil
		if p.problem = p.accept(p.input.Value()); p.problem != nil {
			m.overlay = p
		}
	case tea.KeyTab:
		if completions, _ := p.advise(p.input.Value()); len(completions) > 0 {
			p.set(completed(p.input.Value(), completions))
		}
	case tea.KeyUp, tea.KeyDown:
		p.recall = max(0, min(len(p.history), p.recall+map[tea.KeyType]int{tea.KeyUp: 1, tea.KeyDown: -1}[key.Type]))
		p.set(append(slices.Clip(p.history), "")[len(p.history)-p.recall])
	default:
		p.input, _ = p.input.Update(key)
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

func (p *prompt) cover(m *model, screen []string) []string {
	line := p.input.Value()
	completions, lines := p.advise(line)
	for i, c := range completions {
		completions[i] = text.Safe(c[min(len(c), strings.LastIndex(line, " ")+1):])
	}
	if p.problem != nil {
		lines = slices.Insert(lines, 0, text.Safe(p.problem.Error()))
	}
	lines = wrap(lines, m.width-4)
	for _, words := range wrap([]string{strings.Join(completions, "  ")}, m.width-4) {
		lines = append(lines, dim.Render(words))
	}
	if p.problem != nil {
		lines[0] = red.Render(lines[0])
	}
	frame := box{title: p.title, foot: dim.Render("enter goes · tab completes · esc cancels")}
	return overBottom(screen, frame.draw(lines, m.width, m.reportHeight()), " "+accent.Render(p.sign)+showInput(p.input, m.width-2))
}

func (m *model) known() (ids, labels []string) {
	for _, it := range m.queues.table.rows {
		ids = append(ids, it.ID)
	}
	for _, label := range m.now.labels {
		labels = append(labels, label.Queue)
	}
	return ids, labels
}

func (m *model) askCommand(start string) {
	ids, labels := m.known()
	m.overlay = &prompt{sign: ":", title: "Command", input: newInput(start), history: m.history,
		advise: func(line string) ([]string, []string) {
			completions, usage := script.Complete(line, ids, labels)
			return completions, slices.DeleteFunc([]string{usage}, func(s string) bool { return s == "" })
		},
		accept: func(line string) error {
			if line = strings.TrimSpace(line); slices.Contains([]string{"q", "quit", "help"}, line) {
				if m.quitting = line != "help"; !m.quitting {
					m.help()
				}
				return nil
			}
			c, err := script.ParseLine(line)
			if err == nil && c.Verb != "" {
				m.history = append(m.history, c.Text)
				m.run(line)
			}
			return err
		}}
}

func (m *model) askFilter(subject filter.Subject, current *filter.Filter) {
	_, labels := m.known()
	verb := map[filter.Subject]string{filter.Items: "list ", filter.Calls: "calls "}[subject]
	m.overlay = &prompt{sign: "/", title: "Filter", input: newInput(current.String()),
		advise: func(line string) ([]string, []string) {
			completions, _ := script.Complete(verb+line, nil, labels)
			for i := range completions {
				completions[i] = strings.TrimPrefix(completions[i], verb)
			}
			return completions, []string{"Part of an id, or filter words. ! turns a word round. Empty shows all."}
		},
		accept: func(line string) error {
			f, err := script.ParseSearch(subject, line)
			if err == nil {
				*current = f
			}
			return err
		}}
}

// askID sets sought to how the user says that an id begins.
func (m *model) askID(ids []string, sought *string) {
	m.overlay = &prompt{sign: ">", title: "Go to", input: newInput(""),
		advise: func(line string) (completions, help []string) {
			for _, id := range ids {
				if id != line && strings.HasPrefix(id, line) && text.Safe(id) == id {
					completions = append(completions, id)
				}
			}
			return completions, []string{"An id, or how one begins."}
		},
		accept: func(line string) error {
			*sought = strings.TrimSuffix(line, " ")
			return nil
		}}
}

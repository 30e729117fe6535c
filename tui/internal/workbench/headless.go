package workbench

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"iter"
	"time"

	tea "github.com/charmbracelet/bubbletea"
	"github.com/charmbracelet/lipgloss"
	"github.com/muesli/termenv"

	"github.com/indexq/indexq/sim/app"
	"github.com/indexq/indexq/sim/script"
)

// Headless is the workbench with no terminal and no timer. Every job runs to its end before the next key or tick, so
// the same input always gives the same frames. It reads none of the user's settings.
type Headless struct{ model *model }

// Frame is a screen, and how long it is shown. The screen's lines are joined by \n.
type Frame struct {
	Screen   string
	Duration time.Duration
	// Caption is the narration on it.
	Caption string
}

// NewHeadless opens the workbench on a screen of a size. From then on the whole process draws in the terminal's 16
// colours, whatever its environment says. Options.Listen and Options.Connector are not used.
func NewHeadless(ctx context.Context, a *app.App, options Options, width, height int) (*Headless, error) {
	if width < MinWidth || height < MinHeight {
		return nil, fmt.Errorf("the screen must be at least %dx%d, not %dx%d", MinWidth, MinHeight, width, height)
	}
	lipgloss.SetColorProfile(termenv.ANSI)
	options.Connector = nil
	m, err := newModel(ctx, a, options)
	if err != nil {
		return nil, err
	}
	h := &Headless{model: m}
	return h, h.send(tea.WindowSizeMsg{Width: width, Height: height})
}

// send handles messages that arrive together, and then all that they lead to.
func (h *Headless) send(msgs ...tea.Msg) error {
	m := h.model
	for len(msgs) > 0 && !m.Quitting && m.Failure == nil {
		for _, command := range m.handle(msgs[0]) {
			msgs = append(msgs, command())
		}
		msgs = msgs[1:]
	}
	return m.Failure
}

// Screen returns what is on screen now.
func (h *Headless) Screen() string { return h.model.View() }

// Frames plays the lesson of Options.Play to its end, and yields each screen that differs from the one before.
func (h *Headless) Frames() iter.Seq2[Frame, error] {
	return func(yield func(Frame, error) bool) {
		m := h.model
		frame := h.frame()
		for m.Current.InLesson && m.lesson.Play && !m.Quitting {
			frame.Duration += tickLength
			worked, wasMoving := m.Work.Started, m.moving()
			if err := cmp.Or(h.send(tick{}), m.Work.Ctx.Err()); err != nil {
				yield(Frame{}, err)
				return
			}
			if m.Work.Started == worked && !wasMoving && !m.moving() {
				continue // nothing has run, so nothing has changed
			}
			// The screen that only says that playing has stopped is left out.
			if next := h.frame(); next.Screen != frame.Screen && m.lesson.Play {
				if !yield(frame, nil) {
					return
				}
				frame = next
			}
		}
		yield(frame, nil)
	}
}

func (h *Headless) frame() Frame {
	frame := Frame{Screen: h.Screen()}
	if p := h.model.lesson; p != nil {
		frame.Caption = p.caption()
	}
	return frame
}

// moving reports whether the next tick changes the screen, although no job runs.
func (m *model) moving() bool { return m.Current.Moving() || m.Current.InLesson && m.lesson.typed > 0 }

// Close closes the stores of any lesson and simulation. The App that NewHeadless was given stays open.
func (h *Headless) Close() (err error) {
	for m := h.model; m.Current != m.Own; m.Current = m.Current.Parent {
		err = errors.Join(err, m.Current.Close())
	}
	return err
}

// Failures returns the expectations of the lesson that have failed so far.
func (h *Headless) Failures() []script.Result {
	if h.model.lesson == nil {
		return nil
	}
	return h.model.lesson.failures
}

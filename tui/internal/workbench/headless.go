package workbench

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	tea "github.com/charmbracelet/bubbletea"
	"github.com/charmbracelet/lipgloss"
	"github.com/muesli/termenv"

	"github.com/indexq/indexq/engine/text"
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
// colours, whatever its environment says. It serves no API, and takes no Options.Connector.
func NewHeadless(ctx context.Context, a *app.App, options Options, width, height int) (*Headless, error) {
	lipgloss.SetColorProfile(termenv.ANSI)
	m, err := newModel(ctx, a, options)
	if err != nil {
		return nil, err
	}
	h := &Headless{model: m}
	if err := h.send(tea.WindowSizeMsg{Width: width, Height: height}); err != nil {
		return nil, errors.Join(err, h.Close())
	}
	return h, nil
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
	return cmp.Or(m.Failure, m.Work.Ctx.Err())
}

// Screen returns what is on screen now.
func (h *Headless) Screen() string { return h.model.View() }

// LongestPlayback bounds the time and the memory that a recording takes. It applies before any change of speed.
const LongestPlayback = 30 * time.Minute

// Film plays the lesson of Options.Play to its end. It returns each screen that differs from the one before, and the
// results of the commands that failed.
func (h *Headless) Film() ([]Frame, []script.Result, error) {
	m := h.model
	frames := []Frame{{Screen: m.View(), Caption: m.lesson.caption()}}
	for length := tickLength; m.lesson.Play && !m.Quitting; length += tickLength {
		if length > LongestPlayback {
			return nil, nil, fmt.Errorf("the script plays for over %s, which is the limit for a recording: shorten it, "+
				"or put together before commands that need no step of their own", text.Duration(LongestPlayback))
		}
		last := &frames[len(frames)-1]
		last.Duration += tickLength
		worked, wasMoving := m.Work.Started, m.moving()
		if err := h.send(tick{}); err != nil {
			return nil, nil, err
		}
		// Unless something has run, nothing has changed. The screen that only says that playing has stopped is left out.
		mayDiffer := m.Work.Started > worked || wasMoving || m.moving()
		if mayDiffer && m.lesson.Play {
			if screen := m.View(); screen != last.Screen {
				frames = append(frames, Frame{Screen: screen, Caption: m.lesson.caption()})
			}
		}
	}
	return frames, m.lesson.failures, nil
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

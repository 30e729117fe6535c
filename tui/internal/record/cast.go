package record

import (
	"bytes"
	"cmp"
	"context"
	"strings"
	"time"

	"github.com/charmbracelet/x/ansi"

	"github.com/indexq/indexq/engine/text"
	"github.com/indexq/indexq/tui/internal/ui"
)

// castHeader is the first line of an asciicast, version 2. It has no timestamp, which would differ between runs.
type castHeader struct {
	Version  int       `json:"version"`
	Width    int       `json:"width"`
	Height   int       `json:"height"`
	Duration float64   `json:"duration"`
	Title    string    `json:"title"`
	Theme    castTheme `json:"theme"`
}

type castTheme struct {
	Text       string `json:"fg"`
	Background string `json:"bg"`
	Palette    string `json:"palette"`
}

func (r *Recording) cast(context.Context) ([]byte, error) {
	var out bytes.Buffer
	err := text.WriteJSON(&out, castHeader{
		Version:  2,
		Width:    r.Size.Columns,
		Height:   r.Size.Rows,
		Duration: seconds(r.Length()),
		Title:    r.lesson.Title,
		Theme: castTheme{
			Text:       r.Theme.text.String(),
			Background: r.Theme.background.String(),
			Palette:    strings.Join(ui.Map(r.Theme.palette[:], rgb.String), ":"),
		},
	})
	var at time.Duration
	write := func(output string) { err = cmp.Or(err, text.WriteJSON(&out, []any{seconds(at), "o", output})) }
	shown, setUp := "", ansi.HideCursor+ansi.EraseEntireScreen
	for _, frame := range r.frames {
		write(setUp + redraw(shown, frame.Screen))
		at += frame.Duration
		shown, setUp = frame.Screen, ""
	}
	// A player stops at the last event, so this one keeps the last screen up for its time.
	write(ansi.CursorPosition(r.Size.Columns, r.Size.Rows) + ansi.ShowCursor)
	return out.Bytes(), err
}

// seconds divides once, so that the result prints in few digits. Duration.Seconds adds two fractions.
func seconds(d time.Duration) float64 { return float64(d.Milliseconds()) / 1000 }

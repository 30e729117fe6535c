package record

import (
	"io"
	"strings"
	"time"

	"github.com/charmbracelet/x/ansi"

	"github.com/indexq/indexq/engine/text"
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

func (r *Recording) writeCast(w io.Writer) error {
	var palette []string
	for _, c := range r.Theme.palette {
		palette = append(palette, c.String())
	}
	err := text.WriteJSON(w, castHeader{
		Version:  2,
		Width:    r.Size.Columns,
		Height:   r.Size.Rows,
		Duration: seconds(r.Length()),
		Title:    r.lesson.Title,
		Theme: castTheme{
			Text:       r.Theme.text.String(),
			Background: r.Theme.background.String(),
			Palette:    strings.Join(palette, ":"),
		},
	})
	if err != nil {
		return err
	}
	var at time.Duration
	var shown string
	setUp := ansi.HideCursor + ansi.EraseEntireScreen
	for _, frame := range r.frames {
		if err := writeCastEvent(w, at, setUp+redraw(shown, frame.Screen)); err != nil {
			return err
		}
		at += frame.Duration
		shown, setUp = frame.Screen, ""
	}
	// A player stops at the last event, so this one keeps the last screen up for its time.
	return writeCastEvent(w, at, ansi.CursorPosition(r.Size.Columns, r.Size.Rows)+ansi.ShowCursor)
}

func writeCastEvent(w io.Writer, at time.Duration, output string) error {
	return text.WriteJSON(w, []any{seconds(at), "o", output})
}

// seconds divides once, so that the result prints in few digits. Duration.Seconds adds two fractions.
func seconds(d time.Duration) float64 { return float64(d.Milliseconds()) / 1000 }

// Package ui draws text, boxes and tables. It knows nothing of keys or of the store.
package ui

import "github.com/indexq/indexq/engine"

// The styles. Nothing is said by colour alone.
var (
	Plain   = Style{}
	Bold    = Style{bold: true}
	Dim     = Style{faint: true}
	Inverse = Style{reverse: true}

	// The colours are the terminal's own, which suit its background, until the user's configuration replaces them.
	Accent  = Style{Color: "5"}
	Bad     = Style{Color: "1"}
	Good    = Style{Color: "2"}
	Warning = Style{Color: "3"}
	New     = Style{Color: "6"}
)

// StatusStyle returns the colour of a status.
func StatusStyle(s engine.Status) Style {
	return [...]Style{Dim, Bad, Warning, New, Good}[s]
}

// StatusGlyph returns the shade that tells a status apart in a bar without colour.
func StatusGlyph(s engine.Status) string { return [...]string{"", "█", "▓", "▒", "░"}[s] }

// Status returns the name of a status in its colour.
func Status(s engine.Status) string { return StatusStyle(s).Render(s.String()) }

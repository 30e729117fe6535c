// Package ui draws text, boxes and tables. It knows nothing of keys or of the store.
package ui

import (
	"github.com/charmbracelet/lipgloss"
	"github.com/muesli/termenv"

	"github.com/indexq/indexq/engine/queue"
)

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
func StatusStyle(s queue.Status) Style {
	return [...]Style{Dim, Bad, Warning, New, Good}[s]
}

// StatusGlyph returns the shade that tells a status apart in a bar without colour.
func StatusGlyph(s queue.Status) string { return [...]string{"", "█", "▓", "▒", "░"}[s] }

// Status returns the name of a status in its colour.
func Status(s queue.Status) string { return StatusStyle(s).Render(s.String()) }

// Style is how text looks. Unlike a lipgloss.Style it is small and comparable, so what it renders can be remembered.
type Style struct {
	Color                lipgloss.Color // "" for the terminal's own
	bold, faint, reverse bool
}

// Bold returns the style with bold text or without.
func (s Style) Bold(on bool) Style {
	s.bold = on
	return s
}

// Reverse returns the style with text and background swapped or not.
func (s Style) Reverse(on bool) Style {
	s.reverse = on
	return s
}

// Render returns text in the style.
func (s Style) Render(text string) string {
	return rendered(text, rendering{s, lipgloss.ColorProfile()})
}

// rendering is all that Lip Gloss's result depends on, besides the text.
type rendering struct {
	Style
	profile termenv.Profile
}

var rendered = memo(func(text string, r rendering) string {
	style := lipgloss.NewStyle().Bold(r.bold).Faint(r.faint).Reverse(r.reverse)
	if r.Color != "" {
		style = style.Foreground(r.Color)
	}
	return style.Render(text)
})

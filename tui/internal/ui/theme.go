// Package ui draws text, boxes and tables. It knows nothing of keys or of the store.
package ui

import (
	"github.com/charmbracelet/lipgloss"

	"github.com/indexq/indexq/engine"
)

// The styles. Nothing is said by colour alone.
var (
	Plain   = lipgloss.NewStyle()
	Bold    = Plain.Bold(true)
	Dim     = Plain.Faint(true)
	Inverse = Plain.Reverse(true)

	// The colours are the terminal's own, which suit its background, until the user's configuration replaces them.
	Accent  = Plain.Foreground(lipgloss.Color("5"))
	Bad     = Plain.Foreground(lipgloss.Color("1"))
	Good    = Plain.Foreground(lipgloss.Color("2"))
	Warning = Plain.Foreground(lipgloss.Color("3"))
	New     = Plain.Foreground(lipgloss.Color("6"))
)

// StatusStyle returns the colour of a status.
func StatusStyle(s engine.Status) lipgloss.Style {
	return [...]lipgloss.Style{Dim, Bad, Warning, New, Good}[s]
}

// StatusGlyph returns the shade that tells a status apart in a bar without colour.
func StatusGlyph(s engine.Status) string { return [...]string{"", "█", "▓", "▒", "░"}[s] }

// Status returns the name of a status in its colour.
func Status(s engine.Status) string { return StatusStyle(s).Render(s.String()) }

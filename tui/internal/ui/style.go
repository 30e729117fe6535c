package ui

import (
	"github.com/charmbracelet/lipgloss"
	"github.com/muesli/termenv"
)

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
	return rendered.get(text, rendering{s, lipgloss.ColorProfile()})
}

// rendering is all that Lip Gloss's result depends on, besides the text.
type rendering struct {
	Style
	profile termenv.Profile
}

var rendered = newMemo(func(text string, r rendering) string {
	style := lipgloss.NewStyle().Bold(r.bold).Faint(r.faint).Reverse(r.reverse)
	if r.Color != "" {
		style = style.Foreground(r.Color)
	}
	return style.Render(text)
})

package ui

import (
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"
)

// Truncate cuts s to a width, if it is wider.
func Truncate(s string, width int) string {
	m := measure(s)
	if m.width <= width {
		return m.reserved
	}
	return ansi.Truncate(m.reserved, max(width, 0), "…")
}

// Fit pads or cuts s to a width.
func Fit(s string, width int) string {
	m := measure(s)
	s, used := m.reserved, m.width
	if used > width {
		s = Truncate(s, width)
		used = ansi.StringWidth(s)
	}
	return s + strings.Repeat(" ", max(0, width-used))
}

// FitRight is Fit with the padding on the left.
func FitRight(s string, width int) string {
	return Fit(strings.Repeat(" ", max(0, width-Width(s)))+s, width)
}

var wrapped = memo(func(words string, width int) string { return ansi.Wrap(reserve(words), width, "") })

// Wrap breaks paragraphs into lines of at most a width. Each line keeps its paragraph's indent.
func Wrap(width int, paragraphs ...string) (lines []string) {
	for _, paragraph := range paragraphs {
		words := strings.TrimLeft(paragraph, " ")
		indent := paragraph[:len(paragraph)-len(words)]
		for line := range strings.SplitSeq(wrapped(words, max(width-len(indent), 1)), "\n") {
			lines = append(lines, indent+line)
		}
	}
	return lines
}

// Wrap gives each line the style anew, so that none carries over into a border.
func (s Style) Wrap(width int, paragraphs ...string) []string {
	return Map(Wrap(width, paragraphs...), s.Render)
}

// Widest returns the width of the widest text.
func Widest(texts []string) (width int) {
	for _, s := range texts {
		width = max(width, Width(s))
	}
	return width
}

// Hint writes a key for Hints.
func Hint(key, does string) string { return Accent.Bold(true).Render(key) + " " + does }

// Hints is the line of keys at the bottom. Where room is short the last two stay, since they lead to all the rest.
func Hints(width int, hints ...string) string {
	const alwaysShown = 2
	for {
		line := " " + strings.Join(hints, "  ")
		if Width(line) <= width || len(hints) <= alwaysShown {
			return Fit(line, width)
		}
		hints = slices.Delete(hints, len(hints)-alwaysShown-1, len(hints)-alwaysShown)
	}
}

package ui

import (
	"slices"
	"strings"

	"github.com/charmbracelet/bubbles/key"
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

var wrapped = newMemo(func(words string, width int) string { return ansi.Wrap(reserve(words), width, "") })

// Wrap breaks paragraphs into lines of at most a width. Each line keeps its paragraph's indent.
func Wrap(width int, paragraphs ...string) (lines []string) {
	for _, paragraph := range paragraphs {
		words := strings.TrimLeft(paragraph, " ")
		indent := paragraph[:len(paragraph)-len(words)]
		for line := range strings.SplitSeq(wrapped.get(words, max(width-len(indent), 1)), "\n") {
			lines = append(lines, indent+line)
		}
	}
	return lines
}

// Paint gives each line a style of its own, so that none carries over into a border.
func Paint(render func(string) string, lines []string) []string {
	painted := make([]string, len(lines))
	for i, line := range lines {
		painted[i] = render(line)
	}
	return painted
}

// Widest returns the width of the widest text.
func Widest(texts []string) (width int) {
	for _, s := range texts {
		width = max(width, Width(s))
	}
	return width
}

// Hint is a key for Hints that is only shown, and matched elsewhere.
func Hint(keys, does string) key.Binding {
	return key.NewBinding(key.WithKeys(keys), key.WithHelp(keys, does))
}

// Hints is the line of keys at the bottom. Where room is short the last two stay, since they lead to all the rest.
func Hints(width int, keys ...key.Binding) string {
	const gap, alwaysShown = "  ", 2
	needed := 1 - len(gap)
	widthOf := func(k key.Binding) int { return Width(k.Help().Key+" "+k.Help().Desc) + len(gap) }
	for _, k := range keys {
		needed += widthOf(k)
	}
	for needed > width && len(keys) > alwaysShown {
		dropped := len(keys) - alwaysShown - 1
		needed -= widthOf(keys[dropped])
		keys = slices.Concat(keys[:dropped], keys[dropped+1:])
	}
	hints := make([]string, len(keys))
	for i, k := range keys {
		hints[i] = Accent.Bold(true).Render(k.Help().Key) + " " + k.Help().Desc
	}
	return Fit(" "+strings.Join(hints, gap), width)
}

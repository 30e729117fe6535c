package ui

import (
	"slices"
	"strings"

	"github.com/charmbracelet/bubbles/key"
)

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

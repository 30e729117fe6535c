package ui

import (
	"strings"
)

// What a Box takes from its content.
const (
	BoxColumns = 4
	BoxLines   = 2
)

// Box is a border with a text in each corner.
type Box struct {
	Title, TopRight         string
	BottomLeft, BottomRight string
}

// Draw returns exactly height lines of exactly width cells.
func (b Box) Draw(content []string, width, height int) []string {
	lines := make([]string, 0, max(height, BoxLines))
	lines = append(lines, edge("╭─", Bold.Render(b.Title), b.TopRight, "─╮", width))
	side := Dim.Render("│")
	for i := range height - BoxLines {
		line := ""
		if i < len(content) {
			line = content[i]
		}
		lines = append(lines, side+" "+Fit(line, width-BoxColumns)+" "+side)
	}
	return append(lines, edge("╰─", b.BottomLeft, b.BottomRight, "─╯", width))
}

// DrawText is Draw for paragraphs, which it wraps.
func (b Box) DrawText(width, height int, paragraphs ...string) []string {
	return b.Draw(Wrap(width-BoxColumns, paragraphs...), width, height)
}

// Notice is Draw for a box that has only a sentence or two to show.
func (b Box) Notice(width, height int, notice string) []string {
	return b.DrawText(width, height, "", " "+notice)
}

// edge leaves the right text at least a third of the line, if it needs that much.
func edge(open, left, right, shut string, width int) string {
	room := width - BoxColumns
	left = spaced(left, room-min(Width(right)+2, width/3))
	right = spaced(right, room-Width(left))
	gap := strings.Repeat("─", max(0, room-Width(left+right)))
	return Dim.Render(open) + left + Dim.Render(gap) + right + Dim.Render(shut)
}

func spaced(s string, room int) string {
	if s == "" || room < 4 {
		return ""
	}
	return " " + Truncate(s, room-2) + " "
}

// Beside joins two boxes of one height.
func Beside(left, right []string) []string {
	for i := range left {
		left[i] += right[i]
	}
	return left
}

package tui

import (
	"strings"

	"github.com/charmbracelet/lipgloss"
	"github.com/charmbracelet/x/ansi"

	"github.com/indexq/indexq/engine"
)

// Only the terminal's own colours are used, which suit its background. Nothing
// is said by colour alone.
var (
	plain        = lipgloss.NewStyle()
	bold         = plain.Bold(true)
	dim          = plain.Faint(true)
	inverse      = plain.Reverse(true)
	red          = plain.Foreground(lipgloss.Color("1"))
	green        = plain.Foreground(lipgloss.Color("2"))
	yellow       = plain.Foreground(lipgloss.Color("3"))
	accent       = plain.Foreground(lipgloss.Color("5"))
	cyan         = plain.Foreground(lipgloss.Color("6"))
	byStatus     = [...]lipgloss.Style{dim, red, yellow, cyan, green}
	statusGlyphs = [...]string{"", "█", "▓", "▒", "░"}
)

func statusText(s engine.Status) string { return byStatus[s].Render(s.String()) }

// fit pads or cuts s to a width.
func fit(s string, width int) string {
	if ansi.StringWidth(s) > width {
		s = ansi.Truncate(s, max(width, 0), "…")
	}
	return s + strings.Repeat(" ", max(0, width-ansi.StringWidth(s)))
}

// fitMiddle keeps both ends of an id, since paths differ at the end.
func fitMiddle(s string, width int) string {
	if whole := ansi.StringWidth(s); whole > width && width > 8 {
		head := ansi.Truncate(s, width/3, "")
		// One cell is spare, in case the cut falls inside a wide character.
		s = head + "…" + ansi.TruncateLeft(s, whole-(width-ansi.StringWidth(head)-2), "")
	}
	return fit(s, width)
}

func fitRight(s string, width int) string {
	return fit(strings.Repeat(" ", max(0, width-ansi.StringWidth(s)))+s, width)
}

func wrap(lines []string, width int) (wrapped []string) {
	for _, line := range lines {
		indent := line[:len(line)-len(strings.TrimLeft(line, " "))]
		for part := range strings.SplitSeq(ansi.Wrap(line[len(indent):], max(width-len(indent), 1), ""), "\n") {
			wrapped = append(wrapped, indent+part)
		}
	}
	return wrapped
}

// box is a border with texts in it.
type box struct{ title, corner, foot string }

// draw returns exactly height lines of exactly width cells. Its content is 4 cells narrower.
func (b box) draw(content []string, width, height int) []string {
	spaced := func(s string, room int) string {
		if s == "" || room < 4 {
			return ""
		}
		return " " + ansi.Truncate(s, room-2, "…") + " "
	}
	edge := func(open, left, right, shut string) string {
		left = spaced(left, width-4-min(ansi.StringWidth(right)+2, width/3))
		if left == "" {
			right = spaced(right, width-4)
		} else {
			right = spaced(right, width-4-ansi.StringWidth(left))
		}
		gap := strings.Repeat("─", max(0, width-4-ansi.StringWidth(left+right)))
		return dim.Render(open+"─") + left + dim.Render(gap) + right + dim.Render("─"+shut)
	}
	lines, side := []string{edge("╭", bold.Render(b.title), b.corner, "╮")}, dim.Render("│")
	for i := range height - 2 {
		line := ""
		if i < len(content) {
			line = content[i]
		}
		lines = append(lines, side+" "+fit(line, width-4)+" "+side)
	}
	return append(lines, edge("╰", "", b.foot, "╯"))
}

func beside(left, right []string) []string {
	for i := range left {
		left[i] += right[i]
	}
	return left
}

// row marks a line of a table as under the cursor, which shows without colour too.
func row(selected bool, line string, width int) string {
	if selected {
		return inverse.Render(fit("▸"+ansi.Strip(line), width))
	}
	return " " + line
}

// around returns the bounds of the part of a short list that shows the cursor.
func around(cursor, length, height int) (first, end int) {
	first = max(0, min(cursor-height/2, length-height))
	return first, min(length, first+max(height, 0))
}

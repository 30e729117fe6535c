package ui

import (
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"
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

// Row marks a line as under the cursor, in a way that shows without colour too. It adds one cell.
func Row(selected bool, line string, width int) string {
	if selected {
		return Inverse.Render(Fit("▸"+ansi.Strip(line), width))
	}
	return " " + line
}

// Around returns the bounds of the part of a short list that shows the cursor.
func Around(cursor, length, height int) (first, end int) {
	first = max(0, min(cursor-height/2, length-height))
	return first, min(length, first+max(height, 0))
}

// Column is one column of a Table.
type Column struct {
	Title string
	// Width is 0 for the column of ids, which takes what the others leave.
	Width int
	Right bool
	// DropOrder says when the column gives up its room to the ids: 1 goes first, and 0 never.
	DropOrder int
	Hidden    bool
}

// Table lays out the rows that are on screen.
type Table struct {
	columns []Column // one that was dropped has no width
	width   int
}

const (
	// idRoom is how much room ids may claim before other columns are dropped for them.
	idRoom = 30
	// idSlack is how far the next column may stand from the end of short ids.
	idSlack = 24
)

// NewTable fits columns into a width. It returns the ids shortened to their column.
func NewTable(width int, ids []string, columns ...Column) (Table, []string) {
	idColumn := slices.IndexFunc(columns, func(c Column) bool { return c.Width == 0 })
	widest := max(Widest(ids), Width(columns[idColumn].Title))
	left := width - 1 // the cursor takes a cell
	for i, c := range columns {
		if c.Hidden {
			columns[i].Width = 0
		} else if c.Width > 0 {
			left -= c.Width + 1
		}
	}
	for order := 1; order <= len(columns) && left < min(widest, idRoom); order++ {
		for i, c := range columns {
			if c.DropOrder == order && !c.Hidden {
				left += c.Width + 1
				columns[i].Width = 0
			}
		}
	}
	columns[idColumn].Width = max(1, min(left, max(widest, idRoom)+idSlack))
	return Table{columns: columns, width: width}, Shorten(ids, columns[idColumn].Width)
}

// Heading returns the line of titles.
func (t Table) Heading() string {
	titles := make([]string, len(t.columns))
	for i, c := range t.columns {
		titles[i] = c.Title
	}
	return Dim.Render(t.Row(false, titles...))
}

// Row takes a cell for every column, dropped or not.
func (t Table) Row(selected bool, cells ...string) string {
	shown := make([]string, 0, len(t.columns))
	for i, c := range t.columns {
		switch {
		case c.Width == 0:
		case c.Right:
			shown = append(shown, FitRight(cells[i], c.Width))
		default:
			shown = append(shown, Fit(cells[i], c.Width))
		}
	}
	return Row(selected, strings.Join(shown, " "), t.width)
}

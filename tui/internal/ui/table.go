package ui

import (
	"slices"
	"strings"
)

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

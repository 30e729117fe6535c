package ui

import (
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"
)

// Row marks a line as under the cursor, in a way that shows without colour too. It adds one cell.
func Row(selected bool, line string, width int) string {
	if selected {
		return Inverse.Render(Fit("▸"+ansi.Strip(line), width))
	}
	return " " + line
}

// Clamp keeps a cursor inside a list.
func Clamp(cursor, length int) int { return max(0, min(cursor, length-1)) }

// Cycle lets a cursor that has left a list at one end come back at the other.
func Cycle(cursor, length int) int { return (cursor + length) % length }

// Rows is a list with a cursor, which is -1 for none.
type Rows[T any] struct {
	All    []T
	Cursor int
}

// Selected returns the row under the cursor.
func (r *Rows[T]) Selected() (row T, ok bool) {
	if r.Cursor < len(r.All) {
		return r.All[r.Cursor], true
	}
	return row, false
}

// Move moves the cursor.
func (r *Rows[T]) Move(by int) { r.Cursor = Clamp(r.Cursor+by, len(r.All)) }

// Visible returns the rows around the cursor that fit a height.
func (r Rows[T]) Visible(height int) Rows[T] {
	first := max(0, min(r.Cursor-height/2, len(r.All)-height))
	return Rows[T]{r.All[first:min(len(r.All), first+max(height, 0))], r.Cursor - first}
}

// Select puts the cursor on one of the rows that are Visible at a height, and reports whether there is such a row.
func (r *Rows[T]) Select(row, height int) bool {
	visible := r.Visible(height)
	if row < 0 || row >= len(visible.All) {
		return false
	}
	r.Cursor += row - visible.Cursor
	return true
}

// Lines writes each row, and marks the one under the cursor.
func (r Rows[T]) Lines(width int, write func(T) string) (lines []string) {
	for i, row := range r.All {
		lines = append(lines, Row(i == r.Cursor, write(row), width))
	}
	return lines
}

// Table returns a heading, and a line for each row. cells returns a cell for every column, dropped or not.
func (r Rows[T]) Table(width int, cells func(T) []string, columns ...Column) []string {
	rows := Map(r.All, cells)
	for i := range columns {
		columns[i].cells = Map(rows, func(row []string) string { return row[i] })
	}
	fitColumns(columns, width)
	columns = slices.DeleteFunc(columns, func(c Column) bool { return c.Width == 0 })
	for i, c := range columns {
		if c.Names {
			columns[i].cells = Shorten(c.cells, c.Width)
		}
	}
	lines := []string{Dim.Render(" " + strings.Join(Map(columns, func(c Column) string { return c.fit(c.Title) }), " "))}
	for i := range rows {
		line := strings.Join(Map(columns, func(c Column) string { return c.cell(i) }), " ")
		lines = append(lines, Row(i == r.Cursor, line, width))
	}
	return lines
}

// Column is one column of a Table.
type Column struct {
	Title string
	// Width is 0 for the column of ids, which takes what the others leave.
	Width int
	// Names makes the Width a limit. Names and ids are shortened so that they can be told apart.
	Names, Right bool
	// DropOrder says when the column gives up its room to the ids: 1 goes first, and 0 never.
	DropOrder int
	// Style, if set, gives that of the column's cell in a row.
	Style func(row int) Style

	cells []string
}

// fitColumns leaves no width to a column that it drops.
func fitColumns(columns []Column, width int) {
	const (
		idRoom  = 30 // how much room ids may claim before other columns are dropped for them
		idSlack = 24 // how far the next column may stand from the end of short ids
	)
	var ids *Column
	left := width - 1 // the cursor takes a cell
	for i := range columns {
		c := &columns[i]
		if c.Names {
			c.Width = max(min(Widest(c.cells), c.Width), len(c.Title))
		}
		if c.Width == 0 {
			ids = c
		} else {
			left -= c.Width + 1
		}
	}
	widest := max(Widest(ids.cells), len(ids.Title))
	for order := 1; order <= len(columns) && left < min(widest, idRoom); order++ {
		if i := slices.IndexFunc(columns, func(c Column) bool { return c.DropOrder == order }); i >= 0 {
			left += columns[i].Width + 1
			columns[i].Width = 0
		}
	}
	ids.Width, ids.Names = max(1, min(left, max(widest, idRoom)+idSlack)), true
}

func (c Column) cell(row int) string {
	if c.Style != nil {
		return c.fit(c.Style(row).Render(c.cells[row]))
	}
	return c.fit(c.cells[row])
}

func (c Column) fit(cell string) string {
	if c.Right {
		return FitRight(cell, c.Width)
	}
	return Fit(cell, c.Width)
}

// Map returns f of each element.
func Map[T, U any](all []T, f func(T) U) []U {
	out := make([]U, len(all))
	for i, one := range all {
		out[i] = f(one)
	}
	return out
}

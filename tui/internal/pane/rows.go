package pane

import "github.com/indexq/indexq/tui/internal/ui"

// Rows is a list that is held whole, with a cursor. Window is for one that is read from the store.
type Rows[T any] struct {
	All    []T
	cursor int
}

// Selected returns the row under the cursor.
func (r *Rows[T]) Selected() (row T, ok bool) {
	if r.cursor < len(r.All) {
		return r.All[r.cursor], true
	}
	return row, false
}

// Move moves the cursor, and gives the panel back to the pane, which explains the row.
func (r *Rows[T]) Move(by int) Msg {
	r.cursor = Clamp(r.cursor+by, len(r.All))
	return ClearExplanation{}
}

// Visible returns the rows that fit a height, and which of them has the cursor.
func (r *Rows[T]) Visible(height int) (rows []T, cursor int) {
	first, end := ui.Around(r.cursor, len(r.All), height)
	return r.All[first:end], r.cursor - first
}

// Click puts the cursor on one of the Visible rows, if there is such a row.
func (r *Rows[T]) Click(row, height int) {
	if rows, cursor := r.Visible(height); row >= 0 && row < len(rows) {
		r.cursor += row - cursor
	}
}

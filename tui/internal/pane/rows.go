package pane

import (
	"github.com/indexq/indexq/tui/internal/ui"
)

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

// Window is the visible part of a list that is too long to hold.
type Window[T any] struct {
	Rows   []T
	Cursor int
	move   int // how far the next Slide moves the cursor
}

// Selected returns the row under the cursor.
func (w *Window[T]) Selected() (row T, ok bool) {
	if w.Cursor < len(w.Rows) {
		return w.Rows[w.Cursor], true
	}
	return row, false
}

// Anchor returns the row under the cursor for Slide, or nil.
func (w *Window[T]) Anchor() *T {
	if row, ok := w.Selected(); ok {
		return &row
	}
	return nil
}

// Move moves the cursor at the next reading.
func (w *Window[T]) Move(by int) Msg {
	if by == ToFirst {
		*w = Window[T]{}
	} else {
		w.move = by
	}
	return nil
}

// Select puts the cursor on a row that is on screen, and reports whether there is one.
func (w *Window[T]) Select(row int) bool {
	if row < 0 || row >= len(w.Rows) {
		return false
	}
	w.Cursor = row
	return true
}

// List is what a Window slides over.
type List[T any] struct {
	Same func(a, b T) bool
	// Scan visits the rows from one on, that one included. From nil it starts at an end.
	Scan func(from *T, backward bool, visit func(T) bool) error
}

// Slide reads the rows around an anchor, which stays on its line of the screen if it can. The height is at least 1.
func (w *Window[T]) Slide(list List[T], anchor *T, height int) error {
	var err error
	move, toLast := w.move, w.move == ToLast
	if toLast {
		anchor, move = nil, 0
	}
	// One buffer is filled both ways from the anchor, since rows are large and are read for every key.
	middle := max(-move, height)
	buffer := make([]T, middle+height+max(move, 0))
	above, below := 0, 0
	if !toLast {
		err = list.Scan(anchor, false, func(row T) bool {
			buffer[middle+below] = row
			below++
			return below < height+max(move, 0) // there may be no rows above
		})
	}
	wanted := max(-move, min(w.Cursor, height-1), height-below)
	if err == nil && wanted > 0 && (anchor != nil || toLast) {
		err = list.Scan(anchor, true, func(row T) bool {
			if anchor == nil || !list.Same(row, *anchor) {
				above++
				buffer[middle-above] = row
			}
			return above < wanted
		})
	}
	rows := buffer[middle-above : middle+below]
	cursor := Clamp(above+move, len(rows))
	top := max(0, min(cursor-Clamp(w.Cursor+move, height), len(rows)-height))
	*w = Window[T]{Rows: rows[top:min(len(rows), top+height)], Cursor: cursor - top}
	return err
}

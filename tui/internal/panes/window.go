package panes

import (
	"slices"
	"strings"

	"github.com/indexq/indexq/engine/cloudsearch"
	"github.com/indexq/indexq/engine/filter"
	"github.com/indexq/indexq/engine/queue"
	"github.com/indexq/indexq/sim/script"
	"github.com/indexq/indexq/tui/internal/dialog"
	"github.com/indexq/indexq/tui/internal/keys"
	"github.com/indexq/indexq/tui/internal/ui"
)

// window is the visible part of a list that is too long to hold.
type window[T any] struct {
	ui.Rows[T]
	moveBy int // how far the next slide moves the cursor
}

// scanner visits the rows of a list from one on, that one included. From nil it starts at an end.
type scanner[T any] func(from *T, backward bool, visit func(T) bool)

// anchor returns the row under the cursor for slide, or nil.
func (w *window[T]) anchor() *T {
	if row, ok := w.Selected(); ok {
		return &row
	}
	return nil
}

// Move moves the cursor at the next reading.
func (w *window[T]) Move(by int) {
	if by == keys.ToFirst {
		*w = window[T]{}
	} else {
		w.moveBy = by
	}
}

// Select puts the cursor on a row that is on screen, and reports whether there is one.
func (w *window[T]) Select(row int) bool { return w.Rows.Select(row, len(w.All)) }

// slide reads the rows around an anchor, which stays on its line of the screen if it can. The height is at least 1.
func (w *window[T]) slide(scan scanner[T], same func(a, b T) bool, anchor *T, height int) {
	move, toLast := w.moveBy, w.moveBy == keys.ToLast
	if toLast {
		anchor, move = nil, 0
	}
	// One buffer is filled both ways from the anchor, since rows are large and are read for every key.
	middle := max(-move, height)
	buffer := make([]T, middle+height+max(move, 0))
	above, below := 0, 0
	if !toLast {
		scan(anchor, false, func(row T) bool {
			buffer[middle+below] = row
			below++
			return below < height+max(move, 0) // there may be no rows above
		})
	}
	wanted := max(-move, min(w.Cursor, height-1), height-below)
	if wanted > 0 && (anchor != nil || toLast) {
		scan(anchor, true, func(row T) bool {
			if anchor == nil || !same(row, *anchor) {
				above++
				buffer[middle-above] = row
			}
			return above < wanted
		})
	}
	rows := buffer[middle-above : middle+below]
	cursor := ui.Clamp(above+move, len(rows))
	top := max(0, min(cursor-ui.Clamp(w.Cursor+move, height), len(rows)-height))
	w.All, w.Cursor, w.moveBy = rows[top:min(len(rows), top+height)], cursor-top, 0
}

// scanSorted is a scanner for rows at hand. It reports whether the visits may go on.
func scanSorted[T any](rows []T, compare func(a, b T) int, from *T, backward bool, visit func(T) bool) bool {
	order, direction := slices.All(rows), 1
	if backward {
		order, direction = slices.Backward(rows), -1
	}
	for _, row := range order {
		if (from == nil || direction*compare(row, *from) >= 0) && !visit(row) {
			return false
		}
	}
	return true
}

// itemList is the part of a pane that lists items.
type itemList struct {
	base
	items  window[queue.Item]
	filter filter.Filter
	// revealID is the item on which the next reading puts the cursor.
	revealID string
}

func sameID(a, b queue.Item) bool { return a.ID == b.ID }

func (p *itemList) matches(it queue.Item) bool {
	return p.filter.Empty() || p.filter.Item(it, p.Now.Time)
}

// rowOf returns the row on screen that has an id in either spelling, or -1.
func (p *itemList) rowOf(id string) int {
	return slices.IndexFunc(p.items.All, func(it queue.Item) bool { return cloudsearch.SameID(it.ID, id) })
}

// slide reads the items around the one to reveal, or else around the cursor.
func (p *itemList) slide(scan scanner[queue.Item], same func(a, b queue.Item) bool, height int) {
	anchor := p.items.anchor()
	if p.revealID != "" {
		p.items.Select(p.rowOf(p.revealID))
		anchor = &queue.Item{ID: p.revealID}
	}
	p.items.slide(scan, same, anchor, height)
}

func (p *itemList) VisibleIDs() []string {
	return ui.Map(p.items.All, func(it queue.Item) string { return it.ID })
}

func (p *itemList) onItem(act func(queue.Item)) func() {
	return onSelected(p.Workspace, "item", p.items.Selected, act)
}

func (p *itemList) copyAction() keys.Action {
	return keys.Copy.On("", p.onItem(func(it queue.Item) { p.copyID(it.ID) })).Described("copy the item's id")
}

// filterAction opens a prompt that changes a filter as the user types.
func (w *Workspace) filterAction(subject filter.Subject, current *filter.Filter) keys.Action {
	verb, example := "list ", "status=error or reserved"
	if subject == filter.Calls {
		verb, example = "calls ", "op=sweep or refused"
	}
	set := func(line string) error {
		parsed, err := script.ParseSearch(subject, line)
		if err == nil {
			*current = parsed
		}
		return err
	}
	complete := func(line string) ([]string, string) {
		completions, _ := script.Complete(verb+line, nil, w.Now.LabelNames())
		return ui.Map(completions, func(c string) string { return strings.TrimPrefix(c, verb) }),
			"Type part of an id, or words such as " + example + ". ! negates a word."
	}
	return keys.Filter.On("filter", func() {
		w.Dialog = dialog.Prompt{
			Sign:     "/",
			Title:    "Filter",
			Complete: complete,
			Changed:  func(line string) { _ = set(line) }, // a half-typed word leaves the last filter in force
			Accept:   set,
		}.Starting(current.String())
	})
}

func clearFilterAction(f *filter.Filter) keys.Action {
	return keys.Clear.On("", func() { *f = filter.Filter{} }).Described("clear the filter")
}

// noMatch stands in the place of rows that a filter hides.
func noMatch(noun string) string { return "No " + noun + " matches. Press esc to clear the filter." }

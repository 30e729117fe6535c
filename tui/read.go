package tui

import (
	"context"
	"slices"

	"github.com/indexq/indexq/engine"
	"github.com/indexq/indexq/engine/explain"
	"github.com/indexq/indexq/engine/filter"
	"github.com/indexq/indexq/engine/rest"
	"github.com/indexq/indexq/engine/text"
	"github.com/indexq/indexq/sim/script"
)

var noFilter filter.Filter

// moment is what every pane shows of the store.
type moment struct {
	time            engine.Time
	manual          bool
	oldest, newest  uint64 // calls in the journal
	sources         []string
	labels          []engine.Counts
	debugger        rest.State
	debuggerVersion uint64
	forecast        string // for the oldest held request
	hint            string
}

// look is one consistent reading of the store.
type look struct {
	*engine.View // rewound, if the screen is
	present      *engine.View
	ctx          context.Context
	source       string
	progress     *progress
	scanned      int
}

type reading func(*look) (apply func(), err error)

// keepScanning counts a row that was read in vain.
func (l *look) keepScanning() bool {
	if l.scanned++; l.scanned%5000 == 0 {
		l.progress.set("filtering: " + text.Number(l.scanned) + " read")
	}
	return l.ctx.Err() == nil
}

func (m *model) read() job {
	s, readPane, server := m.stage, m.pane().reader(m), m.server
	source, rewound, explained, first, height := s.source, s.rewound, s.now.newest, s.now.time == 0, m.paneHeight()
	return func(ctx context.Context) (apply func(), err error) {
		now := moment{debuggerVersion: s.world.Debugger.Version(), debugger: s.world.Debugger.State()}
		if server != nil {
			now.hint = server.Hint()
		}
		var applyPane func()
		var newest engine.Entry
		err = s.world.Engine.Look(func(v *engine.View) (err error) {
			l := &look{View: v, present: v, ctx: ctx, source: source, progress: &m.progress}
			if rewound != nil {
				if l.View, err = v.Rewind(ctx, *rewound); err != nil {
					return err
				}
			}
			now.time, now.manual, now.oldest, now.newest = l.Now, v.Manual, v.FirstSeq, v.Seq
			now.sources, now.labels = l.Sources(), l.Counts(source)
			if held := now.debugger.Held; len(held) > 0 {
				now.forecast, err = explain.Forecast(v, held[0].Call)
			}
			if err == nil && (!first && explained != v.Seq || rewound != nil) {
				newest, _, err = v.Entry(l.Seq)
			}
			if err == nil {
				applyPane, err = readPane(l)
			}
			return err
		})
		if err == nil {
			err = ctx.Err()
		}
		return func() {
			s.now = now
			applyPane()
			m.follow(newest)
			m.stale = m.stale || m.paneHeight() != height // a banner has come or gone
		}, err
	}
}

// follow keeps up with calls that the user did not make.
func (m *model) follow(newest engine.Entry) {
	if newest.Seq > m.report.seq && m.ticks >= m.report.keptUntil {
		m.report = reportOf(newest)
	}
	if sources := m.now.sources; !m.sourceChosen && len(sources) > 0 && !slices.Contains(sources, m.source) {
		m.sourceChosen = true
		command, _ := script.ParseLine("source " + text.Word(sources[0]))
		m.execute([]script.Command{command}, false)
	}
}

// window is the visible part of a list that is too long to hold.
type window[T any] struct {
	rows   []T
	cursor int
	// The next reading moves the cursor so far, or goes to an end.
	move  int
	toEnd bool
}

func (w *window[T]) selected() (row T, ok bool) {
	if w.cursor < len(w.rows) {
		return w.rows[w.cursor], true
	}
	return row, false
}

// scanner visits rows from one on, that one included; from nil it starts at an end.
type scanner[T any] func(from *T, backward bool, visit func(T) bool) error

// slide reads the rows around an anchor, which stays on its line of the screen if it can.
func (w window[T]) slide(anchor *T, height int, same func(a, b T) bool, scan scanner[T]) (next window[T], err error) {
	var above, below []T
	if w.toEnd {
		anchor, w.move = nil, 0
	} else {
		err = scan(anchor, false, func(row T) bool {
			below = append(below, row)
			return len(below) < height+max(w.move, 0) // there may be no rows above
		})
	}
	if wanted := max(-w.move, min(w.cursor, height-1), height-len(below)); err == nil && wanted > 0 && (anchor != nil || w.toEnd) {
		err = scan(anchor, true, func(row T) bool {
			if anchor == nil || !same(row, *anchor) {
				above = append(above, row)
			}
			return len(above) < wanted
		})
	}
	slices.Reverse(above)
	rows := slices.Concat(above, below)
	cursor := max(0, min(len(above)+w.move, len(rows)-1))
	top := max(0, min(cursor-max(0, min(w.cursor+w.move, height-1)), len(rows)-height))
	return window[T]{rows: rows[top:min(len(rows), top+height)], cursor: cursor - top}, err
}

// moving returns the keys that move through a window.
func moving[T any](w *window[T], moved func()) []binding {
	by := func(rows func() int) func(*model) {
		return func(*model) {
			w.move += rows()
			moved()
		}
	}
	return []binding{
		{keys: []string{"down", "j"}, help: "next row", run: by(func() int { return 1 })},
		{keys: []string{"up", "k"}, help: "row before", run: by(func() int { return -1 })},
		{keys: []string{"pgdown"}, help: "next page", run: by(func() int { return len(w.rows) })},
		{keys: []string{"pgup"}, help: "page before", run: by(func() int { return -len(w.rows) })},
		{keys: []string{"g", "home"}, help: "first row", run: func(*model) {
			*w = window[T]{}
			moved()
		}},
		{keys: []string{"G", "end"}, help: "last row", run: func(*model) { w.toEnd = true }},
	}
}

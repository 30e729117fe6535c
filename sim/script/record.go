package script

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/indexq/indexq/engine"
	"github.com/indexq/indexq/engine/cloudsearch"
	"github.com/indexq/indexq/engine/text"
)

// Focus narrows a recording to some items of a source, with their containers.
// Without IDs it narrows nothing.
type Focus struct {
	Source string
	IDs    []string
	// Misses keeps the source's sweeps and empty polls that did not touch them.
	Misses bool
	// Captions holds what the script says before each call, by the call's number, whether or not it keeps the call.
	Captions map[uint64][]string
}

// Record writes the journal as a script that brings a new store to the same state, and returns how many calls that
// makes.
func Record(ctx context.Context, w io.Writer, v *engine.View, focus Focus) (calls int, err error) {
	r := newRecorder(v, focus)
	err = r.write(ctx, w)
	return r.calls, err
}

// recorder writes a script. It keeps its first error.
type recorder struct {
	out      *bufio.Writer
	size     int
	view     *engine.View
	err      error
	warnings []string

	focus      Focus
	focusedIDs map[string]bool // nil for all

	// The state that a replay of the lines so far ends in.
	source, connector string
	now               engine.Time
	calls             int
	replayed          map[uint64]replayedCalls // by journal entry
}

// replayedCalls are the calls of a replay that stand for one journal entry. They count from 0, and end is excluded.
type replayedCalls struct{ first, end int }

func newRecorder(v *engine.View, focus Focus) *recorder {
	return &recorder{view: v, focus: focus, source: FirstSource, replayed: map[uint64]replayedCalls{}}
}

func (r *recorder) write(ctx context.Context, w io.Writer) error {
	r.out = bufio.NewWriter(w)
	r.line("# Recorded by indexq. Replay it with indexq run, or step through it with indexq open.")
	if len(r.focus.IDs) > 0 {
		r.focusedIDs = map[string]bool{}
	}
	for _, id := range r.focus.IDs {
		r.addToFocus(id)
	}
	r.fail(r.writeStart(ctx))
	r.fail(r.view.Entries(0, r.view.Seq, func(e engine.Entry) bool {
		for _, caption := range r.focus.Captions[e.Seq] {
			r.line("say " + text.Word(caption))
		}
		r.writeEntry(e)
		return r.err == nil && ctx.Err() == nil
	}))
	r.advanceTo(r.view.Now)
	return cmp.Or(r.err, ctx.Err(), r.out.Flush())
}

// fail ignores nil.
func (r *recorder) fail(err error) { r.err = cmp.Or(r.err, err) }

func (r *recorder) line(line string) {
	// A call takes three commands at most: a change of connector or source, itself, and an expect.
	const mostCalls = maxCommands / 3
	r.size += len(line) + 1
	if r.size > maxBytes || len(line) >= maxLine || r.calls > mostCalls {
		r.fail(errors.New("the script would be over the limits of a script; save the calls of one item instead"))
	}
	fmt.Fprintln(r.out, line)
}

// callLine writes a command that makes one call.
func (r *recorder) callLine(line string) {
	r.calls++
	r.line(line)
}

// advanceTo lets the time pass that passed on a wall clock.
func (r *recorder) advanceTo(t engine.Time) {
	if t > r.now {
		r.callLine(Format(engine.Call{Op: engine.OpAdvance, Duration: t.Sub(r.now)}))
		r.now = t
	}
}

func (r *recorder) switchTo(source, connector string) {
	if source != r.source {
		r.line("source " + text.Word(source))
	}
	if connector != r.connector && connector == "" {
		r.line("connector")
	} else if connector != r.connector {
		r.line("connector " + text.Word(connector))
	}
	r.source, r.connector = source, connector
}

// switchToCaller prepares the replay's session for a call.
func (r *recorder) switchToCaller(c engine.Call) {
	if c.Op.HasSource() {
		r.switchTo(c.Source, c.Connector)
	} else {
		r.switchTo(r.source, c.Connector)
	}
}

func (r *recorder) inFocus(it engine.ItemKey) bool {
	return r.focusedIDs == nil || it.Source == r.focus.Source && r.focusedIDs[it.ID]
}

// addToFocus adds an item and each container that it ever had, whose removal takes it along.
func (r *recorder) addToFocus(id string) {
	if id == "" || r.focusedIDs[id] {
		return
	}
	r.focusedIDs[id] = true
	it, err := r.view.Item(r.focus.Source, id)
	r.fail(err)
	events, err := r.view.History(r.focus.Source, id, maxCommands)
	r.fail(err)
	r.addParentsToFocus(it)
	for _, event := range events {
		r.addParentsToFocus(event.Before)
		r.addParentsToFocus(event.After)
	}
}

// addParentsToFocus also adds the item whose ACL this one inherits, which decides who can read it.
func (r *recorder) addParentsToFocus(it engine.Item) {
	r.addToFocus(it.Container)
	if it.ACLParent.Source == r.focus.Source {
		r.addToFocus(it.ACLParent.ID)
		r.addToFocus(cloudsearch.SlashedID(it.ACLParent.ID))
	}
}

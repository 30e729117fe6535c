package script

import (
	"bufio"
	"cmp"
	"context"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/indexq/indexq/engine"
	"github.com/indexq/indexq/engine/rest"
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

// Record writes the journal as a script that brings a new store to the same
// state, and returns how many calls that makes.
func Record(ctx context.Context, w io.Writer, v *engine.View, focus Focus) (calls int, err error) {
	r := &recorder{out: bufio.NewWriter(w), view: v, source: FirstSource, made: map[uint64][2]int{}, focus: focus}
	r.line("# Recorded by indexq. Replay it with indexq run, or step through it with indexq open.")
	for _, id := range focus.IDs {
		r.err = cmp.Or(r.err, r.concern(id))
	}
	if r.err == nil {
		r.err = r.start(ctx)
	}
	err = v.Entries(0, v.Seq, func(e engine.Entry) bool {
		for _, caption := range focus.Captions[e.Seq] {
			r.line("say " + text.Word(caption))
		}
		r.entry(e)
		return r.err == nil && ctx.Err() == nil
	})
	r.reach(v.Now)
	return r.calls, cmp.Or(err, r.err, ctx.Err(), r.out.Flush())
}

type recorder struct {
	out  *bufio.Writer
	view *engine.View
	err  error
	size int

	focus     Focus
	concerned map[string]bool // nil for all

	// What the replay will have come to.
	source, connector string
	now               engine.Time
	calls             int
	made              map[uint64][2]int // journal entry → the first of its calls in the replay, and the one after its last
}

func (r *recorder) line(line string) {
	if r.size += len(line) + 1; r.size > maxBytes || len(line) >= maxLine || r.calls > maxCommands/3 {
		r.err = cmp.Or(r.err, fmt.Errorf("the script would be over its limits: save the calls of one item instead"))
	}
	fmt.Fprintln(r.out, line)
}

func (r *recorder) call(line string) {
	r.calls++
	r.line(line)
}

func (r *recorder) concerns(it engine.Item) bool {
	return r.concerned == nil || it.Source == r.focus.Source && r.concerned[it.ID]
}

// concern adds an item and each container that it ever had, whose removal takes it along.
func (r *recorder) concern(id string) error {
	if r.concerned == nil {
		r.concerned = map[string]bool{}
	}
	if id == "" || r.concerned[id] {
		return nil
	}
	r.concerned[id] = true
	it, err := r.view.Item(r.focus.Source, id)
	events, historyErr := r.view.History(r.focus.Source, id, maxCommands)
	err = cmp.Or(err, historyErr, r.concern(it.Container))
	for _, event := range events {
		err = cmp.Or(err, r.concern(event.Before.Container), r.concern(event.After.Container))
	}
	return err
}

// start restores what was there before the journal's oldest call.
func (r *recorder) start(ctx context.Context) error {
	if r.view.FirstSeq == 1 {
		first, found, err := r.view.Entry(1)
		if r.now = first.At; !found {
			r.now = r.view.Now
		}
		return err
	}
	then, err := r.view.Rewind(ctx, r.view.FirstSeq-1)
	if err != nil {
		return err
	}
	r.now = then.Now
	r.line("# The journal no longer has the calls that led to this state.")
	r.settings(then.Settings)
	for _, source := range then.Sources() {
		err = cmp.Or(err, then.Each(engine.Scan{Source: source, Order: engine.AgeOrder}, func(it engine.Item) bool {
			r.restore(it)
			return r.err == nil
		}))
	}
	return cmp.Or(err, then.EachGrave(r.restore), then.EachCheckpoint(func(source, name, value string) {
		if r.concerned == nil {
			r.address(engine.Call{Op: engine.OpCheckpoint, Source: source})
			r.call(Format(engine.Call{Op: engine.OpCheckpoint, ID: name, Payload: value}))
		}
	}), r.err)
}

func (r *recorder) settings(settings engine.Settings) {
	for _, s := range engine.AllSettings() {
		if settings[s] != engine.DefaultSettings()[s] {
			r.call(Format(engine.Call{Op: engine.OpSet, Setting: s, Duration: settings[s]}))
		}
	}
}

func (r *recorder) restore(it engine.Item) {
	if r.concerns(it) {
		var record strings.Builder
		r.err = cmp.Or(r.err, rest.WriteRecord(&record, it, nil, r.now))
		r.call("restore " + text.Word(strings.TrimSpace(record.String())))
	}
}

// reach lets the time pass that passed on a wall clock.
func (r *recorder) reach(t engine.Time) {
	if t > r.now {
		r.call("advance " + text.Duration(t.Sub(r.now)))
		r.now = t
	}
}

func (r *recorder) address(c engine.Call) {
	if c.Op.HasSource() && c.Source != r.source {
		r.source = c.Source
		r.line("source " + text.Word(c.Source))
	}
	if c.Connector != r.connector {
		r.connector = c.Connector
		r.line(strings.TrimSuffix("connector "+text.Word(c.Connector), ` ""`))
	}
}

func (r *recorder) entry(e engine.Entry) {
	c := e.Call
	var changes []engine.Change
	if r.concerned != nil || c.Op == engine.OpPoll || c.Op == engine.OpImport || c.Op == engine.OpRevert {
		r.err = cmp.Or(r.err, r.view.EachChange(e, func(change engine.Change) {
			if r.concerns(change.After) {
				changes = append(changes, change)
			}
		}))
	}
	named := c.ID != "" && c.Op != engine.OpCheckpoint && r.concerns(engine.Item{Source: c.Source, ID: c.ID})
	missed := r.focus.Misses && c.Source == r.focus.Source && (c.Op == engine.OpSweep || c.Op == engine.OpPoll && e.Count == 0)
	switch {
	case r.concerned != nil && c.Op.HasSource() && !named && !missed && len(changes) == 0, c.Op == engine.OpRequest && (e.Refusal == nil || r.concerned != nil):
		return
	case e.Refusal != nil && (c.Refuse != nil || !c.Op.HasSource() || strings.Contains(c.Source, "/") || c.Source == ""):
		r.line(text.Safe(fmt.Sprintf("# never ran: %.500s: %s", strings.TrimPrefix(Format(c), "# "), e.Refusal.Message)))
		return
	}
	r.reach(e.At)
	r.address(c)
	first := r.calls
	r.replay(e, changes)
	r.made[e.Seq] = [2]int{first, r.calls}
	r.now = r.now.Add(e.Shift)
}

func (r *recorder) replay(e engine.Entry, changes []engine.Change) {
	switch c := e.Call; {
	case e.Refusal != nil:
		r.call(Format(c))
		r.line("expect refused " + e.Refusal.Code.String())
	case c.Op == engine.OpPoll:
		if r.concerned != nil {
			c.Limit = len(changes)
		}
		r.call(Format(c))
		expected := "expect polled"
		for _, change := range changes {
			expected += " " + text.Word(change.After.ID)
		}
		r.line(expected)
	case c.Op == engine.OpRevert && r.revert(c.Targets):
	case c.Op == engine.OpImport || c.Op == engine.OpRevert,
		// Another item's index call has created a concerned container.
		c.Op == engine.OpIndex && !r.concerns(engine.Item{Source: c.Source, ID: c.ID}):
		for _, change := range changes {
			r.restore(change.After)
		}
	default:
		r.call(Format(c))
	}
}

// revert reports false if a target is older than the script.
func (r *recorder) revert(targets []uint64) bool {
	if len(targets) > 0 && targets[0] < r.view.FirstSeq {
		return false
	}
	var spans [][2]int
	for _, seq := range slices.Backward(targets) {
		made := r.made[seq]
		switch span, n := [2]int{r.calls - made[1] + 1, r.calls - made[0]}, len(spans); {
		case made[0] == made[1]:
		case n > 0 && spans[n-1][1]+1 == span[0]:
			spans[n-1][1] = span[1]
		default:
			spans = append(spans, span)
		}
	}
	line := "revert"
	for _, span := range spans {
		line += strings.TrimSuffix(fmt.Sprintf(" %d-%d", span[0], span[1]), fmt.Sprint("-", span[0]))
	}
	if len(spans) > 0 {
		r.call(line)
	}
	return true
}

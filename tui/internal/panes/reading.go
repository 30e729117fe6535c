package panes

import (
	"context"
	"slices"

	"github.com/indexq/indexq/engine"
	"github.com/indexq/indexq/engine/doctor"
	"github.com/indexq/indexq/engine/explain"
	"github.com/indexq/indexq/engine/faults"
	"github.com/indexq/indexq/engine/filter"
	"github.com/indexq/indexq/engine/queue"
	"github.com/indexq/indexq/engine/text"
	"github.com/indexq/indexq/tui/internal/describe"
	"github.com/indexq/indexq/tui/internal/jobs"
	"github.com/indexq/indexq/tui/internal/ui"
)

// Moment is what the last reading found of the store as a whole, and of its debugger.
type Moment struct {
	Time           queue.Time
	ManualClock    bool
	Oldest, Newest uint64 // calls in the journal
	Sources        []string
	Labels         []engine.Counts
	// unexplained is the last call, if the panel has not explained it yet.
	unexplained queue.Entry

	faults.State
	Forecast        string // for the oldest held request
	PollsForEver    bool   // says that the server has a hint
	debuggerVersion uint64
	printed         uint64 // lines of output
}

// LabelNames lists the labels of the data source on screen.
func (m Moment) LabelNames() []string {
	return ui.Map(m.Labels, func(label engine.Counts) string { return label.Queue })
}

// snapshot is one consistent view of the store, rewound if the screen is.
type snapshot struct {
	*engine.View
	ctx      context.Context
	progress func(string)
	skipped  int
}

// skip counts a row that a filter turned down, and reports whether to go on.
func (s *snapshot) skip() bool {
	s.skipped++
	if s.skipped%5000 == 0 {
		s.progress("filtering: " + text.Number(s.skipped) + " read")
	}
	return s.ctx.Err() == nil
}

// items scans the store.
func (s *snapshot) items(scan engine.Scan) scanner[queue.Item] {
	return func(from *queue.Item, backward bool, visit func(queue.Item) bool) {
		scan.From, scan.Backward = from, backward
		_ = s.Each(scan, visit)
	}
}

// only skips the items that are not to be shown.
func (s *snapshot) only(shown func(queue.Item) bool, all scanner[queue.Item]) scanner[queue.Item] {
	return func(from *queue.Item, backward bool, visit func(queue.Item) bool) {
		all(from, backward, func(it queue.Item) bool {
			if !shown(it) {
				return s.skip()
			}
			return visit(it)
		})
	}
}

// Reading returns the work that reads the store for the next frame.
func (w *Workspace) Reading() jobs.Work {
	next, screen := *w, *w.Screen
	next.Screen = &screen
	next.adoptPanes()
	return func(ctx context.Context) jobs.Done {
		err := next.lookAfter(ctx, next.RewoundTo, func(shown, present *engine.View) error {
			next.readMoment(shown, present)
			next.Pane().read(&snapshot{View: shown, ctx: ctx, progress: next.Work.SetProgress})
			return ctx.Err()
		})
		return func() {
			w.finish(func() { w.keepReading(&next) }, err)
			if err != nil {
				// Only a filter or a rewind makes a reading slow or impossible. The next tick reads without them.
				w.RewoundTo, w.readingFailed, w.readers.onlyReadable = nil, true, false
				for _, f := range []*filter.Filter{&w.queues.filter, &w.traversal.filter, &w.calls.filter, &w.readers.filter} {
					*f = filter.Filter{}
				}
			}
		}
	}
}

// readMoment runs on the copy of a workspace.
func (w *Workspace) readMoment(shown, present *engine.View) {
	w.Now = Moment{
		Time:            shown.Now,
		ManualClock:     present.Manual,
		Oldest:          present.FirstSeq,
		Newest:          present.Seq,
		Sources:         shown.Sources(),
		Labels:          shown.Counts(w.Source),
		PollsForEver:    w.ServerHint != nil && w.ServerHint() != "",
		debuggerVersion: w.App.Debugger.Version(),
		State:           w.App.Debugger.State(),
		printed:         w.App.Output.Printed(),
	}
	if held := w.Now.Held; len(held) > 0 {
		w.Now.Forecast, _ = explain.Forecast(present, held[0].Call)
	}
	if shown.Seq > w.Panel.explainedSeq {
		w.Now.unexplained, _, _ = present.Entry(shown.Seq)
	}
}

// keepReading keeps up with the calls that the user did not make: it explains the newest, and follows them to their
// data source.
func (w *Workspace) keepReading(read *Workspace) {
	w.Now = read.Now
	if call := w.Now.unexplained; call.Seq > w.Panel.explainedSeq && w.Work.Ticks >= w.Panel.keptUntil {
		w.Panel = Panel{followed: new(describe.CallInBrief(call)), explainedSeq: call.Seq}
	}
	if !w.SourceChosen && len(w.Now.Sources) > 0 && !slices.Contains(w.Now.Sources, w.Source) {
		w.SourceChosen = true
		w.runQuietly(Line("source", w.Now.Sources[0]))
	}
	w.Pane().keep(read)
}

// NeedsReading reports at each tick whether the screen is out of date.
func (w *Workspace) NeedsReading() bool {
	changed := w.App.Engine.Seq() != w.Now.Newest || w.App.Debugger.Version() != w.Now.debuggerVersion ||
		w.App.Output.Printed() != w.Now.printed
	everySecond := w.Work.Ticks%TicksPerSecond == 0
	if everySecond && changed && w.RewoundTo == nil {
		w.highlightAfter = w.Now.Newest
	}
	changesByItself := !w.Now.ManualClock || w.App.Folder != nil
	retry := w.readingFailed // only now, so that a reading that keeps failing cannot spin
	w.readingFailed = false
	return changed || retry || everySecond && changesByItself || w.Work.Ticks == w.Panel.keptUntil
}

// Diagnosis is the doctor's last word. A verdict on a large store takes a while, so it is found beside all else.
type Diagnosis struct {
	doctor.Verdict
	// ready is false until the doctor has answered once. The empty verdict must not pass for an all-clear.
	ready    bool
	askedFor verdictInputs
	pace
}

// verdictInputs is what can change a verdict. Commands count because one of them ignores findings.
type verdictInputs struct {
	seq      uint64 // the newest call that the verdict surely covers
	second   int64
	commands int
}

// Diagnose asks the doctor if the verdict is out of date.
func (w *Workspace) Diagnose() {
	d := &w.Diagnosis
	inputs := verdictInputs{seq: w.Now.Newest, second: w.Now.Time.UTC().Unix(), commands: w.CommandsRun}
	if inputs == d.askedFor {
		return
	}
	w.repeat(&d.pace, 1, func(context.Context) (func(), error) {
		verdict, err := w.App.Doctor.Verdict()
		return func() { d.Verdict, d.ready, d.askedFor = verdict, true, inputs }, err
	})
}

package workbench

import (
	"cmp"
	"context"
	"slices"

	"github.com/indexq/indexq/engine"
	"github.com/indexq/indexq/engine/explain"
	"github.com/indexq/indexq/engine/queue"
	"github.com/indexq/indexq/tui/internal/describe"
	"github.com/indexq/indexq/tui/internal/pane"
)

// reading is all that one look at the store finds for a frame.
type reading struct {
	now       pane.Moment
	debugging debugging
	// newest is the last call, if the panel has not explained it yet.
	newest    queue.Entry
	applyPane pane.Apply
}

// read returns the job that reads the store for the next frame.
func (m *model) read() pane.Job {
	w, c, hint := m.current, m.paneContext(), m.endpoint.hint
	explainedSeq := w.panel.explainedSeq
	var readPane pane.Reading // nil for a pane that does not show the store
	if reader, ok := w.tab().Pane.(pane.Reader); ok {
		readPane = reader.Read(c)
	}
	return func(ctx context.Context) (pane.Msg, error) {
		r := reading{
			debugging: debugging{version: c.App.Debugger.Version(), State: c.App.Debugger.State()},
			applyPane: pane.Send(nil),
		}
		r.debugging.printed = c.App.Output.Printed()
		if hint != nil && c.URL != "" {
			r.debugging.hint = hint()
		}
		err := c.App.Engine.Look(func(present *engine.View) error {
			shown, err := r.readStore(ctx, present, c)
			if err == nil && shown.Seq > explainedSeq {
				r.newest, _, err = present.Entry(shown.Seq)
			}
			if err == nil && readPane != nil {
				snapshot := &pane.Snapshot{View: shown, Ctx: ctx, Source: c.Source, Progress: m.work.setProgress}
				r.applyPane, err = readPane(snapshot)
			}
			return err
		})
		return pane.Batch{
			pane.Apply(func() pane.Msg { return w.take(r, m.work.ticks) }),
			r.applyPane,
			pane.Apply(func() pane.Msg {
				// The pane has read too many rows or too few if a banner or the panel has come or gone.
				m.work.stale = m.work.stale || m.paneContext().Height != c.Height
				return nil
			}),
		}, cmp.Or(err, ctx.Err())
	}
}

// readStore returns the view that the panes show, which is rewound if the screen is.
func (r *reading) readStore(ctx context.Context, present *engine.View, c pane.Context) (shown *engine.View, err error) {
	shown = present
	if c.RewoundTo != nil {
		shown, err = present.Rewind(ctx, *c.RewoundTo)
		if err != nil {
			return nil, err
		}
	}
	r.now = pane.Moment{
		Time:        shown.Now,
		ManualClock: present.Manual,
		Oldest:      present.FirstSeq,
		Newest:      present.Seq,
		Sources:     shown.Sources(),
		Labels:      shown.Counts(c.Source),
	}
	if held := r.debugging.Held; len(held) > 0 {
		r.debugging.forecast, err = explain.Forecast(present, held[0].Call)
	}
	return shown, err
}

// take keeps up with the calls that the user did not make: it explains the newest, and follows them to their source.
func (w *workspace) take(r reading, ticks int) pane.Msg {
	w.now, w.debugging = r.now, r.debugging
	if r.newest.Seq > w.panel.explainedSeq && ticks >= w.panel.keptUntil {
		w.panel.follow(describe.Explanation(r.newest), r.newest.Seq)
	}
	if w.sourceChosen || len(r.now.Sources) == 0 || slices.Contains(r.now.Sources, w.source) {
		return nil
	}
	w.sourceChosen = true
	return w.runQuietly(pane.Command("source", r.now.Sources[0]))
}

// doctorRuns asks the doctor beside everything else, because a verdict on a large store takes a while.
type doctorRuns struct {
	last      pane.Diagnosis
	askedFor  verdictInputs
	running   bool
	restUntil int // in ticks
}

// verdictInputs is what can change a verdict. Commands count because one of them ignores findings.
type verdictInputs struct {
	seq      uint64
	second   int64
	commands int
}

// diagnose returns a job if the verdict is out of date. The doctor rests for as long as its last run took.
func (w *workspace) diagnose(s *scheduler) pane.Msg {
	d := &w.doctor
	inputs := verdictInputs{seq: w.now.Newest, second: w.now.Time.UTC().Unix(), commands: w.commandsRun}
	if d.running || inputs == d.askedFor || s.ticks < d.restUntil {
		return nil
	}
	d.running, d.askedFor = true, inputs
	startedAt := s.ticks
	return pane.BackgroundJob(func(context.Context) (pane.Msg, error) {
		verdict, err := w.app.Doctor.Verdict()
		return pane.Apply(func() pane.Msg {
			d.last = pane.Diagnosis{Verdict: verdict, Ready: true, UpTo: inputs.seq}
			d.running = false
			d.restUntil = s.ticks + (s.ticks - startedAt)
			return nil
		}), err
	})
}

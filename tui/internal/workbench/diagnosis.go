package workbench

import (
	"context"

	"github.com/indexq/indexq/tui/internal/pane"
)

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

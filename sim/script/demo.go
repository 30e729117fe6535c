package script

import (
	"bufio"
	"cmp"
	"errors"
	"io"
	"slices"
	"sort"
	"time"

	"github.com/indexq/indexq/engine"
	"github.com/indexq/indexq/sim/app"
)

// transcribed is a command that a session has run, and that would do the same if it were run again in its place.
type transcribed struct {
	command           string
	cue               *Cue
	source, connector string
	after             uint64   // the newest call before it ran
	calls             []uint64 // its own
}

// demoWriter writes a session's commands, and between them the calls that no such command accounts for.
type demoWriter struct {
	*recorder
	pending      []transcribed
	commandCalls map[uint64]bool
	// inCalls says that the last lines were calls from the journal, which play as one step.
	inCalls bool
}

func writeDemo(x *execution, v *engine.View, w io.Writer) error {
	d := &demoWriter{recorder: newRecorder(v, Focus{}), pending: x.transcript, commandCalls: map[uint64]bool{}}
	if sample := x.app.SampleCalls(); sample.First > 0 {
		d.addSample(sample)
	}
	if len(d.pending) == maxCommands || len(d.pending) > 0 && d.pending[0].after+1 < v.FirstSeq {
		return errors.New("this session is too long for a demo; save writes the calls that the journal still holds")
	}
	for _, command := range d.pending {
		for _, seq := range command.calls {
			d.commandCalls[seq] = true
		}
	}
	d.out = bufio.NewWriter(w)
	d.line("# A demo saved by indexq. Add say, caption and pause lines, and render it with indexq record.")
	if v.FirstSeq > 1 {
		d.beginCalls()
	}
	d.fail(d.writeStart(x.ctx))
	d.fail(v.Entries(0, v.Seq, func(e engine.Entry) bool {
		d.writeCommandsBefore(e.Seq, e.At)
		d.entry(e)
		return d.err == nil && x.ctx.Err() == nil
	}))
	d.writeCommandsBefore(v.Seq+1, d.now)
	d.endCalls()
	x.warn(d.warnings...)
	return cmp.Or(d.err, x.ctx.Err(), d.out.Flush())
}

// addSample puts the command sample in the place of the calls that filled the store with it.
func (d *demoWriter) addSample(calls app.CallRange) {
	command := transcribed{command: "sample", source: FirstSource, after: calls.First - 1}
	for seq := calls.First; seq <= calls.Last; seq++ {
		command.calls = append(command.calls, seq)
	}
	earlier := sort.Search(len(d.pending), func(i int) bool { return d.pending[i].after >= calls.First })
	d.pending = slices.Insert(slices.Clone(d.pending), earlier, command)
}

func (d *demoWriter) writeCommandsBefore(seq uint64, at engine.Time) {
	for len(d.pending) > 0 && d.pending[0].after < seq {
		command := d.pending[0]
		d.pending = d.pending[1:]
		if len(command.calls) > 0 && at.Sub(d.now) >= time.Second {
			d.beginCalls()
			d.advanceTo(at)
		}
		d.endCalls()
		d.switchTo(command.source, command.connector)
		d.line(command.command)
		for _, call := range command.calls {
			d.replayed[call] = replayedCalls{first: d.calls, end: d.calls + 1}
			d.calls++
		}
		if command.cue != nil && command.cue.Kind == Show {
			d.line("pause")
		}
	}
}

func (d *demoWriter) entry(e engine.Entry) {
	if d.commandCalls[e.Seq] {
		d.now = d.now.Add(e.Shift)
		return
	}
	if e.Call.Op != engine.OpRequest {
		d.beginCalls()
		d.writeEntry(e)
	}
}

func (d *demoWriter) beginCalls() {
	if !d.inCalls {
		d.line("undo off")
		d.line("together")
	}
	d.inCalls = true
}

func (d *demoWriter) endCalls() {
	if d.inCalls {
		d.line("undo on")
		d.line("pause 1s") // narration ends the together
	}
	d.inCalls = false
}

package script

import (
	"errors"
	"slices"
	"sort"
	"time"

	"github.com/indexq/indexq/engine"
	"github.com/indexq/indexq/engine/queue"
	"github.com/indexq/indexq/sim/app"
)

// transcribed is a command that a session has run, and that would do the same if it were run again in its place.
type transcribed struct {
	command, verb     string
	cue               *Cue
	source, connector string
	after, end        uint64   // the newest call before it ran, and when it had ended
	calls             []uint64 // its own

	changed, undoable, onlyLooks bool
	// mistaken says that it was refused before it made any call.
	mistaken bool
	// dropped leaves it out of the demo, with its calls.
	dropped bool
}

func (c transcribed) showsPane() bool { return c.verb == "show" }

func (c transcribed) undoes() bool { return c.changed && c.verb == "undo" }

func (c transcribed) redoes() bool { return c.changed && c.verb == "redo" }

// dropDetours leaves out what an audience need not see: a wrong key, an act that was taken back at once, and a pane
// that was only passed through. Narration in between shows that an act was meant, and keeps it.
func dropDetours(commands []transcribed) {
	for i, c := range commands {
		expected := i+1 < len(commands) && commands[i+1].verb == "expect"
		commands[i].dropped = c.mistaken && !expected
	}
	dropReversed(commands, transcribed.undoes, transcribed.redoes)
	lastRedo := 0
	for i, c := range commands {
		if c.redoes() && !c.dropped {
			lastRedo = i // it needs the commands before it
		}
	}
	dropReversed(commands[lastRedo:], func(c transcribed) bool { return c.undoable }, transcribed.undoes)
	dropPassedPanes(commands)
}

// dropPassedPanes keeps a change of pane only if something is then done or watched there.
func dropPassedPanes(commands []transcribed) {
	front := ""
	for i := range commands {
		c := &commands[i]
		switch {
		case c.verb == "simulate":
			front = "" // it brings its own pane
		case !c.showsPane():
		case c.cue.Text == front || leavesAtOnce(commands[i:]):
			c.dropped = true
		default:
			front = c.cue.Text
		}
	}
}

// leavesAtOnce reports whether another change of pane follows the first command, with no call in between.
func leavesAtOnce(commands []transcribed) bool {
	for i, c := range commands[1:] {
		if c.after != commands[i].end {
			return false
		}
		if !c.dropped {
			return c.showsPane()
		}
	}
	return false
}

// dropReversed drops each act together with the command that reverses it, and the looks between the two.
func dropReversed(commands []transcribed, isAct, reverses func(transcribed) bool) {
	var acts []int
	for i, c := range commands {
		if i > 0 && c.after != commands[i-1].end {
			acts = nil // other calls may build on them
		}
		switch {
		case c.dropped, c.onlyLooks:
		case isAct(c):
			acts = append(acts, i)
		case reverses(c) && len(acts) > 0:
			for between := acts[len(acts)-1]; between <= i; between++ {
				commands[between].dropped = commands[between].dropped || !commands[between].showsPane()
			}
			acts = acts[:len(acts)-1]
		default:
			acts = nil
		}
	}
}

// demoWriter writes a session's commands, and between them the calls that no such command accounts for.
type demoWriter struct {
	*recorder
	pending      []transcribed
	commandCalls map[uint64]bool
	// inCalls says that the last lines were calls from the journal, which play as one step.
	inCalls bool
	// repeated is the verb of the last commands, if they play as one step.
	repeated string
}

func recordDemo(x *execution, v *engine.View) (string, error) {
	d := &demoWriter{recorder: newRecorder(x.ctx, v, Focus{}), commandCalls: map[uint64]bool{}}
	d.pending = slices.Clone(x.transcript)
	dropDetours(d.pending)
	if sample := x.app.SampleCalls(); sample.First > 0 {
		d.addSample(sample)
	}
	if len(d.pending) == maxCommands || len(d.pending) > 0 && d.pending[0].after+1 < v.FirstSeq {
		return "", errors.New("this session is too long for a demo; save writes the calls that the journal still holds")
	}
	for _, command := range d.pending {
		for _, seq := range command.calls {
			d.commandCalls[seq] = true
		}
	}
	d.pending = slices.DeleteFunc(d.pending, func(c transcribed) bool { return c.dropped })
	d.line("# A demo saved by indexq. Add say, caption and pause lines, and render it with indexq record.")
	if v.FirstSeq > 1 {
		d.beginCalls()
	}
	d.writeJournal(d.writeEntry)
	d.writeCommandsBefore(v.Seq+1, d.now)
	d.endCalls()
	x.warn(d.warnings...)
	return d.out.String(), d.err
}

// addSample puts the command sample in the place of the calls that filled the store with it.
func (d *demoWriter) addSample(calls app.CallRange) {
	command := transcribed{command: "sample", source: FirstSource, after: calls.First - 1}
	for seq := calls.First; seq <= calls.Last; seq++ {
		command.calls = append(command.calls, seq)
	}
	earlier := sort.Search(len(d.pending), func(i int) bool { return d.pending[i].after >= calls.First })
	d.pending = slices.Insert(d.pending, earlier, command)
}

func (d *demoWriter) writeCommandsBefore(seq uint64, at queue.Time) {
	for len(d.pending) > 0 && d.pending[0].after < seq {
		command := d.pending[0]
		d.pending = d.pending[1:]
		if len(command.calls) > 0 && at.Sub(d.now) >= time.Second {
			d.beginCalls()
			d.advanceTo(at)
		}
		d.endCalls()
		d.switchTo(command.source, caller{name: command.connector})
		d.joinRepeats(command)
		d.line(command.command)
		for _, call := range command.calls {
			d.replayed[call] = replayedCalls{first: d.calls, end: d.calls + 1}
			d.calls++
		}
		if command.showsPane() && (len(d.pending) == 0 || d.pending[0].showsPane()) {
			d.line("pause") // nothing else would keep it on screen
		}
	}
}

// joinRepeats makes one step of a key that was pressed several times in a row.
func (d *demoWriter) joinRepeats(command transcribed) {
	switch {
	case command.cue != nil:
		d.repeated = ""
	case command.verb == d.repeated && d.repeated != "":
	case d.repeated != "", command.changed && len(d.pending) > 0 && d.pending[0].verb == command.verb:
		d.line("together") // it also ends the step before
		d.repeated = command.verb
	}
}

func (d *demoWriter) writeEntry(e queue.Entry) {
	d.writeCommandsBefore(e.Seq, e.At)
	if d.commandCalls[e.Seq] {
		d.now = d.now.Add(e.Shift)
		return
	}
	if e.Call.Op != queue.OpRequest {
		d.beginCalls()
		d.recorder.writeEntry(e)
	}
}

func (d *demoWriter) beginCalls() {
	if !d.inCalls {
		d.line("undo off")
		d.line("together")
	}
	d.inCalls, d.repeated = true, ""
}

func (d *demoWriter) endCalls() {
	if d.inCalls {
		d.line("undo on")
		d.line("pause 1s") // narration ends the together
	}
	d.inCalls = false
}

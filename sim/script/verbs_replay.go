package script

import (
	"cmp"
	"errors"
	"fmt"
	"iter"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/indexq/indexq/engine"
	"github.com/indexq/indexq/engine/cloudsearch"
	"github.com/indexq/indexq/engine/explain"
	"github.com/indexq/indexq/engine/outfile"
	"github.com/indexq/indexq/engine/queue"
	"github.com/indexq/indexq/engine/text"
	"github.com/indexq/indexq/engine/transfer"
	"github.com/indexq/indexq/sim/traverse"
)

var saveVerb = &verb{
	name:     "save",
	operands: "FILE [ID]",
	help: "Write the calls so far to a new file, as a script that replays them. With ID, write only the calls that " +
		"concern that item. With - as FILE, the script is part of the result.",
	traits: takesID | allowedInPast | writesFile | notInDemos,
	parse: func(a *args) action {
		request := &saveRequest{path: a.required("a file")}
		if id, given := a.optional(); given {
			request.ids = []string{id}
		}
		if request.path == noFile {
			return request.saveToResult
		}
		a.command.saving = request
		return request.saveToFile
	},
}

const noFile = "-"

type saveRequest struct {
	path string
	ids  []string // one at most
}

func (s *saveRequest) saveToFile(x *execution) error {
	if err := x.requireWriting(s.path); err != nil {
		return err
	}
	if err := s.saveToResult(x); err != nil {
		return err
	}
	if refusal := s.moveToFile(&x.result); refusal != nil {
		return refusal
	}
	if len(s.ids) == 0 {
		x.unsaved.calls.Store(false)
	}
	return nil
}

func (s *saveRequest) saveToResult(x *execution) error {
	return x.look(func(v *engine.View) error {
		focus := Focus{Source: x.source}
		if len(s.ids) == 0 {
			focus.Output = &x.app.Output
		}
		for _, id := range s.ids {
			stored, err := findCalledID(v, x.source, id)
			if err != nil {
				return err
			}
			focus.IDs = append(focus.IDs, stored)
		}
		return recordInResult(x, newRecorder(v, focus))
	})
}

func recordInResult(x *execution, r *recorder) error {
	var saved strings.Builder
	if err := r.write(x.ctx, &saved); err != nil {
		return cmp.Or[error](x.ctx.Err(), cannotSave(err))
	}
	x.result.Script = saved.String()
	x.result.Count = new(r.calls)
	x.warn(r.warnings...)
	return nil
}

// withoutFile returns the command that leaves the same script in its result.
func (s *saveRequest) withoutFile() string {
	return strings.Join(append([]string{"save", noFile}, prefixedWords("", s.ids)...), " ")
}

// moveToFile writes the script of a result to the request's file.
func (s *saveRequest) moveToFile(result *Result) *queue.Refusal {
	saved, calls := result.Script, cmp.Or(result.Count, new(0))
	result.Script = ""
	if err := outfile.Create(s.path, []byte(saved)); err != nil {
		result.Count = nil
		return cannotSave(err)
	}
	result.Text = append(result.Text, fmt.Sprintf(
		"Saved %s. Replay them with: indexq run %s, or step through them with: indexq open %[2]s",
		text.Count(*calls, "call"), text.Word(s.path)))
	return nil
}

func cannotSave(cause error) *queue.Refusal {
	return queue.Refusef(queue.FailedPrecondition, "cannot save: %v", cause)
}

// findCalledID returns an id as the calls spell it. It refuses one that no call has named, whose script would be empty.
func findCalledID(v *engine.View, source, id string) (string, error) {
	it, err := findItem(v, source, id)
	if err != nil || it.LastCall() != 0 {
		return it.ID, err
	}
	var called string
	err = v.Entries(v.Seq, 0, func(e queue.Entry) bool {
		if e.Call.Source == source && cloudsearch.SameID(e.Call.ID, id) {
			called = e.Call.ID
		}
		return called == ""
	})
	if err != nil || called != "" {
		return called, err
	}
	namesake, err := explain.Namesake(v, source, id)
	if err != nil {
		return "", err
	}
	message := fmt.Sprintf("no call in data source %s concerns %s. %s", text.Brief(source), text.Brief(id), namesake)
	return "", queue.Refusef(queue.NotFound, "%s", strings.TrimSpace(message))
}

// requireWriting refuses to save where the user has not asked for it.
func (x *execution) requireWriting(path string) error {
	if x.played {
		return queue.Refusef(queue.PermissionDenied, "a script that is played or recorded writes no files; use indexq run")
	}
	if err := x.requireFiles(); err != nil {
		return err
	}
	if refusal := checkScriptWrites(x.result.Line, path); refusal != nil {
		return refusal
	}
	return nil
}

// checkScriptWrites keeps somebody else's script from making a file that another program obeys, such as a shell's
// profile. A typed command has no line.
func checkScriptWrites(line int, path string) *queue.Refusal {
	if line > 0 && !strings.EqualFold(filepath.Ext(path), ".iq") {
		return queue.Refusef(queue.PermissionDenied, "a script can save only to a file whose name ends in .iq")
	}
	return nil
}

var saveDemoVerb = &verb{
	name:     "save-demo",
	operands: "FILE",
	help: "Write what you have done so far as a script for indexq record or indexq open --play. It holds your " +
		"commands, captions and panes, and the calls of any connector, but not what you undid at once. " +
		"FILE must be new, or the one that you saved last.",
	traits: allowedInPast | writesFile | notInDemos,
	parse: func(a *args) action {
		path := a.required("a file")
		return func(x *execution) error { return saveDemo(x, path) }
	},
}

func saveDemo(x *execution, path string) error {
	if err := x.requireWriting(path); err != nil {
		return err
	}
	var saved strings.Builder
	err := x.look(func(v *engine.View) error { return writeDemo(x, v, &saved) })
	if err == nil {
		path, err = x.writeDemoFile(path, []byte(saved.String()))
	}
	if err != nil {
		return cmp.Or[error](x.ctx.Err(), cannotSave(err))
	}
	x.demoPath = path
	x.unsaved.calls.Store(false)
	x.unsaved.notes.Store(false)
	x.sayf("Saved. Play it with: indexq open --play %s, or render it with: indexq record %[1]s -o demo.gif --present",
		text.Word(path))
	return nil
}

// writeDemoFile replaces only this session's own demo. If that has been edited since, it takes the next free name.
func (s *Session) writeDemoFile(path string, content []byte) (pathUsed string, err error) {
	if path == s.demoPath {
		err = outfile.Script.Write(path, content)
		if !errors.Is(err, outfile.ErrForeign) {
			return path, err
		}
		path = freePath(path)
	}
	if err := outfile.Create(path, nil); err != nil {
		return path, err
	}
	return path, outfile.Script.Write(path, content)
}

// DemoPath proposes a file for save-demo.
func (s *Session) DemoPath() string { return cmp.Or(s.demoPath, freePath("demo.iq")) }

// freePath returns the first of a.iq, a-2.iq and so on that does not exist.
func freePath(path string) string {
	extension := filepath.Ext(path)
	free := path
	for n := 2; ; n++ {
		if _, err := os.Lstat(free); err != nil {
			return free
		}
		free = fmt.Sprintf("%s-%d%s", strings.TrimSuffix(path, extension), n, extension)
	}
}

var connectorVerb = &verb{
	name:     "connector",
	operands: "[NAME]",
	options:  []option{{name: "over", choices: []string{"http"}}},
	help: "Make the calls that follow in a connector's name and, with over=http, as if they were its requests. " +
		"With neither, make them in your own name again.",
	traits: silent | notInDemos,
	parse: func(a *args) action {
		over, overHTTP := a.lookUp("over")
		if overHTTP {
			choose(a, "way of calling", over, []string{"http"})
		}
		name, _ := a.optional()
		return func(x *execution) error {
			x.connector, x.overHTTP = name, overHTTP
			return nil
		}
	},
}

var checkpointVerb = &verb{
	name:     "checkpoint",
	operands: "NAME VALUE",
	help:     "Store a value under a name in the data source. An empty value removes it.",
	parse: func(a *args) action {
		c := queue.Call{Op: queue.OpCheckpoint, ID: a.required("a name"), Payload: a.required("a value")}
		return func(x *execution) error {
			op, err := checkpointOp(x, c)
			if err != nil {
				return err
			}
			return x.call(queue.Call{Op: op, ID: c.ID, Payload: c.Payload})
		}
	},
	op:     queue.OpCheckpoint,
	format: formatNameAndValue,
}

func formatNameAndValue(c queue.Call) []string {
	return []string{text.Word(c.ID), text.Word(c.Payload)}
}

// checkpointOp keeps scripts working that were written when the traversal kept its state in checkpoints. A saved
// script sets that state in the traversal's name. A lesson removes it, where the user has stored no such checkpoint.
func checkpointOp(x *execution, c queue.Call) (op queue.Op, err error) {
	if !traverse.IsRecordName(c.ID) {
		return queue.OpCheckpoint, nil
	}
	if x.connector == traverse.Connector {
		return queue.OpTraversal, nil
	}
	op = queue.OpCheckpoint
	err = x.look(func(v *engine.View) error {
		stored, err := v.Checkpoint(x.source, c.ID)
		if stored == "" && c.Payload == "" {
			op = queue.OpTraversal
		}
		return err
	})
	return op, err
}

var traversalStateVerb = &verb{
	name:     "traversal-state",
	operands: "NAME VALUE",
	help: "Set a value that the built-in traversal keeps in the store. The one named traversal is the label to fill " +
		"next. An empty value removes it.",
	parse: func(a *args) action {
		return calling(queue.Call{Op: queue.OpTraversal, ID: a.required("a name"), Payload: a.required("a value")})
	},
	op:     queue.OpTraversal,
	format: formatNameAndValue,
}

var restoreVerb = &verb{
	name:     "restore",
	operands: "JSON",
	help: "Put one item into the store, given as a line of indexq export. A saved script uses this for an item that " +
		"was imported, or is older than the journal.",
	parse: func(a *args) action {
		line := a.required("an item")
		records := func() iter.Seq2[queue.Record, error] {
			return transfer.Import{AllowEmpty: true, Exact: true}.Records(strings.NewReader(line))
		}
		for _, err := range records() {
			a.fail(err)
		}
		return func(x *execution) error { return x.call(queue.Call{Op: queue.OpImport, Records: records()}) }
	},
}

var revertVerb = &verb{
	name:     "revert",
	operands: "N...",
	help: "Take back earlier calls, counted backward: 1 is the last call, and 1-3 are the last three. " +
		"A saved script uses this in place of undo.",
	parse: parseRevert,
}

// callsAgo is a range of calls, counted backward from 1. Both ends are included.
type callsAgo struct{ newest, oldest int }

func (c callsAgo) String() string {
	if c.newest == c.oldest {
		return strconv.Itoa(c.newest)
	}
	return fmt.Sprintf("%d-%d", c.newest, c.oldest)
}

func parseRevert(a *args) action {
	var ranges []callsAgo
	var previous callsAgo
	for written := a.required("a number"); written != ""; written, _ = a.optional() {
		newest, oldest, _ := strings.Cut(written, "-")
		next := callsAgo{newest: a.natural("N", newest), oldest: a.natural("N", cmp.Or(oldest, newest))}
		if next.newest <= previous.oldest || next.oldest < next.newest || next.oldest > maxCommands {
			a.fail(fmt.Errorf("revert takes rising numbers from 1 to %d, as in: revert 1-3 5", maxCommands))
		}
		ranges = append(ranges, next)
		previous = next
	}
	return func(x *execution) error {
		x.unrepeatable = true // a demo has other calls in between
		next := x.app.Engine.Seq() + 1
		var targets []uint64
		for _, r := range slices.Backward(ranges) {
			for ago := r.oldest; ago >= r.newest; ago-- {
				targets = append(targets, next-min(next, uint64(ago)))
			}
		}
		return x.call(queue.Call{Op: queue.OpRevert, Targets: targets})
	}
}

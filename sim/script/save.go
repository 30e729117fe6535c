package script

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/indexq/indexq/engine"
	"github.com/indexq/indexq/engine/cloudsearch"
	"github.com/indexq/indexq/engine/explain"
	"github.com/indexq/indexq/engine/outfile"
	"github.com/indexq/indexq/engine/queue"
	"github.com/indexq/indexq/engine/text"
)

const noFile = "-"

// saveRequest is a parsed save command.
type saveRequest struct {
	path string
	id   *string // nil for all items
}

func (s *saveRequest) saveToFile(x *execution, v *engine.View) error {
	if err := x.requireWriting(s.path); err != nil {
		return err
	}
	if err := s.saveToResult(x, v); err != nil {
		return err
	}
	err := s.moveToFile(&x.result)
	if err == nil && s.id == nil {
		x.unsaved.calls.Store(false)
	}
	return err
}

func (s *saveRequest) saveToResult(x *execution, v *engine.View) error {
	focus := Focus{Source: x.source, Output: &x.app.Output}
	if s.id != nil {
		id, err := findCalledID(x, v, *s.id)
		if err != nil {
			return err
		}
		focus = Focus{Source: x.source, IDs: []string{id}}
	}
	r := newRecorder(x.ctx, v, focus)
	if err := r.writeCalls(); err != nil {
		return cmp.Or(x.ctx.Err(), cannotSave(err))
	}
	x.result.Script, x.result.Count = r.out.String(), &r.calls
	x.warn(r.warnings...)
	return nil
}

// withoutFile returns the command that leaves the same script in its result.
func (s *saveRequest) withoutFile() string {
	if s.id == nil {
		return "save -"
	}
	return "save - " + text.Word(*s.id)
}

// moveToFile writes the script of a result to the request's file.
func (s *saveRequest) moveToFile(result *Result) error {
	saved, calls := result.Script, cmp.Or(result.Count, new(0))
	result.Script, result.Count = "", nil
	if err := checkScriptWrites(result.Line, s.path); err != nil {
		return err
	}
	if err := outfile.Create(s.path, []byte(saved)); err != nil {
		return cannotSave(err)
	}
	result.Count = calls
	result.Text = append(result.Text, fmt.Sprintf(
		"Saved %s. Replay them with: indexq run %s, or step through them with: indexq open %[2]s",
		text.Count(*calls, "call"), text.ShellWord(s.path)))
	return nil
}

func cannotSave(cause error) error {
	return queue.Refusef(queue.FailedPrecondition, "cannot save: %v", cause)
}

// findCalledID returns an id as the calls spell it. It refuses one that no call has named, whose script would be empty.
func findCalledID(x *execution, v *engine.View, id string) (called string, err error) {
	it, err := findItem(v, x.source, id)
	if err != nil || it.LastCall() != 0 {
		return it.ID, err
	}
	err = x.eachCallAfter(v, 0, func(e queue.Entry) bool {
		if e.Call.Source == x.source && cloudsearch.SameID(e.Call.ID, id) {
			called = e.Call.ID
		}
		return called == ""
	})
	if err != nil || called != "" {
		return called, err
	}
	namesake, err := explain.Namesake(v, x.source, id)
	message := fmt.Sprintf("no call in data source %s concerns %s.", text.Brief(x.source), text.Brief(id))
	return "", cmp.Or[error](err, queue.Refusef(queue.NotFound, "%s", joinWords(message, namesake)))
}

// requireWriting refuses to save where the user has not asked for it.
func (x *execution) requireWriting(path string) error {
	if x.played {
		return queue.Refusef(queue.PermissionDenied, "a script that is played or recorded writes no files; use indexq run")
	}
	return cmp.Or(x.requireFiles(), checkScriptWrites(x.result.Line, path))
}

// checkScriptWrites keeps somebody else's script from making a file that another program obeys, such as a shell's
// profile. A typed command has no line.
func checkScriptWrites(line int, path string) error {
	if line > 0 && !strings.EqualFold(filepath.Ext(path), ".iq") {
		return queue.Refusef(queue.PermissionDenied, "a script can save only to a file whose name ends in .iq")
	}
	return nil
}

func saveDemo(x *execution, v *engine.View, path string) error {
	if err := x.requireWriting(path); err != nil {
		return err
	}
	demo, err := recordDemo(x, v)
	if err == nil {
		path, err = x.writeDemoFile(path, []byte(demo))
	}
	if err != nil {
		return cmp.Or(x.ctx.Err(), cannotSave(err))
	}
	x.demoPath = path
	x.unsaved.calls.Store(false)
	x.unsaved.notes.Store(false)
	x.sayf("Saved. Play it with: indexq open --play %s, or render it with: indexq record %[1]s -o demo.gif --present",
		text.ShellWord(path))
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

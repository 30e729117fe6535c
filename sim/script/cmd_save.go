package script

import (
	"cmp"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/indexq/indexq/engine"
	"github.com/indexq/indexq/engine/cloudsearch"
	"github.com/indexq/indexq/engine/explain"
	"github.com/indexq/indexq/engine/outfile"
	"github.com/indexq/indexq/engine/text"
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
func (s *saveRequest) moveToFile(result *Result) *engine.Refusal {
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

func cannotSave(cause error) *engine.Refusal {
	return engine.Refusef(engine.FailedPrecondition, "cannot save: %v", cause)
}

// findCalledID returns an id as the calls spell it. It refuses one that no call has named, whose script would be empty.
func findCalledID(v *engine.View, source, id string) (string, error) {
	it, err := findItem(v, source, id)
	if err != nil || it.LastCall() != 0 {
		return it.ID, err
	}
	var called string
	err = v.Entries(v.Seq, 0, func(e engine.Entry) bool {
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
	return "", engine.Refusef(engine.NotFound, "%s", strings.TrimSpace(message))
}

// requireWriting refuses to save where the user has not asked for it.
func (x *execution) requireWriting(path string) error {
	if x.played {
		return engine.Refusef(engine.PermissionDenied, "a script that is played or recorded writes no files; use indexq run")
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
func checkScriptWrites(line int, path string) *engine.Refusal {
	if line > 0 && !strings.EqualFold(filepath.Ext(path), ".iq") {
		return engine.Refusef(engine.PermissionDenied, "a script can save only to a file whose name ends in .iq")
	}
	return nil
}

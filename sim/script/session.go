package script

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync/atomic"

	"github.com/indexq/indexq/engine/queue"
	"github.com/indexq/indexq/sim/app"
)

// FirstSource is the data source in which a session starts.
const FirstSource = "demo"

// Session runs commands one after another, and remembers what they build on.
type Session struct {
	app *app.App
	// Progress hears, in a few words, how a long command is getting on.
	Progress func(string)

	played            bool // the command under way may not write files
	remote            bool // it may not touch files
	source, connector string
	overHTTP          bool // the calls count as requests
	next              nextCall
	lastCall          *Result // of the last command that made a call or was refused
	undo              undoHistory
	transcript        []transcribed
	demoPath          string // the file that save-demo wrote last
	// unsaved says that no saved script has the last change to the store, or the last narration or edit of the sample.
	unsaved struct{ calls, notes atomic.Bool }
}

// NewSession returns a session in the first source.
func NewSession(a *app.App) *Session {
	return &Session{app: a, source: FirstSource, Progress: func(string) {}}
}

// Source returns the data source that commands go to.
func (s *Session) Source() string { return s.source }

// Run carries out a command, and returns once its calls are on disk. An error means that the store failed.
func (s *Session) Run(ctx context.Context, c Command) (Result, error) {
	x := &execution{Session: s, ctx: ctx, result: newResult(c)}
	x.result.Warnings = slices.Clone(c.warnings)
	before := s.app.Memory()
	entry := transcribed{command: c.Text, after: s.app.Engine.Seq(), source: s.source, connector: s.connector}
	err := c.run(x)
	x.endKeptCalls()
	if ctx.Err() != nil && errors.Is(err, ctx.Err()) {
		err = queue.Refusef(queue.Cancelled, "the command was cancelled")
	}
	refusal, refused := errors.AsType[*queue.Refusal](err)
	if refused {
		x.result.refuse(refusal)
		err = nil
	}
	x.result.listRules()
	if len(x.calls) > 0 {
		err = cmp.Or(err, s.app.Engine.Sync())
	}
	if len(x.calls) > 0 || refused {
		s.lastCall = &x.result
	}
	s.noteUnsaved(c, x)
	// A command that was cut short would do more if it were run again.
	repeatable := !x.unrepeatable && !c.traits.has(notInDemos) && ctx.Err() == nil
	if !x.keepsUndoHistory {
		s.undo.add(undoStep{command: c.Text, calls: x.changes, before: before, after: s.app.Memory(), inDemos: repeatable})
	}
	if repeatable && len(s.transcript) < maxCommands {
		entry.calls, entry.cue, entry.verb = x.calls, c.Cue, c.Verb
		entry.end = s.app.Engine.Seq()
		entry.changed = len(x.changes) > 0 || before != s.app.Memory()
		entry.mistaken = refused && len(x.calls) == 0 && !entry.changed
		entry.undoable = entry.changed && !x.keepsUndoHistory && !s.UndoIsOff()
		entry.onlyLooks = (c.AllowedInPast() || c.Verb == whyVerb.name) && len(x.calls) == 0
		s.transcript = append(s.transcript, entry)
	}
	return x.result, err
}

// Play is Run for a script that is only being shown, and so may write no file.
func (s *Session) Play(ctx context.Context, c Command) (Result, error) {
	s.played = true
	defer func() { s.played = false }()
	return s.Run(ctx, c)
}

func (s *Session) noteUnsaved(c Command, x *execution) {
	if len(x.changes) > 0 {
		s.unsaved.calls.Store(true)
	}
	narrates := c.Cue != nil && c.Cue.Kind != Show && c.Cue.Kind != Simulate
	if narrates || c.Verb == repoVerb.name && x.result.OK {
		s.unsaved.notes.Store(true)
	}
}

// HasUnsavedWork reports whether the session's end would lose what the user did. It may be called while a command runs.
func (s *Session) HasUnsavedWork() bool {
	return s.unsaved.notes.Load() || s.unsaved.calls.Load() && !s.app.Engine.Durable()
}

// RunAll runs commands until they end, ctx ends, the store fails or each returns an error.
func (s *Session) RunAll(ctx context.Context, commands []Command, each func(Result) error) error {
	for _, c := range commands {
		if err := ctx.Err(); err != nil {
			return err
		}
		result, err := s.Run(ctx, c)
		if err != nil {
			return err
		}
		if err := each(result); err != nil {
			return err
		}
	}
	return nil
}

// RunAsOne runs commands so that one undo takes them all back.
func (s *Session) RunAsOne(ctx context.Context, commands []Command) (results []Result, err error) {
	if len(commands) > 1 {
		s.undo.beginGroup(fmt.Sprintf("%s and %d more", commands[0].Text, len(commands)-1), s.app.Memory())
		defer s.undo.endGroup()
		// A script could not undo them as one, so a demo holds their calls instead.
		commands = slices.Clone(commands)
		for i := range commands {
			if commands[i].Verb != repoVerb.name {
				commands[i].traits |= notInDemos
			}
		}
	}
	err = s.RunAll(ctx, commands, func(r Result) error {
		results = append(results, r)
		return nil
	})
	return results, err
}

// Prepare runs commands that set an App up, and cannot be undone. The first that does not succeed is an error.
func (s *Session) Prepare(ctx context.Context, commands []Command) error {
	defer func() { s.undo = undoHistory{} }()
	for i, c := range commands {
		result, err := s.Run(ctx, c)
		if err != nil {
			return err
		}
		covered := !result.Failed() && i+1 < len(commands) && commands[i+1].expectsRefusal
		if !result.OK && !covered {
			return fmt.Errorf("%s: %s", c.Text, result.Message)
		}
	}
	return nil
}

package script

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync/atomic"

	"github.com/indexq/indexq/engine/explain"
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

	played     bool // the command under way may not write files
	remote     bool // it may not touch files
	source     string
	caller     caller
	next       nextCall
	lastCall   Result // of the last command that made a call or was refused
	undo       undoHistory
	transcript []transcribed
	demoPath   string // the file that save-demo wrote last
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
	x.warn(c.warnings...)
	before := s.app.Memory()
	seqBefore := s.app.Engine.Seq()
	err := c.run(x)
	if len(x.calls) >= manyCalls {
		s.app.Engine.EndKeptCalls()
	}
	if ctx.Err() != nil && errors.Is(err, ctx.Err()) {
		err = queue.Refusef(queue.Cancelled, "the command was cancelled")
	}
	err = x.result.settle(err)
	x.result.Rules = append(x.result.Fired.IDs(), x.result.FiredDocument.IDs()...)
	x.result.Evidence = explain.Grades(x.result.firedRules())
	if len(x.calls) > 0 {
		err = cmp.Or(err, s.app.Engine.Sync())
	}
	x.remember(c, before, seqBefore)
	return x.result, err
}

// remember notes a command that has run, for the expectations, undo and save-demo.
func (x *execution) remember(c Command, before *app.Memory, seqBefore uint64) {
	refused := !x.result.OK && !x.result.Failed()
	if len(x.calls) > 0 || refused {
		x.lastCall = x.result
	}
	if len(x.changes) > 0 {
		x.unsaved.calls.Store(true)
	}
	if c.Cue != nil && !c.IsCue(Show, Simulate) || c.Verb == "repo" && x.result.OK {
		x.unsaved.notes.Store(true)
	}
	// A command that was cut short would do more if it were run again.
	repeatable := !x.unrepeatable && !c.traits.has(notInDemos) && x.ctx.Err() == nil
	step := undoStep{command: c.Text, calls: x.changes, before: before, after: x.app.Memory(), inDemos: repeatable}
	if !x.keepsUndoHistory {
		x.undo.add(step)
	}
	if !repeatable || len(x.transcript) == maxCommands {
		return
	}
	x.transcript = append(x.transcript, transcribed{
		command:   c.Text,
		verb:      c.Verb,
		cue:       c.Cue,
		source:    x.source,
		connector: x.caller.name,
		after:     seqBefore,
		end:       x.app.Engine.Seq(),
		calls:     x.calls,
		changed:   step.changed(),
		undoable:  step.changed() && !x.keepsUndoHistory && !x.UndoIsOff(),
		onlyLooks: (c.AllowedInPast() || c.Verb == "why") && len(x.calls) == 0,
		mistaken:  refused && len(x.calls) == 0 && !step.changed(),
	})
}

// Play is Run for a script that is only being shown, and so may write no file.
func (s *Session) Play(ctx context.Context, c Command) (Result, error) {
	s.played = true
	defer func() { s.played = false }()
	return s.Run(ctx, c)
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
		name := fmt.Sprintf("%s and %d more", commands[0].Text, len(commands)-1)
		s.undo.group = &undoStep{command: name, before: s.app.Memory(), after: s.app.Memory()}
		defer s.undo.endGroup()
		// A script could not undo them as one, so a demo holds their calls instead.
		commands = slices.Clone(commands)
		for i := range commands {
			if commands[i].Verb != "repo" {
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
		covered := !result.Failed() && i+1 < len(commands) && commands[i+1].traits.has(expectsRefusal)
		if !result.OK && !covered {
			return fmt.Errorf("%s: %s", c.Text, result.Message)
		}
	}
	return nil
}

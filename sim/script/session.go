package script

import (
	"cmp"
	"context"
	"errors"

	"github.com/indexq/indexq/engine"
	"github.com/indexq/indexq/engine/explain"
	"github.com/indexq/indexq/engine/text"
	"github.com/indexq/indexq/sim/app"
)

// FirstSource is the data source in which a session starts.
const FirstSource = "demo"

// Session runs commands one after another, and remembers what they build on.
type Session struct {
	app *app.App
	// Progress hears, in a few words, how a long command is getting on.
	Progress func(string)

	remote            bool // it may not touch files
	source, connector string
	lastCall          *Result
	undo, redo        []step
	joined            *step // gathers the commands of RunAsOne
}

// NewSession returns a session in the first source.
func NewSession(a *app.App) *Session {
	return &Session{app: a, source: FirstSource, Progress: func(string) {}}
}

// Source returns the data source that commands go to.
func (s *Session) Source() string { return s.source }

// action is a command at work. A *engine.Refusal from it is a result, like a refused call.
type action func(*running) error

type running struct {
	*Session
	ctx     context.Context
	result  Result
	changes []uint64 // the calls that undo has to take back
	called  bool
}

// Run carries out a command, and returns once its calls are on disk. An error
// means that the store failed.
func (s *Session) Run(ctx context.Context, c Command) (Result, error) {
	r := &running{Session: s, ctx: ctx, result: Result{OK: true, Command: c.Text, Line: c.Line}}
	before := s.app.Memory()
	err := c.run(r)
	if ctx.Err() != nil && errors.Is(err, ctx.Err()) {
		err = engine.Refusef(engine.Cancelled, "the command was cancelled")
	}
	if refusal, ok := errors.AsType[*engine.Refusal](err); ok {
		r.result.refuse(refusal)
		r.called, err = true, nil
	}
	if len(r.changes) > 0 || r.called {
		err = cmp.Or(err, s.app.Engine.Sync())
	}
	r.result.Rules, r.result.Evidence = r.result.Fired.IDs(), explain.Evidence(r.result.Fired)
	if r.called {
		s.lastCall = &r.result
	}
	if c.Verb != "undo" && c.Verb != "redo" {
		s.remember(step{c.Text, r.changes, before, s.app.Memory()})
	}
	return r.result, err
}

func (r *running) say(lines ...string) { r.result.Text = append(r.result.Text, lines...) }

func (r *running) look(use func(*engine.View) error) error { return r.app.Engine.Look(use) }

// stage makes a call as it is, and keeps track of it.
func (r *running) stage(c engine.Call) (engine.Entry, error) {
	entry, err := r.app.Engine.Stage(c)
	if r.called = true; entry.Changed() {
		r.changes = append(r.changes, entry.Seq)
	}
	r.result.Fired |= entry.Rules
	r.result.Seq = entry.Seq
	if len(entry.Changes) > 0 {
		r.result.Touched = entry.Changes[0].After.ID
	} else if entry.Found != nil {
		r.result.Touched = entry.Found.ID
	}
	return entry, err
}

// call makes the command's one call, and reports it.
func (r *running) call(c engine.Call) error {
	c.Connector = r.connector
	if c.Op.HasSource() {
		c.Source = r.source
	}
	entry, err := r.stage(c)
	if err != nil {
		return err
	}
	if entry.Refusal != nil {
		return entry.Refusal
	}
	r.say(explain.Call(entry))
	switch r.result.op = c.Op; c.Op {
	case engine.OpPush, engine.OpPoll, engine.OpIndex, engine.OpFail, engine.OpGet:
		r.result.setItems(entry.Items(), entry.At)
	case engine.OpDelete, engine.OpSweep, engine.OpUnreserve, engine.OpExpire, engine.OpReset:
		r.result.Count = &entry.Count
	}
	return nil
}

func calling(c engine.Call) action { return func(r *running) error { return r.call(c) } }

func notNow(format string, args ...any) error {
	for i, arg := range args {
		if name, ok := arg.(string); ok {
			args[i] = text.Brief(name)
		}
	}
	return engine.Refusef(engine.FailedPrecondition, format, args...)
}

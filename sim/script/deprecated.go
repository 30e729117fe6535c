package script

import (
	"context"
	"encoding/json"

	"github.com/indexq/indexq/engine"
	"github.com/indexq/indexq/sim/app"
	"github.com/indexq/indexq/sim/repo"
	"github.com/indexq/indexq/sim/traverse"
)

// World is an app.App under its former name. Convert with (*World)(a) and w.App().
//
// Deprecated: Use app.App.
type World app.App

// App returns the same object as an *app.App.
func (w *World) App() *app.App { return (*app.App)(w) }

// NewWorld returns a world around an engine.
//
// Deprecated: Use app.New.
func NewWorld(e *engine.Engine, folder *repo.Folder) *World {
	a := app.New(e)
	a.Folder = folder
	return (*World)(a)
}

// WithWorld opens a store and a repository, and closes them after use.
//
// Deprecated: Use app.With.
func WithWorld(
	ctx context.Context, store engine.Options, folder string, use func(context.Context, *World) error,
) error {
	return app.With(ctx, store, folder, func(ctx context.Context, a *app.App) error { return use(ctx, (*World)(a)) })
}

// Sample returns the sample repository as it is now.
//
// Deprecated: Use app.App.Sample.
func (w *World) Sample() repo.Tree { return w.App().Sample() }

// Traversal returns how far the traversal of a source has come.
//
// Deprecated: Use app.App.Traversal.
func (w *World) Traversal(source string) traverse.State { return w.App().Traversal(source) }

// NewSession returns a session in the first source.
//
// Deprecated: Use the function NewSession.
func (w *World) NewSession() *Session { return NewSession(w.App()) }

// FillWithSample fills an empty world with the sample repository.
//
// Deprecated: Use the function FillWithSample.
func (w *World) FillWithSample(ctx context.Context) error { return FillWithSample(ctx, w.App()) }

// Control runs a script for the control route.
//
// Deprecated: Use NewServer, whose server has the control route.
func (w *World) Control(ctx context.Context, script string) (results []json.RawMessage, err error) {
	return runForControlRoute(ctx, w.App(), script)
}

package pane

import (
	"context"

	"github.com/indexq/indexq/engine"
	"github.com/indexq/indexq/engine/text"
)

// Reading runs off the main loop, and reads only what the screen will show. It may be cancelled, and then what it
// returns is dropped.
type Reading func(*Snapshot) (Apply, error)

// Snapshot is one consistent view of the store, rewound if the screen is.
type Snapshot struct {
	*engine.View
	Ctx      context.Context
	Source   string
	Progress func(string)
	skipped  int
}

// Skip counts a row that a filter turned down, and reports whether to go on.
func (s *Snapshot) Skip() bool {
	s.skipped++
	if s.skipped%5000 == 0 {
		s.Progress("filtering: " + text.Number(s.skipped) + " read")
	}
	return s.Ctx.Err() == nil
}

// Look returns a Query that reads the store as the screen shows it, rewound or not.
func (c Context) Look(read func(context.Context, *engine.View) (Msg, error)) Query {
	return func(ctx context.Context) (msg Msg, err error) {
		err = c.App.Engine.Look(func(v *engine.View) (err error) {
			if c.RewoundTo != nil {
				v, err = v.Rewind(ctx, *c.RewoundTo)
			}
			if err == nil {
				msg, err = read(ctx, v)
			}
			return err
		})
		return msg, err
	}
}

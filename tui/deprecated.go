package tui

import (
	"context"

	"github.com/indexq/indexq/sim/script"
)

// Run is Open for a World.
//
// Deprecated: Use Open.
func Run(ctx context.Context, w *script.World, o Options) error { return Open(ctx, w.App(), o) }

package panes

import (
	"context"

	"github.com/indexq/indexq/sim/traverse"
	"github.com/indexq/indexq/tui/internal/pane"
	"github.com/indexq/indexq/tui/internal/ui"
)

// folderChanges is what the next traversal of --repo will find. Finding it lists the folder, so that runs beside the
// screen, and only while the pane is in front.
type folderChanges struct {
	traverse.Changes
	source  string // "" until the folder has been compared
	running bool
	asOf    uint64 // the newest call when the last comparison began
	// Counted in ticks. The comparison rests for longer than it took, so that a large folder costs little.
	ticks, restUntil int
}

func (f *folderChanges) known(c pane.Context) bool { return f.source == c.Source && c.RewoundTo == nil }

// tick starts a comparison every second, or sooner once the store has changed.
func (f *folderChanges) tick(c pane.Context, ticks int) pane.Msg {
	f.ticks = ticks
	due := f.restUntil
	if f.asOf == c.Now.Newest && f.known(c) {
		due += pane.TicksPerSecond
	}
	if c.App.Folder == nil || !c.InFront || f.running || ticks < due {
		return nil
	}
	f.running = true
	return pane.BackgroundJob(func(ctx context.Context) (pane.Msg, error) {
		changes, err := c.App.PendingChanges(ctx, c.Source)
		return pane.Apply(func() pane.Msg {
			const restFactor = 3
			f.Changes, f.source, f.asOf, f.running = changes, c.Source, c.Now.Newest, false
			f.restUntil = f.ticks + restFactor*(f.ticks-ticks)
			return pane.Refresh{}
		}), err
	})
}

func changeCell(kind traverse.ChangeKind) string {
	switch kind {
	case traverse.Added:
		return ui.New.Render(kind.String())
	case traverse.Removed:
		return ui.Bad.Render(kind.String())
	}
	return ui.Warning.Render(kind.String())
}

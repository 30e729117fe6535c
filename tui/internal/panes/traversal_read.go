package panes

import (
	"context"
	"slices"

	"github.com/indexq/indexq/engine"
	"github.com/indexq/indexq/engine/filter"
	"github.com/indexq/indexq/sim/app"
	"github.com/indexq/indexq/sim/traverse"
	"github.com/indexq/indexq/tui/internal/pane"
	"github.com/indexq/indexq/tui/internal/ui"
)

// document is an id as the repository and the queue know it.
type document struct {
	engine.Item
	inRepository, locked bool
	outdated             bool // the index is known to have other content
}

func (p *traversal) Read(c pane.Context) pane.Reading {
	next := *p
	return func(s *pane.Snapshot) (_ pane.Apply, err error) {
		if !c.Simulated {
			err = next.read(s, c)
		}
		return func() pane.Msg {
			p.documents, p.state, p.revealID = next.documents, next.state, ""
			return nil
		}, err
	}
}

func (p *traversal) read(s *pane.Snapshot, c pane.Context) error {
	before := p.state.Phase
	p.state = c.App.Traversal(s.Source)
	// What is left behind comes into view once the pushes end, and again before the sweep.
	if p.state.Phase != before && (before <= traverse.Push || p.state.Phase == traverse.Sweep) {
		if err := p.revealLeftBehind(s); err != nil {
			return err
		}
	}
	listing := p.state.Listing
	if c.App.Folder == nil {
		listing, _ = c.App.Sample().List(s.Ctx, nil) // the sample is in memory
	} else if p.changes.known(c) {
		listing = p.changes.Added // the store has the rest
	}
	err := p.documents.Slide(documentList(s, listing, p.filter), p.anchor(), tableRows(c.Height))
	for i := 0; i < len(p.documents.Rows) && err == nil; i++ {
		err = p.documents.Rows[i].complete(s, c.App)
	}
	return err
}

func (p *traversal) revealLeftBehind(s *pane.Snapshot) error {
	return s.Each(engine.Scan{Source: s.Source, Queue: traverse.Other(p.state.Label)}, func(it engine.Item) bool {
		if p.state.Leaves(it) {
			p.revealID = it.ID
		}
		return false
	})
}

func (p *traversal) anchor() *document {
	if p.revealID != "" {
		p.documents.Select(slices.Index(p.VisibleIDs(), p.revealID))
		return &document{Item: engine.Item{ID: p.revealID}}
	}
	return p.documents.Anchor()
}

func documentList(s *pane.Snapshot, listing []string, f filter.Filter) pane.List[document] {
	return pane.List[document]{
		Same: func(a, b document) bool { return a.ID == b.ID },
		Scan: func(from *document, backward bool, visit func(document) bool) error {
			return mergeByID(s, listing, from, backward, func(it engine.Item) bool {
				if !f.Item(it, s.Now) {
					return s.Skip()
				}
				return visit(document{Item: it})
			})
		},
	}
}

// mergeByID visits the store's items, and an item with only an id for each listed id that the store lacks. Both are
// in byte order.
func mergeByID(s *pane.Snapshot, listing []string, from *document, backward bool, visit func(engine.Item) bool) error {
	scan := engine.Scan{Source: s.Source, Order: engine.IDOrder, Backward: backward}
	if from != nil {
		scan.From = &from.Item
	}
	listed := newListingCursor(listing, scan)
	more := true
	err := s.Each(scan, func(it engine.Item) bool {
		for more && listed.hasUpTo(it.ID) {
			if id := listed.take(); id != it.ID {
				more = visit(engine.Item{ID: id})
			}
		}
		more = more && visit(it)
		return more
	})
	for more && len(listed.left) > 0 {
		more = visit(engine.Item{ID: listed.take()})
	}
	return err
}

// listingCursor goes through a listing in step with a scan.
type listingCursor struct {
	left     []string
	backward bool
}

func newListingCursor(listing []string, scan engine.Scan) listingCursor {
	if scan.From != nil {
		at, found := slices.BinarySearch(listing, scan.From.ID)
		switch {
		case !scan.Backward:
			listing = listing[at:]
		case found:
			listing = listing[:at+1]
		default:
			listing = listing[:at]
		}
	}
	return listingCursor{left: listing, backward: scan.Backward}
}

// hasUpTo reports whether the next id is this one, or comes before it in the scan.
func (c *listingCursor) hasUpTo(id string) bool {
	if len(c.left) == 0 {
		return false
	}
	if c.backward {
		return c.left[len(c.left)-1] >= id
	}
	return c.left[0] <= id
}

func (c *listingCursor) take() (id string) {
	if c.backward {
		id, c.left = c.left[len(c.left)-1], c.left[:len(c.left)-1]
	} else {
		id, c.left = c.left[0], c.left[1:]
	}
	return id
}

// complete adds what the repository knows, and what the store retains of a removed item.
func (d *document) complete(s *pane.Snapshot, a *app.App) (err error) {
	if !d.Exists() {
		d.Item, err = s.Item(s.Source, d.ID)
	}
	if a.Folder != nil {
		d.inRepository = a.Folder.Has(d.ID)
		d.outdated = d.Status == engine.Modified
		return err
	}
	content, exists := a.Sample()[d.ID]
	hash, _ := a.Sample().Hash(d.ID) // a document that is missing or locked has none
	d.inRepository = exists
	d.locked = content.Unreadable
	d.outdated = hash != "" && hash != d.Hashes.Content
	return err
}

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

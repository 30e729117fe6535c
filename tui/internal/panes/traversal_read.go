package panes

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/indexq/indexq/engine"
	"github.com/indexq/indexq/engine/cloudsearch"
	"github.com/indexq/indexq/engine/queue"
	"github.com/indexq/indexq/sim/traverse"
	"github.com/indexq/indexq/tui/internal/figure"
	"github.com/indexq/indexq/tui/internal/pane"
)

// scene is what a reading finds for the Traversal pane.
type scene struct {
	documents  pane.Window[document]
	revealID   string
	total      int  // documents, on screen or not
	counted    bool // there are too many to draw them all
	repository repositoryKind
	labels     []engine.Counts

	state    traverse.State
	progress traverse.Progress
	motion   figure.Motion
	// seen is the newest call that progress covers, and seenAt the store's time then.
	seen      uint64
	seenAt    queue.Time
	wasHidden bool
}

// repositoryKind says what stands beside the labels.
type repositoryKind uint8

const (
	unseenRepository repositoryKind = iota // a connector's own, of which only the ids are known
	treeRepository                         // the sample, or a simulation's
	folderRepository
)

// document is an id as the repository and the queue know it.
type document struct {
	queue.Item
	presence figure.Presence
}

func (d document) name() string { return cloudsearch.DisplayID(d.ID) }

func (p *traversal) Read(c pane.Context) pane.Reading {
	next := *p
	return func(s *pane.Snapshot) (pane.Apply, error) {
		err := next.read(s, c)
		return func() pane.Msg {
			next.motion.CatchUp(p.motion)
			next.revealID = ""
			p.scene = next.scene
			return nil
		}, err
	}
}

func (p *traversal) read(s *pane.Snapshot, c pane.Context) error {
	before := p.state.Phase
	p.state = c.App.Traversal(s.Source)
	p.counted = s.Total(s.Source) > figure.MostItems
	if err := cmp.Or(p.followJournal(s, c), p.findRepository(s, c)); err != nil {
		return err
	}
	builtIn := p.repository != unseenRepository && !p.watching(c)
	p.labels = chooseLabels(slices.Clone(s.Counts(s.Source)), p.progress, builtIn)
	// What is left behind comes into view once the pushes end, and again before the sweep.
	if p.state.Phase != before && (before <= traverse.Push || p.state.Phase == traverse.Sweep) {
		if err := p.revealLeftBehind(s); err != nil {
			return err
		}
	}
	list, err := p.list(s, c)
	if err == nil {
		err = p.documents.Slide(list, p.anchor(), p.figure(c).RoomForRows())
	}
	for i := 0; i < len(p.documents.Rows) && err == nil; i++ {
		err = p.complete(s, c, &p.documents.Rows[i])
	}
	return err
}

// callsFollowed is how far back the journal is read, to learn the labels and the phase.
const callsFollowed = 300

// followJournal brings the progress up to date, and sets the new calls in motion.
func (p *traversal) followJournal(s *pane.Snapshot, c pane.Context) error {
	shownAfter, lastTime := p.seen, p.seenAt
	switch {
	case c.RewoundTo != nil:
		p.motion, shownAfter = figure.Motion{}, max(s.Seq, 1)-1
	case p.wasHidden || p.seenAt == 0:
		shownAfter = max(p.seen, c.HighlightAfter)
	}
	entries, err := p.newEntries(s)
	var calls []figure.Call
	advanced := false
	for _, e := range entries {
		p.progress = p.progress.After(s.Source, e)
		if e.Seq > shownAfter && e.Call.Source == s.Source {
			calls = append(calls, figure.Call{Entry: e, Progress: p.progress})
		}
		advanced = advanced || e.Seq > shownAfter && e.Call.Op == queue.OpAdvance
	}
	lag := p.longestLag(c)
	p.motion = p.motion.With(calls, lag)
	if advanced && lag > 0 && lastTime != 0 && !c.Simulated && !p.motion.Moving() {
		p.motion = p.motion.WithClockFrom(lastTime)
	}
	p.seen, p.seenAt, p.wasHidden = s.Seq, s.Now, false
	return err
}

// newEntries returns the calls since the last reading. After an undo, a rewind or a gap it starts afresh.
func (p *traversal) newEntries(s *pane.Snapshot) (entries []queue.Entry, err error) {
	continues := p.seenAt != 0 && p.seen <= s.Seq && s.Seq-p.seen <= callsFollowed && p.seen+1 >= s.FirstSeq
	takesBack := false
	if continues && p.seen < s.Seq {
		err = s.Entries(p.seen+1, s.Seq, func(e queue.Entry) bool {
			entries = append(entries, e)
			takesBack = e.Call.Op == queue.OpRevert || e.Call.Op == queue.OpReset
			return !takesBack
		})
	}
	if err != nil || continues && !takesBack {
		return entries, err
	}
	p.motion = figure.Motion{}
	if takesBack || s.Seq < p.seen {
		p.progress = traverse.Progress{}
	}
	// Calls that are out of reach may have made another label the old one.
	if labels := s.Counts(s.Source); s.Seq > callsFollowed && len(labels) > 1 {
		p.progress.Later = true
	}
	return traverse.CallsInForce(s.View, callsFollowed)
}

// longestLag is how many ticks the drawing may be behind the store.
func (p *traversal) longestLag(c pane.Context) int {
	switch {
	case !c.Motion || c.RewoundTo != nil:
		return 0
	case p.counted || c.Simulated || p.playing:
		return pane.TicksPerSecond
	}
	return 5 * pane.TicksPerSecond
}

// findRepository puts the sample only beside items that came from it. An attached connector is given it.
func (p *traversal) findRepository(s *pane.Snapshot, c pane.Context) error {
	mirrorsFolder, err := traverse.MirrorsFolder(s.View, s.Source)
	switch {
	case c.App.Folder != nil:
		p.repository = folderRepository
	case len(c.App.Sample()) > 0 && (c.Simulated || c.Connector != nil || !p.watching(c) && !mirrorsFolder):
		p.repository = treeRepository
	case c.Connector != nil && mayComeFromSample(s, c):
		p.repository = treeRepository
	default:
		p.repository = unseenRepository
	}
	return err
}

// mayComeFromSample is false for an attached connector that is offered the sample, and reads a repository of its own.
func mayComeFromSample(s *pane.Snapshot, c pane.Context) bool {
	for id := range c.App.Sample() {
		plain, _ := s.Item(s.Source, id) // the scan reports a store that fails
		if plain.LastCall() != 0 || isStoredEscaped(s, plain) {
			return true
		}
	}
	return s.Total(s.Source) == 0
}

// listing has at least those ids of the repository that the store lacks.
func (p *traversal) listing(c pane.Context) []string {
	switch {
	case p.repository == treeRepository:
		return slices.Sorted(maps.Keys(c.App.Sample()))
	case p.repository == unseenRepository:
		return nil
	case p.changes.known(c):
		return p.changes.Added
	}
	return p.state.Listing
}

// list has each document once, whichever way its id is escaped.
func (p *traversal) list(s *pane.Snapshot, c pane.Context) (pane.List[document], error) {
	listing := p.listing(c)
	p.counted = p.counted || len(listing) > figure.MostItems
	list := pane.List[document]{Same: func(a, b document) bool { return a.name() == b.name() }}
	if p.counted {
		p.total = max(s.Total(s.Source), len(listing))
		list.Scan = func(from *document, backward bool, visit func(document) bool) error {
			return mergeByID(s, listing, from, backward, func(it queue.Item) bool {
				if !p.filter.Item(it, s.Now) || isStoredEscaped(s, it) {
					return s.Skip()
				}
				return visit(document{Item: it})
			})
		}
		return list, nil
	}
	all, err := p.allDocuments(s, listing)
	p.total = len(all)
	list.Scan = func(from *document, backward bool, visit func(document) bool) error {
		order, direction := slices.All(all), 1
		if backward {
			order, direction = slices.Backward(all), -1
		}
		for _, d := range order {
			reached := from == nil || direction*cmp.Compare(d.name(), from.name()) >= 0
			if reached && !visit(d) {
				break
			}
		}
		return nil
	}
	return list, err
}

func isStoredEscaped(s *pane.Snapshot, listed queue.Item) bool {
	if listed.Exists() {
		return false
	}
	escaped, _ := s.Item(s.Source, cloudsearch.WireID(listed.ID)) // the scan reports a store that fails
	return escaped.Exists()
}

// allDocuments are those of a small data source, by name. One that has just been removed keeps its row.
func (p *traversal) allDocuments(s *pane.Snapshot, listing []string) (all []document, err error) {
	named := map[string]bool{}
	add := func(it queue.Item) bool {
		d := document{Item: it}
		if (it.Exists() || !named[d.name()]) && p.filter.Item(it, s.Now) {
			all = append(all, d)
		}
		named[d.name()] = true
		return true
	}
	err = s.Each(engine.Scan{Source: s.Source, Order: engine.IDOrder}, add)
	removed := p.motion.Removed()
	for _, id := range slices.Concat(listing, removed[:min(len(removed), figure.MostItems)]) {
		add(queue.Item{ID: id})
	}
	slices.SortStableFunc(all, func(a, b document) int { return cmp.Compare(a.name(), b.name()) })
	return all, err
}

func (p *traversal) revealLeftBehind(s *pane.Snapshot) error {
	return s.Each(engine.Scan{Source: s.Source, Queue: traverse.Other(p.state.Label)}, func(it queue.Item) bool {
		if p.state.Leaves(it) {
			p.revealID = it.ID
		}
		return false
	})
}

// rowOf returns the row on screen that has an id, or -1.
func (p *traversal) rowOf(id string) int {
	return slices.IndexFunc(p.documents.Rows, func(d document) bool { return cloudsearch.SameID(d.ID, id) })
}

func (p *traversal) anchor() *document {
	if p.revealID != "" {
		p.documents.Select(p.rowOf(p.revealID))
		return &document{Item: queue.Item{ID: p.revealID}}
	}
	return p.documents.Anchor()
}

// mergeByID visits the store's items, and an item with only an id for each listed id that the store lacks. Both are
// in byte order.
func mergeByID(s *pane.Snapshot, listing []string, from *document, backward bool, visit func(queue.Item) bool) error {
	scan := engine.Scan{Source: s.Source, Order: engine.IDOrder, Backward: backward}
	if from != nil {
		scan.From = &from.Item
	}
	listed := newListingCursor(listing, scan)
	more := true
	err := s.Each(scan, func(it queue.Item) bool {
		for more && listed.hasUpTo(it.ID) {
			if id := listed.take(); id != it.ID {
				more = visit(queue.Item{ID: id})
			}
		}
		more = more && visit(it)
		return more
	})
	for more && len(listed.left) > 0 {
		more = visit(queue.Item{ID: listed.take()})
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
func (p *traversal) complete(s *pane.Snapshot, c pane.Context, d *document) error {
	for _, id := range []string{d.ID, cloudsearch.WireID(d.ID)} {
		if d.LastCall() != 0 {
			break
		}
		stored, err := s.Item(s.Source, id)
		if err != nil {
			return err
		}
		if stored.LastCall() != 0 {
			d.Item = stored
		}
	}
	switch p.repository {
	case treeRepository:
		d.presence = p.presenceInTree(c, *d)
	case folderRepository:
		d.presence = p.presenceInFolder(c, *d)
	}
	if d.presence == figure.Added && !p.progress.Later && p.progress.Phase < traverse.Sweep {
		d.presence = figure.Present // to the first traversal everything is new
	}
	return nil
}

// repositoryID undoes a connector's escapes.
func (p *traversal) repositoryID(c pane.Context, d document) string {
	if _, asStored := c.App.Sample()[d.ID]; asStored || !p.watching(c) {
		return d.ID
	}
	return d.name()
}

func (p *traversal) presenceInTree(c pane.Context, d document) figure.Presence {
	content, exists := c.App.Sample()[p.repositoryID(c, d)]
	hash, _ := c.App.Sample().Hash(d.ID) // a document that is missing or locked has none
	switch {
	case !exists:
		return figure.Removed
	case content.Unreadable:
		return figure.Unreadable
	case d.Version == "":
		return figure.Added
	case hash != d.Hashes.Content && !p.watching(c): // a connector has hashes of its own
		return figure.Changed
	}
	return figure.Present
}

func (p *traversal) presenceInFolder(c pane.Context, d document) figure.Presence {
	switch {
	case !c.App.Folder.Has(d.ID) && !c.App.Folder.Has(d.name()):
		return figure.Removed
	case d.Version == "":
		return figure.Added
	case d.Status == queue.Modified, p.changes.known(c) && p.changes.Of(d.name()) == traverse.Changed:
		return figure.Changed
	}
	return figure.Present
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

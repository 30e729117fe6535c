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
	"github.com/indexq/indexq/tui/internal/ui"
)

// scene is what a reading finds for the Traversal pane.
type scene struct {
	figure.Scene // with a row for each of the items
	repository   repositoryKind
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

func displayID(it queue.Item) string { return cloudsearch.DisplayID(it.ID) }

// compareNames also orders two items that the store holds under different spellings of one name.
func compareNames(a, b queue.Item) int {
	order := cmp.Compare(displayID(a), displayID(b))
	if order == 0 && a.Exists() && b.Exists() {
		return cmp.Compare(a.ID, b.ID)
	}
	return order
}

func sameName(a, b queue.Item) bool { return compareNames(a, b) == 0 }

func (p *traversal) keep(read *Workspace) {
	read.traversal.Motion.CatchUp(p.Motion)
	p.scene, p.items, p.revealID = read.traversal.scene, read.traversal.items, ""
}

func (p *traversal) read(s *snapshot) {
	before := p.Builtin.Phase
	p.Builtin = p.App.Traversal(p.Source)
	p.Counted = s.Total(p.Source) > figure.MostItems
	p.followJournal(s)
	p.repository = p.findRepository(s)
	p.Labels = p.chooseLabels()
	// What is left behind comes into view once the pushes end, and again before the sweep.
	if p.Builtin.Phase != before && (before <= traverse.Push || p.Builtin.Phase == traverse.Sweep) {
		p.revealLeftBehind(s)
	}
	scan := p.scanner(s)
	p.slide(scan, sameName, p.figure().RoomForRows())
	p.items.All = ui.Map(p.items.All, func(it queue.Item) queue.Item { return p.withRetained(s, it) })
	p.Rows = ui.Map(p.items.All, func(it queue.Item) figure.Row {
		return figure.Row{Name: displayID(it), Item: it, Presence: p.presence(it)}
	})
}

// chooseLabels returns the traversal's two labels or else the fullest, in byte order, so that neither changes its side.
func (p *traversal) chooseLabels() []engine.Counts {
	named := []engine.Counts{{Queue: p.Progress.Filling}, {Queue: p.Progress.Old}}
	if p.repository != unseenRepository && !p.watching() {
		named = []engine.Counts{{Queue: "A"}, {Queue: "B"}}
	}
	fuller := func(a, b engine.Counts) int { return b.Total() - a.Total() }
	var names []string
	for _, label := range append(named, slices.SortedStableFunc(slices.Values(p.Now.Labels), fuller)...) {
		if label.Queue != "" && len(names) < 2 && !slices.Contains(names, label.Queue) {
			names = append(names, label.Queue)
		}
	}
	slices.Sort(names)
	return ui.Map(names, func(name string) engine.Counts {
		if i := slices.Index(p.Now.LabelNames(), name); i >= 0 {
			return p.Now.Labels[i]
		}
		return engine.Counts{Queue: name}
	})
}

// callsFollowed is how far back the journal is read, to learn the labels and the phase.
const callsFollowed = 300

// followJournal brings the progress up to date, and sets the new calls in motion.
func (p *traversal) followJournal(s *snapshot) {
	shownAfter, lastTime := p.seen, p.seenAt
	switch {
	case p.RewoundTo != nil:
		p.Motion, shownAfter = figure.Motion{}, max(s.Seq, 1)-1
	case p.wasHidden || p.seenAt == 0:
		shownAfter = max(p.seen, p.highlightAfter)
	}
	var calls []figure.Call
	advanced := false
	for _, e := range p.newEntries(s) {
		p.Progress = p.Progress.After(p.Source, e)
		if e.Seq > shownAfter && e.Call.Source == p.Source {
			calls = append(calls, figure.Call{Entry: e, Progress: p.Progress})
		}
		advanced = advanced || e.Seq > shownAfter && e.Call.Op == queue.OpAdvance
	}
	lag := p.longestLag()
	p.Motion = p.Motion.With(calls, lag)
	if advanced && lag > 0 && lastTime != 0 && !p.Simulated && !p.Motion.Moving() {
		p.Motion = p.Motion.WithClockFrom(lastTime)
	}
	p.seen, p.seenAt, p.wasHidden = s.Seq, s.Now, false
}

// newEntries returns the calls since the last reading. After an undo, a rewind or a gap it starts afresh.
func (p *traversal) newEntries(s *snapshot) (entries []queue.Entry) {
	continues := p.seenAt != 0 && p.seen <= s.Seq && s.Seq-p.seen <= callsFollowed && p.seen+1 >= s.FirstSeq
	takesBack := false
	if continues && p.seen < s.Seq {
		_ = s.Entries(p.seen+1, s.Seq, func(e queue.Entry) bool {
			entries = append(entries, e)
			takesBack = e.Call.Op == queue.OpRevert || e.Call.Op == queue.OpReset
			return !takesBack
		})
	}
	if continues && !takesBack {
		return entries
	}
	p.Motion = figure.Motion{}
	if takesBack || s.Seq < p.seen {
		p.Progress = traverse.Progress{}
	}
	// Calls that are out of reach may have made another label the old one.
	if s.Seq > callsFollowed && len(p.Now.Labels) > 1 {
		p.Progress.Later = true
	}
	entries, _ = traverse.CallsInForce(s.View, callsFollowed)
	return entries
}

// longestLag is how many ticks the drawing may be behind the store.
func (p *traversal) longestLag() int {
	switch {
	case !p.MotionOn || p.RewoundTo != nil:
		return 0
	case p.Counted || p.Simulated || p.playing:
		return TicksPerSecond
	}
	return 5 * TicksPerSecond
}

// findRepository puts the sample only beside items that came from it. An attached connector is given the sample or
// the folder, but may read a repository of its own.
func (p *traversal) findRepository(s *snapshot) repositoryKind {
	mirrorsFolder, _ := traverse.MirrorsFolder(s.View, p.Source)
	switch {
	case p.Connector != nil && p.watching() && p.hasOnlyOtherIDs(s):
		return unseenRepository
	case p.App.Folder != nil:
		return folderRepository
	case p.Connector != nil, len(p.App.Sample()) > 0 && (p.Simulated || !p.watching() && !mirrorsFolder):
		return treeRepository
	}
	return unseenRepository
}

// hasOnlyOtherIDs reports whether the data source has items, and none of them is a document of the repository.
func (p *traversal) hasOnlyOtherIDs(s *snapshot) bool {
	if p.App.Folder != nil {
		return p.changes.source == p.Source && p.changes.Unrelated
	}
	for id := range p.App.Sample() {
		for _, spelling := range cloudsearch.Spellings(id) {
			if it, _ := s.Item(p.Source, spelling); it.Exists() {
				return false
			}
		}
	}
	return s.Total(p.Source) > 0
}

// listing has at least those ids of the repository that the store lacks.
func (p *traversal) listing() []string {
	switch {
	case p.repository == treeRepository:
		return slices.Sorted(maps.Keys(p.App.Sample()))
	case p.repository == unseenRepository:
		return nil
	case p.knowsChanges():
		return p.changes.Added
	}
	return p.Builtin.Listing
}

// scanner has each document once, whichever way its id is escaped.
func (p *traversal) scanner(s *snapshot) scanner[queue.Item] {
	listing, stored := p.listing(), s.items(engine.Scan{Source: p.Source, Order: engine.IDOrder})
	p.Counted = p.Counted || len(listing) > figure.MostItems
	if p.Counted {
		p.Total = max(s.Total(p.Source), len(listing))
		shown := func(it queue.Item) bool { return p.matches(it) && !p.isStoredEscaped(s, it) }
		return s.only(shown, withListed(stored, listing))
	}
	all := p.allDocuments(stored, listing)
	p.Total = len(all)
	return func(from *queue.Item, backward bool, visit func(queue.Item) bool) {
		scanSorted(all, compareNames, from, backward, visit)
	}
}

func (p *traversal) isStoredEscaped(s *snapshot, listed queue.Item) bool {
	if listed.Exists() {
		return false
	}
	escaped, _ := s.Item(p.Source, cloudsearch.WireID(listed.ID))
	return escaped.Exists()
}

// allDocuments are those of a small data source, by name. One that has just been removed keeps its row.
func (p *traversal) allDocuments(stored scanner[queue.Item], listing []string) (all []queue.Item) {
	named := map[string]bool{}
	add := func(it queue.Item) bool {
		if (it.Exists() || !named[displayID(it)]) && p.matches(it) {
			all = append(all, it)
		}
		named[displayID(it)] = true
		return true
	}
	stored(nil, false, add)
	removed := p.Motion.Removed()
	for _, id := range slices.Concat(listing, removed[:min(len(removed), figure.MostItems)]) {
		add(queue.Item{ID: id})
	}
	slices.SortStableFunc(all, compareNames)
	return all
}

func (p *traversal) revealLeftBehind(s *snapshot) {
	_ = s.Each(engine.Scan{Source: p.Source, Queue: traverse.Other(p.Builtin.Label)}, func(it queue.Item) bool {
		if p.Builtin.Leaves(it) {
			p.revealID = it.ID
		}
		return false
	})
}

// withListed adds an item with only an id for each listed id that the store lacks. Both are in byte order.
func withListed(stored scanner[queue.Item], listing []string) scanner[queue.Item] {
	return func(from *queue.Item, backward bool, visit func(queue.Item) bool) {
		next, step := 0, 1 // in the listing
		if backward {
			next, step = len(listing)-1, -1
		}
		if from != nil {
			var found bool
			if next, found = slices.BinarySearch(listing, from.ID); backward && !found {
				next--
			}
		}
		more := true
		hasListed := func() bool { return more && next >= 0 && next < len(listing) }
		stored(from, backward, func(it queue.Item) bool {
			for ; hasListed() && step*cmp.Compare(listing[next], it.ID) <= 0; next += step {
				more = listing[next] == it.ID || visit(queue.Item{ID: listing[next]})
			}
			more = more && visit(it)
			return more
		})
		for ; hasListed(); next += step {
			more = visit(queue.Item{ID: listing[next]})
		}
	}
}

// withRetained gives a document that has only an id what the store retains of it.
func (p *traversal) withRetained(s *snapshot, d queue.Item) queue.Item {
	if d.LastCall() != 0 {
		return d
	}
	for _, id := range []string{d.ID, cloudsearch.WireID(d.ID)} {
		if stored, _ := s.Item(p.Source, id); stored.LastCall() != 0 {
			return stored
		}
	}
	return d
}

// repositoryID undoes a connector's escapes.
func (p *traversal) repositoryID(d queue.Item) string {
	if _, asStored := p.App.Sample()[d.ID]; asStored || !p.watching() {
		return d.ID
	}
	return displayID(d)
}

func (p *traversal) presence(d queue.Item) figure.Presence {
	var exists, unreadable, changed bool
	switch p.repository {
	case unseenRepository:
		return figure.Unknown
	case treeRepository:
		content, found := p.App.Sample()[p.repositoryID(d)]
		hash, _ := p.App.Sample().Hash(d.ID) // a document that is missing or locked has none
		exists, unreadable = found, content.Unreadable
		changed = hash != d.Hashes.Content && !p.watching() // a connector has hashes of its own
	case folderRepository:
		exists = p.App.Folder.Has(d.ID) || p.App.Folder.Has(displayID(d))
		changed = d.Status == queue.Modified || p.knowsChanges() && p.changes.Of(displayID(d)) == traverse.Changed
	}
	switch {
	case !exists:
		return figure.Removed
	case unreadable:
		return figure.Unreadable
	case d.Version == "" && (p.Progress.Later || p.Progress.Phase >= traverse.Sweep): // to the first, all is new
		return figure.Added
	case d.Version != "" && changed:
		return figure.Changed
	}
	return figure.Present
}

// folderChanges is what the next traversal of --repo will find. Finding it lists the folder, so that runs beside the
// screen, and only while the pane is in front.
type folderChanges struct {
	traverse.Changes
	source string // "" until the folder has been compared
	asOf   uint64 // the newest call when the last comparison began
	pace
}

func (p *traversal) knowsChanges() bool { return p.changes.source == p.Source && p.RewoundTo == nil }

// compareFolder starts a comparison every second, or sooner once the store has changed.
func (p *traversal) compareFolder() {
	const restFactor = 3 // so that a large folder costs little
	a, c, source, asOf := p.App, &p.changes, p.Source, p.Now.Newest
	if a.Folder == nil || c.asOf == asOf && p.knowsChanges() && p.Work.Ticks < c.restUntil+TicksPerSecond {
		return
	}
	p.repeat(&c.pace, restFactor, func(ctx context.Context) (func(), error) {
		changes, err := a.PendingChanges(ctx, source)
		return func() {
			c.Changes, c.source, c.asOf = changes, source, asOf
			p.Work.Outdated = true
		}, err
	})
}

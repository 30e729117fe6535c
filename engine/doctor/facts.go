package doctor

import (
	"cmp"
	"slices"

	"github.com/cespare/xxhash/v2"

	"github.com/indexq/indexq/engine/queue"
)

// The parts of sourceFacts, except for passes.

// labels follows which labels a data source fills and sweeps.
type labels struct {
	ByName     map[string]*labelUse
	TooMany    bool // some label is missing from ByName
	LastFilled string
	LastFill   uint64
	LastSweep  uint64
	Sweeps     int
	// ItemsMove says that some item has gone from one label to another, as in a traversal with two labels.
	ItemsMove bool
}

type labelUse struct {
	LastFill, LastSweep uint64
	FilledBy            string // the connector that made LastFill
	// Fills counts the writes under the label since the last sweep of any label, if LastFill is after that.
	Fills int
	// Entered counts the items that were put under the label since its own last sweep.
	Entered int
	// Relisted counts the items that were listed once more while they had the label.
	Relisted int
}

func (l *labels) use(name string) *labelUse {
	use := l.ByName[name]
	if use != nil {
		return use
	}
	use = &labelUse{}
	if len(l.ByName) < maxRows {
		l.ByName[name] = use
	} else {
		l.TooMany = true
	}
	return use
}

// peek returns what is known of a label, without making it known.
func (l *labels) peek(name string) labelUse {
	if use := l.ByName[name]; use != nil {
		return *use
	}
	return labelUse{}
}

// wrote takes note of a push or an index call. listing says that a traversal has come to the item.
func (l *labels) wrote(c *call, change *queue.Change, listing bool) {
	before := &change.Before
	moved := before.Exists() && before.Queue != c.label
	// An error or a requeue mostly answers an old poll, and then says nothing about which label is in use.
	// But during an outage a whole traversal may move its items with errors alone.
	movedByError := c.Call.Type == queue.PushRepositoryError && before.Hold != queue.Reserved &&
		c.Call.Queue != "" && before.Queue != c.label
	if c.handsBack() && !movedByError {
		return
	}
	filled := l.use(c.label)
	if filled.LastFill < l.LastSweep {
		filled.Fills = 0
	}
	filled.Fills++
	filled.LastFill, filled.FilledBy = c.Seq, c.Call.Connector
	l.LastFilled, l.LastFill = c.label, c.Seq
	switch {
	case moved:
		l.ItemsMove = true
		filled.Entered++
		if left := l.ByName[before.Queue]; left != nil {
			left.Relisted++
		}
	case !before.Exists():
		filled.Entered++
	case listing:
		filled.Relisted++
	}
	if c.answerDropped() && (moved || !before.Exists()) {
		filled.Relisted-- // the retry that follows is no new listing
	}
}

// sweepSummary is what the checks on sweeps have in common.
type sweepSummary struct {
	// own counts the removed items that had the swept label, and contained those that went with their container.
	own, contained int
	// justFilled says that the connector's calls before the sweep put most of what it removed under the label.
	justFilled bool
	// wrongLabel adds to justFilled that the connector has another label, which it should have swept.
	wrongLabel bool
}

func (l *labels) summarise(c *call, contained int) sweepSummary {
	use := l.use(c.label)
	s := sweepSummary{own: c.Count - contained, contained: contained}
	filledByAnother := use.FilledBy != c.Call.Connector && use.FilledBy != "" && c.Call.Connector != ""
	filledLast := l.LastFilled == c.label && use.LastFill > l.LastSweep && !filledByAnother
	s.justFilled = s.own > 0 && filledLast && 2*use.Fills > s.own
	s.wrongLabel = s.justFilled && len(l.ByName) > 1
	return s
}

func (l *labels) swept(c *call) {
	use := l.use(c.label)
	use.LastSweep, use.Entered = c.Seq, 0
	l.LastSweep = c.Seq
	l.Sweeps++
}

// traversalPoint is how far a traversal had come with filling its label.
type traversalPoint struct {
	Label             string
	Seq               uint64
	Entered, Relisted int
}

// pointOf returns the point of the traversal that makes a call.
func (l *labels) pointOf(c *call) traversalPoint {
	use := l.peek(c.label)
	return traversalPoint{Label: c.label, Seq: c.Seq, Entered: use.Entered, Relisted: use.Relisted}
}

// startedOver reports whether the connector has begun a new traversal since a point: it has listed nearly all of
// what came before that point again. If nothing did, it has listed nearly all of what came after it again, or has gone
// on with another label.
func (l *labels) startedOver(p traversalPoint) bool {
	use := l.peek(p.Label)
	listed := cmp.Or(p.Entered, use.Entered)
	if listed == 0 {
		return use.LastFill < p.Seq && l.LastFill > p.Seq
	}
	return 5*(use.Relisted-p.Relisted) >= 4*listed
}

// pushes remembers the hashes that each item was last pushed with, until an index call stores the same ones.
// The store does not keep them (rule P3).
type pushes struct{ Latest column[shortHashes] }

// shortHashes holds a few bits of each of the three hashes, 0 for one that is absent, and the flag unanswered.
type shortHashes uint64

const (
	shortHashBits             = 21
	shortHashMask shortHashes = 1<<shortHashBits - 1
	// unanswered marks hashes whose item has not been accepted since they were pushed.
	unanswered shortHashes = 1 << 63
)

func shorten(hashes *queue.Hashes) (short shortHashes) {
	for i, hash := range [...]string{hashes.Content, hashes.Metadata, hashes.Data} {
		if hash != "" {
			short |= max(1, shortHashes(xxhash.Sum64String(hash))&shortHashMask) << (i * shortHashBits)
		}
	}
	return short
}

// agreeWith is queue.Hashes.AgreeWith.
func (h shortHashes) agreeWith(stored shortHashes) bool {
	for shift := 0; shift < 3*shortHashBits; shift += shortHashBits {
		mask := shortHashMask << shift
		if h&mask != 0 && h&mask != stored&mask {
			return false
		}
	}
	return true
}

// latest returns the hashes of an item's last push, or 0, and whether the item has waited for an answer since.
func (p *pushes) latest(item itemNumber) (hashes shortHashes, waiting bool) {
	stored := p.Latest.get(item)
	return stored &^ unanswered, stored&unanswered != 0
}

// announcesChange reports whether a push tells of a change that the one before it did not.
func (p *pushes) announcesChange(c *call) bool {
	before, waiting := p.latest(c.item)
	now := shorten(&c.Call.Hashes)
	return c.Rules.Has(queue.P6) || now != 0 && now != before && (waiting || !c.Rules.Has(queue.P2))
}

func (p *pushes) wrote(c *call, change *queue.Change) {
	if c.accepts() {
		hashes, _ := p.latest(c.item)
		if hashes != 0 && hashes.agreeWith(shorten(&change.After.Hashes)) {
			hashes = 0
		}
		p.Latest.set(c.item, hashes)
		return
	}
	reserved := c.Rules.Has(queue.P13)
	switch {
	case c.Rules.Has(queue.P2) && !reserved, c.Rules.Has(queue.P6) && reserved:
		p.Latest.set(c.item, 0)
	case c.Call.Hashes != queue.Hashes{}:
		p.Latest.set(c.item, shorten(&c.Call.Hashes)|unanswered)
	}
}

// maxStateItems is more than a connector needs for its state, and fewer than most have documents.
const maxStateItems = 10

// stateItems are the items in which a connector keeps its own state, such as a checkpoint: it reads them with get, and
// writes them with a payload and no hash. They are no documents, so no poll or pass is expected to reach them.
type stateItems struct {
	IDs []string
	// TooMany says that the connector treats its documents so too. Then no item counts as state.
	TooMany bool
}

func holdsState(payload string, hashes queue.Hashes) bool {
	return payload != "" && hashes == queue.Hashes{}
}

// see takes note of a call, refused or not.
func (s *stateItems) see(c *call) {
	sent := &c.Call
	switch {
	case s.TooMany:
	case sent.Op == queue.OpGet && sent.Wire != nil && !s.has(sent.ID):
		absent := c.Refusal != nil && c.Refusal.Code == queue.NotFound
		if absent || c.Found != nil && holdsState(c.Found.Payload, c.Found.Hashes) {
			s.IDs = append(s.IDs, sent.ID)
		}
		if len(s.IDs) > maxStateItems {
			*s = stateItems{TooMany: true}
		}
	case len(s.IDs) > 0 && (sent.Op == queue.OpPush || sent.Op == queue.OpIndex):
		if !holdsState(sent.Payload, sent.Hashes) {
			s.IDs = slices.DeleteFunc(s.IDs, func(id string) bool { return id == sent.ID })
		}
	}
}

func (s *stateItems) has(id string) bool { return slices.Contains(s.IDs, id) }

package doctor

import (
	"github.com/cespare/xxhash/v2"

	"github.com/indexq/indexq/engine"
)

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

func shorten(hashes *engine.Hashes) (short shortHashes) {
	for i, hash := range [...]string{hashes.Content, hashes.Metadata, hashes.Data} {
		if hash != "" {
			short |= max(1, shortHashes(xxhash.Sum64String(hash))&shortHashMask) << (i * shortHashBits)
		}
	}
	return short
}

// agreeWith is engine.Hashes.AgreeWith.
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
	return c.Rules.Has(engine.P6) || now != 0 && now != before && (waiting || !c.Rules.Has(engine.P2))
}

func (p *pushes) wrote(c *call, change *engine.Change) {
	if c.accepts() {
		hashes, _ := p.latest(c.item)
		if hashes != 0 && hashes.agreeWith(shorten(&change.After.Hashes)) {
			hashes = 0
		}
		p.Latest.set(c.item, hashes)
		return
	}
	reserved := c.Rules.Has(engine.P13)
	switch {
	case c.Rules.Has(engine.P2) && !reserved, c.Rules.Has(engine.P6) && reserved:
		p.forget(c.item)
	case c.Call.Hashes != engine.Hashes{}:
		p.Latest.set(c.item, shorten(&c.Call.Hashes)|unanswered)
	}
}

func (p *pushes) forget(item itemNumber) { p.Latest.set(item, 0) }

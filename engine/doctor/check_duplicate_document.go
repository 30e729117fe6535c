package doctor

import (
	"cmp"
	"math/bits"
	"slices"

	"github.com/cespare/xxhash/v2"

	"github.com/indexq/indexq/engine"
)

// DuplicateDocument is one document that is indexed under several ids.
const DuplicateDocument Mistake = 20

var duplicateDocumentCheck = check{
	mistake: DuplicateDocument,
	about: Description{
		Name: "duplicate-document",
		Sign: "Indexed items with different ids have the same `sourceRepositoryUrl` and the same content, " +
			"and none of them awaits its sweep.",
		Harm: "A search finds the document several times, and the copies that are no longer updated go out of date.",
		Fix: "Give a document the same id in every run and on every path that leads to it. " +
			"If its id must change, remove the old one.",
		Innocent: "the repository really holds the document twice under one URL",
	},
	crashCanCause: true,
	newState:      stateOf[duplicateDocument],
}

// duplicateDocument rests on the items, so it needs to remember only whether reading them can be of use.
type duplicateDocument struct{ SawURL bool }

func (s *duplicateDocument) changed(_ *call, change *engine.Change) {
	s.SawURL = s.SawURL || change.After.Digest.URL != 0
}

// copyKey is equal for the copies of one document, and 0 for an item that has no URL. Items with no content, such as
// folders, must be the same in all else.
func copyKey(item *engine.Item) uint64 {
	digest := &item.Digest
	switch {
	case digest.URL == 0:
		return 0
	case digest.HasContent:
		return bits.RotateLeft64(digest.URL, 1) ^ digest.Content
	}
	return bits.RotateLeft64(digest.URL, 1) ^ digest.Document
}

// documentCopy is an item, in few bytes.
type documentCopy struct{ key, labelHash, lastCall uint64 }

type duplicates struct {
	keys map[uint64]bool
	// awaitingSweep counts the copies that a sweep can be expected to remove.
	awaitingSweep int
}

func findDuplicates(r *review, sweeps sweepHabits) (duplicates, error) {
	var copies []documentCopy
	err := r.eachItem(func(item *engine.Item) {
		if key := copyKey(item); key != 0 {
			copies = append(copies, documentCopy{key, xxhash.Sum64String(item.Queue), item.LastCall()})
		}
	})
	slices.SortFunc(copies, func(a, b documentCopy) int { return cmp.Compare(a.key, b.key) })
	found := duplicates{keys: map[uint64]bool{}}
	for len(copies) > 0 {
		n := 1
		for n < len(copies) && copies[n].key == copies[0].key {
			n++
		}
		if n == 2 && sweeps.willRemoveOne(copies[0], copies[1]) {
			found.awaitingSweep++
		} else if n > 1 {
			found.keys[copies[0].key] = true
		}
		copies = copies[n:]
	}
	return found, err
}

// sweepHabits is what the calls show of whether a sweep is to come.
type sweepHabits struct {
	lastSweep      uint64
	labelsAreFixed bool
}

// willRemoveOne reports whether two copies look like a document whose id changed between two traversals.
func (h sweepHabits) willRemoveOne(a, b documentCopy) bool {
	sweptSince := h.lastSweep > max(a.lastCall, b.lastCall)
	return a.labelHash != b.labelHash && !sweptSince && !h.labelsAreFixed
}

func (s *duplicateDocument) review(r *review) error {
	if !s.SawURL && r.examination.MissedCalls == 0 {
		return nil
	}
	labels := &r.source.Labels
	sweeps := sweepHabits{
		lastSweep:      labels.LastSweep,
		labelsAreFixed: r.source.Passes.Count >= 2 && !labels.ItemsMove && labels.Sweeps == 0,
	}
	found, err := scanned(r, func(r *review) (duplicates, error) { return findDuplicates(r, sweeps) })
	r.willBecome(found.awaitingSweep,
		"%s: indexed again under another id and label. If no sweep removes the old id, that will be duplicate-document.",
		countOf(found.awaitingSweep, "item"))
	if err != nil || len(found.keys) == 0 {
		return err
	}
	type firstCopy struct {
		id       string
		lastCall uint64
	}
	firstCopies := map[uint64]firstCopy{}
	return r.eachItem(func(item *engine.Item) {
		key := copyKey(item)
		first, seen := firstCopies[key]
		if !seen {
			if found.keys[key] {
				firstCopies[key] = firstCopy{item.ID, item.LastCall()}
			}
			return
		}
		for _, id := range [...]string{first.id, item.ID} {
			r.report(occurrence{id: id, calls: []uint64{first.lastCall, item.LastCall()}},
				"%s and %s are both indexed, with the same sourceRepositoryUrl and the same content.",
				itemID(first.id), itemID(item.ID))
		}
	})
}

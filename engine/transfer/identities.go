package transfer

import (
	"cmp"
	"slices"

	"github.com/indexq/indexq/engine/cloudsearch"
	"github.com/indexq/indexq/engine/queue"
)

// IdentityHistory keeps, through an export or a saved script, the mapping of an identity under which each item was
// indexed (rule A2). Write the earliest mappings, then the items, and then the lines of Later.
type IdentityHistory struct {
	changes     []laterLine
	firstChange uint64 // the document that it follows, if there are changes
}

// laterLine belongs after the document of that number.
type laterLine struct {
	document uint64
	line     storeLine
}

// Earliest takes an identity's present address and its former ones, and returns the first that it had.
func (h *IdentityHistory) Earliest(key queue.NamedKey, address string, former []queue.FormerAddress) string {
	for _, mapping := range slices.Backward(former) {
		if len(h.changes) == 0 || mapping.LastDocument < h.firstChange {
			h.firstChange = mapping.LastDocument
		}
		h.changes = slices.Insert(h.changes, 0, laterLine{mapping.LastDocument, namedLine(key, address)})
		address = mapping.Address
	}
	return address
}

// NoteItem takes an item that is written, with its ACL or nil.
func (h *IdentityHistory) NoteItem(it queue.Item, acl *cloudsearch.ACL) {
	if len(h.changes) > 0 && it.Stored.Document > h.firstChange && len(cloudsearch.OrZero(acl).ExternalIdentities()) > 0 {
		again := storeLine{storePart{IndexedAgain: &itemName{it.Source, []byte(it.ID)}}}
		h.changes = append(h.changes, laterLine{it.Stored.Document - 1, again})
	}
}

// Later returns the changes of the identities, in their order among the items that were indexed since.
func (h *IdentityHistory) Later() (lines []string) {
	slices.SortStableFunc(h.changes, func(a, b laterLine) int { return cmp.Compare(a.document, b.document) })
	for _, change := range h.changes {
		lines = append(lines, string(cloudsearch.Marshal(change.line)))
	}
	return lines
}

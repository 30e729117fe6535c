package doctor

import "github.com/indexq/indexq/engine"

// FlappingItem is an item that is removed, and soon comes back unchanged.
const FlappingItem Mistake = 16

var flappingItemCheck = check{
	mistake: FlappingItem,
	about: Description{
		Name: "flapping-item",
		Sign: "An item is removed, and within two passes is indexed again with the same document.",
		Harm: "The document cannot be found between its removal and its return.",
		Fix: "Find out why it was taken for deleted: a page of the listing that was skipped, " +
			"an order that shifts between pages, or an error that was read as \"not found\".",
		Innocent: "the document was deleted and then restored in the repository",
	},
	crashCanCause: true,
	newState:      stateOf[flappingItem],
}

const passesToReturn = 2

// flappingItem knows, of each removed item that was indexed, what it held and when it went.
type flappingItem struct {
	Document  column[uint64]
	RemovedBy column[uint64]
	RemovedIn column[uint32] // the number of a stretch; see passes
}

// documentOf identifies what an item was indexed with. For an index call that sent no document, as a command may,
// the hashes stand in. With neither it is 0, and nothing shows that the item comes back the same.
func documentOf(item *engine.Item) uint64 {
	if item.Digest.Document != 0 {
		return item.Digest.Document
	}
	return uint64(shorten(&item.Hashes))
}

func (s *flappingItem) removed(c *call, item *engine.Item) {
	if documentOf(item) != 0 && c.Call.Op != engine.OpImport {
		s.Document.set(c.item, documentOf(item))
		s.RemovedBy.set(c.item, c.Seq)
		s.RemovedIn.set(c.item, c.source.Passes.underWay(c.source.Present))
	}
}

func (s *flappingItem) wrote(c *call, change *engine.Change) {
	if c.Call.Op != engine.OpIndex || change.Before.Version != "" {
		return
	}
	removal := s.RemovedBy.get(c.item)
	if removal == 0 {
		return
	}
	s.RemovedBy.set(c.item, 0)
	soon := c.source.Passes.underWay(c.source.Present) <= s.RemovedIn.get(c.item)+passesToReturn
	if soon && s.Document.get(c.item) == documentOf(&change.After) {
		c.report(occurrence{id: c.Call.ID, calls: []uint64{removal, c.Seq}},
			"%s was removed by call %d, and indexed again with the same document in call %d.",
			itemID(c.Call.ID), removal, c.Seq)
	}
}

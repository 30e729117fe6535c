package doctor

import "github.com/indexq/indexq/engine"

// EmptiedContent is many items that lose their content.
const EmptiedContent Mistake = 21

var emptiedContentCheck = check{
	mistake: EmptiedContent,
	about: Description{
		Name: "emptied-content",
		Sign: "At least 10 items, and over 20% of the data source, go from some content to none.",
		Harm: "The documents can no longer be found by their text.",
		Fix: "When a document cannot be read or converted, push it as REPOSITORY_ERROR and do not index it. " +
			"An index call replaces the whole item, so one that only changes readers must send the content too.",
		Innocent: "the documents really were emptied",
	},
	newState: stateOf[emptiedContent],
}

type emptiedContent struct {
	// Empty is 1 for the items that have lost their content and are still without, and Count counts them.
	Empty column[uint8]
	Count int
	// Unreported holds the calls that emptied items while there were too few of them to report, by id.
	Unreported table[string, uint64]
}

func (s *emptiedContent) wrote(c *call, change *engine.Change) {
	if change.After.Digest.HasContent {
		s.forget(c, c.Call.ID)
		return
	}
	if !change.Before.Digest.HasContent {
		return
	}
	s.Empty.set(c.item, 1)
	s.Count++
	s.Unreported.put(c, c.Call.ID, c.Seq)
	if !isLargeShare(s.Count, c.source.Present) {
		return
	}
	for id, seq := range sortedRows(s.Unreported) {
		c.report(occurrence{id: id, calls: []uint64{seq}},
			"By call %d, %s of the %s items had gone from some content to none, such as %s in call %d (rule I2).",
			c.Seq, s.Count, c.source.Present, itemID(id), seq)
	}
	s.Unreported = nil
}

func (s *emptiedContent) removed(c *call, item *engine.Item) { s.forget(c, item.ID) }

func (s *emptiedContent) forget(c *call, id string) {
	if s.Empty.get(c.item) != 0 {
		s.Empty.set(c.item, 0)
		s.Count--
		delete(s.Unreported, id)
	}
}

func (s *emptiedContent) review(r *review) error {
	if !r.reported() {
		r.willBecome(s.Count, "%s: indexed again without content. At least 10, and over 20%% of the data source, "+
			"will be emptied-content.", countOf(s.Count, "item"))
	}
	return nil
}

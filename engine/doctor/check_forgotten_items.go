package doctor

import (
	"github.com/indexq/indexq/engine"
	"github.com/indexq/indexq/engine/text"
)

// ForgottenItems are indexed items that the connector no longer lists, and does not remove.
const ForgottenItems Mistake = 17

var forgottenItemsCheck = check{
	mistake: ForgottenItems,
	about: Description{
		Name: "forgotten-items",
		Sign: "Indexed items are in none of three passes in a row, and nothing removes them.",
		Harm: "Documents that are deleted in the repository can still be found.",
		Fix: "Remove what a whole traversal did not find: fill two labels in turn and sweep the old one, " +
			"or delete by id.",
		Innocent: "the documents still exist, and the passes cover only a part of the repository",
	},
	crashCanCause: true,
	newState:      stateOf[forgottenItems],
}

type forgottenItems struct {
	// PollsAccepted says that the connector's polls ask for ACCEPTED items too, which is a way to find deletions.
	PollsAccepted bool
}

func (s *forgottenItems) succeeded(c *call) {
	if c.Call.Op == engine.OpPoll && c.Call.Statuses.Selects(engine.Accepted) {
		s.PollsAccepted = true
	}
}

func (s *forgottenItems) review(r *review) error {
	passes := &r.source.Passes
	if passes.LatestRun == 0 && r.source.Present > 0 {
		r.notJudged("deletions: %s seen, three needed%s.", passesInWords(passes.Count), inARowIf(passes))
	}
	isForgotten := func(mark passMark) bool {
		return mark&markIndexed != 0 && mark.stretch()+passesInARun <= passes.LatestRun
	}
	missing := passes.Marks.count(func(mark passMark) bool {
		return mark&markIndexed != 0 && mark.stretch() < passes.LatestPass
	})
	var err error
	if passes.Marks.count(isForgotten) > 0 { // the ids are only in the store
		err = r.eachItem(func(item *engine.Item) {
			if !isForgotten(passes.Marks.get(r.source.knownNumber(item.ID))) || s.awaitsWorker(r, item) {
				return
			}
			missing--
			if !r.source.StateItems.has(item.ID) {
				r.report(occurrence{id: item.ID, calls: []uint64{item.LastCall()}},
					"%s was in none of the last three passes, and is still indexed. Its last call was call %d.",
					itemID(item.ID), item.LastCall())
			}
		})
	}
	r.willBecome(missing,
		"%s: indexed, and not in the latest pass. Three such passes with no removal will be forgotten-items.",
		countOf(missing, "item"))
	return err
}

// awaitsWorker reports whether a worker holds the item, or will get it when its wait is over.
func (s *forgottenItems) awaitsWorker(r *review, item *engine.Item) bool {
	hold := item.HoldAt(r.view.Now)
	return hold != engine.Free && (hold != engine.AcceptedHold || s.PollsAccepted)
}

func passesInWords(n int) phrase {
	if words := [...]phrase{"no pass", "one pass", "two passes"}; n < len(words) {
		return words[n]
	}
	return phrase(text.Number(n) + " passes")
}

func inARowIf(p *passes) phrase {
	if p.Count > p.InARow {
		return " in a row (a feed of changes makes no passes)"
	}
	return ""
}

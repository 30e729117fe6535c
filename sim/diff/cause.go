package diff

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/indexq/indexq/engine"
	"github.com/indexq/indexq/engine/cloudsearch"
	"github.com/indexq/indexq/engine/queue"
	"github.com/indexq/indexq/engine/text"
)

// Causes explains differences from a store's items and its journal. A failure to read is left to the view's Err.
type Causes struct {
	// WithoutNumbers keeps the numbers of calls out of the text, which is then the same whatever their order was.
	WithoutNumbers bool

	view *engine.View
	// One pass over the journal fills these, since the history of each item would decode a large sweep again for every
	// item that it removed. refusals holds, by display id, the latest write that was refused and not made good.
	changes  map[uint64]loggedChange
	refusals map[queue.ItemKey]loggedRefusal
}

// NewCauses reads the journal, or as much as it can before ctx ends. The result is valid for as long as the view is.
func NewCauses(ctx context.Context, v *engine.View) *Causes {
	c := &Causes{view: v, changes: map[uint64]loggedChange{}, refusals: map[queue.ItemKey]loggedRefusal{}}
	_ = v.Entries(v.LastReset, v.Seq, func(e queue.Entry) bool {
		c.note(e)
		return ctx.Err() == nil
	})
	return c
}

// ItemFor says why a data source differs, with the calls that show it, oldest first.
func (c *Causes) ItemFor(source string, d Difference) Item {
	it := c.stored(source, d)
	e := explanation{Causes: c, item: it}
	e.last, e.lastKnown = c.changes[it.LastCall()]
	e.refusal, e.refused = c.refusals[queue.ItemKey{Source: source, ID: cloudsearch.DisplayID(cmp.Or(it.ID, d.ID))}]
	switch {
	case d.Kind == Extra:
		e.explainExtra(d)
	case d.Kind == Stale:
		e.explainStale(d)
	case it.Exists():
		e.explainUnindexed()
	default:
		e.explainAbsent(d)
	}
	if d.SimilarID != "" {
		e.addSimilar(source, d)
	}
	slices.Sort(e.calls)
	return Item{ID: d.ID, StoredID: it.ID, Why: strings.Join(e.clauses, "; "), Calls: slices.Compact(e.calls)}
}

// stored also finds what a deleted item has left, under whichever spelling it had. Otherwise it is the zero Item.
func (c *Causes) stored(source string, d Difference) queue.Item {
	if d.StoredID != "" {
		it, _ := c.view.Item(source, d.StoredID)
		return it
	}
	for _, id := range cloudsearch.Spellings(d.ID) {
		if it, _ := c.view.Item(source, id); !it.Exists() && it.LastCall() > 0 {
			return it
		}
	}
	return queue.Item{}
}

// explanation gathers the cause of one difference.
type explanation struct {
	*Causes
	item      queue.Item
	last      loggedChange // the item's last call, unless that was refused or has left the journal
	lastKnown bool
	refusal   loggedRefusal
	refused   bool

	clauses []string
	calls   []uint64
}

func (e *explanation) say(format string, args ...any) {
	e.clauses = append(e.clauses, fmt.Sprintf(format, args...))
}

// cite notes a call, and returns the words that name it, such as " by call 7".
func (e *explanation) cite(preposition string, seq uint64) string {
	if seq < e.view.FirstSeq {
		return ""
	}
	e.calls = append(e.calls, seq)
	if e.WithoutNumbers {
		return ""
	}
	return fmt.Sprintf(" %s call %d", preposition, seq)
}

func (e *explanation) citeLast(preposition string) string {
	return e.cite(preposition, e.item.LastCall())
}

func (e *explanation) sayRefusal() {
	e.say("its %s call was refused%s: %s", e.refusal.op, e.cite("in", e.refusal.seq), text.Safe(e.refusal.message))
}

func (e *explanation) explainAbsent(d Difference) {
	if e.lastKnown {
		e.sayRemoval()
	}
	switch {
	case e.refused && e.refusal.op != queue.OpDelete:
		e.sayRefusal()
	case e.lastKnown || d.SimilarID != "":
	case e.item.LastCall() > 0:
		e.say("it was removed, and not indexed again")
	case e.view.FirstSeq > e.view.LastReset+1:
		e.say("never mentioned in the calls that the journal still has; older ones have been dropped")
	default:
		e.say("never mentioned by any call")
	}
}

func (e *explanation) sayRemoval() {
	switch last := e.last; {
	case last.op == queue.OpSweep && last.label == e.item.Queue:
		e.say("swept%s, because it had the label %s", e.citeLast("by"), text.Brief(last.label))
	case last.op == queue.OpSweep:
		e.say("swept%s, because its container had the label %s", e.citeLast("by"), text.Brief(last.label))
	case last.op == queue.OpDelete && last.id == e.item.ID:
		e.say("deleted%s", e.citeLast("by"))
	case last.op == queue.OpDelete:
		e.say("deleted%s, together with its container %s", e.citeLast("by"), briefID(last.id))
	default:
		e.say("removed%s (%s)", e.citeLast("by"), last.op)
	}
}

func (e *explanation) explainUnindexed() {
	switch {
	case e.refused && e.refusal.op == queue.OpIndex:
		e.sayRefusal()
	case e.last.op == queue.OpIndex:
		e.say("never indexed: it was only named as a container%s", e.citeLast("by"))
	case e.item.Status == queue.Accepted:
		e.say("never indexed, and ACCEPTED all the same%s, as a push of NOT_MODIFIED makes it", e.citeLast("since"))
	default:
		e.sayWaiting()
	}
}

// sayWaiting explains an item with work that no worker has finished.
func (e *explanation) sayWaiting() {
	it := e.item
	switch {
	case it.Hold == queue.Reserved:
		e.say("polled, and no worker has answered for it%s", e.citeLast("as of"))
	case it.ProcessingError != "":
		e.say("its processing failed%s: %s", e.citeLast("as of"), text.Safe(it.ProcessingError))
	case it.Status == queue.Error:
		e.say("the connector reported a repository error for it, and it is in ERROR%s", e.citeLast("as of"))
	case e.last.op == queue.OpPush && e.last.pushType != queue.PushRequeue:
		e.say("pushed and never polled: it waits under the label %s%s", text.Brief(it.Queue), e.citeLast("since"))
	default:
		e.say("it waits for a poll under the label %s, as %s%s", text.Brief(it.Queue), it.Status, e.citeLast("since"))
	}
}

func (e *explanation) explainExtra(d Difference) {
	switch {
	case e.refused && e.refusal.op == queue.OpDelete:
		e.sayRefusal()
	case d.SimilarID != "":
		e.citeLast("")
	default:
		e.say("no delete or sweep has removed it; it has the label %s%s", text.Brief(e.item.Queue), e.citeLast("as of"))
	}
}

func (e *explanation) explainStale(d Difference) {
	const fieldsShown = 3
	for _, field := range d.Fields[:min(len(d.Fields), fieldsShown)] {
		e.say("%s", field.describe())
	}
	if more := len(d.Fields) - fieldsShown; more > 0 {
		e.say("and so on for %s", text.Count(more, "more field"))
	}
	switch {
	case e.refused && e.refusal.op != queue.OpDelete:
		e.sayRefusal()
	case e.item.Status != queue.Accepted:
		e.sayWaiting()
	case e.last.op == queue.OpIndex:
		e.say("it was indexed like this%s, and nothing was pushed since", e.citeLast("by"))
	default:
		e.say("it is ACCEPTED%s: either it was indexed wrong from the start, or it changed and no change was noticed",
			e.citeLast("as of"))
	}
}

func (e *explanation) addSimilar(source string, d Difference) {
	side := "index"
	if d.Kind == Extra {
		side = "listing"
	} else if similar, err := e.view.Item(source, d.SimilarID); err == nil {
		e.cite("", similar.LastCall())
	}
	e.say("the %s has %s, whose id differs only by %s", side, briefID(d.SimilarID), describeSlips(d.ID, d.SimilarID))
}

func briefID(id string) string { return text.Brief(cloudsearch.DisplayID(id)) }

type loggedChange struct {
	op       queue.Op
	pushType queue.PushType
	id       string // of a delete or an index
	label    string // of a sweep
}

type loggedRefusal struct {
	seq     uint64
	op      queue.Op
	message string
}

func (c *Causes) note(e queue.Entry) {
	call := &e.Call
	if e.Refusal == nil {
		c.changes[e.Seq] = loggedChange{op: call.Op, pushType: call.Type, id: call.ID, label: call.Label()}
	}
	if call.Op != queue.OpPush && call.Op != queue.OpIndex && call.Op != queue.OpDelete {
		return
	}
	key := queue.ItemKey{Source: call.Source, ID: cloudsearch.DisplayID(call.ID)}
	earlier, refusedBefore := c.refusals[key]
	switch {
	case e.Refusal == nil && (call.Op == earlier.op || call.Op != queue.OpPush):
		delete(c.refusals, key)
	case e.Refusal == nil:
	case !refusedBefore || call.Op != queue.OpPush || earlier.op == queue.OpPush:
		c.refusals[key] = loggedRefusal{seq: e.Seq, op: call.Op, message: strings.TrimSuffix(e.Refusal.Message, ".")}
	}
}

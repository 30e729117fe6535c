package doctor

import "github.com/indexq/indexq/engine/queue"

// passes divides the calls of a data source into stretches, in each of which most items are listed once. To list an
// item is to push or index it of the connector's own accord, and not in answer to a poll or to its own push.
//
// Nothing in the calls says where a traversal begins, and retries, threads and changes in between rule out ending a
// stretch at the first repeat. So an item that is listed again is counted towards the next stretch, which begins
// once it holds most items. A feed of changes gets there too in the end; see isPass for the difference.
type passes struct {
	Stretch uint32 // the number of the current one
	Next    nextStretch
	// SweptSince says that a sweep has come since the current stretch began.
	SweptSince bool

	Count  int // of the stretches that were passes
	InARow int
	// LatestPass is the number of the latest stretch that was a pass, and LatestRun that of the latest to end
	// passesInARun of them in a row.
	LatestPass, LatestRun uint32

	Marks column[passMark]
}

// passesInARun is how many passes must leave an item out before that means anything.
const passesInARun = 3

// nextStretch counts the listings that go beyond the current stretch.
type nextStretch struct {
	Items int
	// Changed and Unchanged count those of Items whose call shows which they are.
	Changed, Unchanged int
	// OutOfTurn counts the listings of items that it holds already, and of those that the last two stretches left out.
	OutOfTurn int
	// Added counts the items that were created since it began, and so cannot be listed again in it.
	Added int
}

// isPass tells a traversal from a feed of changes. A traversal lists unchanged items too. If it sends all as changed,
// it still lists each once in every turn, whereas a feed repeats some and leaves out others.
func (n nextStretch) isPass() bool {
	const fewestToTellByTurns = 4
	return 2*n.Unchanged >= n.Items || 10*n.OutOfTurn <= n.Items && (n.Changed == 0 || n.Items >= fewestToTellByTurns)
}

// passMark holds the number of the latest stretch that had an item, above some flags.
type passMark uint32

const (
	markPresent passMark = 1 << iota
	markIndexed
	markPushed // the latest listing was a push, and no index call has followed
	markFlags  = iota
)

func (m passMark) stretch() uint32 { return uint32(m >> markFlags) }

func (m passMark) inStretch(stretch uint32) passMark {
	return passMark(stretch<<markFlags) | m&(1<<markFlags-1)
}

// track follows whether an item exists and is indexed. It returns how the number of items has changed.
func (p *passes) track(c *call, item *queue.Item) (added int) {
	if c.Call.Op == queue.OpPoll || c.item == noItem {
		return 0
	}
	mark := p.Marks.get(c.item)
	wasPresent := mark&markPresent != 0
	if !item.Exists() {
		if !wasPresent {
			return 0
		}
		if mark.stretch() > p.Stretch {
			p.Next.Items--
		}
		p.Marks.set(c.item, 0)
		return -1
	}
	if !wasPresent {
		added = 1
		mark = markPresent.inStretch(max(p.Stretch, 1) - 1) // so that its first listing is no repeat
		if c.Call.Op == queue.OpImport {
			mark = mark.inStretch(p.Stretch)
		}
	}
	mark &^= markIndexed
	if item.Version != "" {
		mark |= markIndexed
	}
	p.Marks.set(c.item, mark)
	return added
}

// wrote takes note of a push or an index call, and reports whether it lists the item.
func (p *passes) wrote(c *call, change *queue.Change) (listing bool) {
	if c.answerDropped() || c.item == noItem {
		return false // the retry will count
	}
	mark := p.Marks.get(c.item)
	reserved := change.Before.Hold == queue.Reserved
	if c.Call.Op == queue.OpIndex {
		listing = !reserved && mark&markPushed == 0
		mark &^= markPushed
	} else if !reserved || !c.handsBack() && !c.accepts() {
		listing = true
		mark |= markPushed
	}
	switch {
	case mark.stretch() < p.Stretch:
		if listing && p.Next.Items > 0 {
			p.Next.addLatecomer(change, p.Stretch-mark.stretch())
		}
		mark = mark.inStretch(p.Stretch)
	case !listing:
	case mark.stretch() == p.Stretch:
		mark = mark.inStretch(p.Stretch + 1)
		p.Next.add(c, change)
	default:
		p.Next.OutOfTurn++
	}
	p.Marks.set(c.item, mark)
	if change.After.Container != "" {
		p.keepContainer(c.source.knownNumber(change.After.Container))
	}
	return listing
}

// keepContainer counts a container as part of any stretch that has its contents.
func (p *passes) keepContainer(container itemNumber) {
	if mark := p.Marks.get(container); mark&markPresent != 0 && mark.stretch() < p.Stretch {
		p.Marks.set(container, mark.inStretch(p.Stretch))
	}
}

func (n *nextStretch) add(c *call, change *queue.Change) {
	n.Items++
	before, after := &change.Before, &change.After
	switch {
	case !before.Exists():
	case c.Rules.Has(queue.P2 | queue.P7):
		n.Unchanged++
	case c.Rules.Has(queue.P3|queue.P6) || before.Digest != after.Digest || before.Hashes != after.Hashes:
		n.Changed++
	case c.Call.Op == queue.OpIndex && (after.Digest.Document != 0 || after.Hashes != queue.Hashes{}):
		n.Unchanged++
	}
}

// addLatecomer counts an item that joins the current stretch when the next has begun. It was some stretches behind.
func (n *nextStretch) addLatecomer(change *queue.Change, behind uint32) {
	if !change.Before.Exists() {
		n.Added++
	} else if behind > 1 {
		n.OutOfTurn++
	}
}

// advance begins the next stretch, if that holds most of the items by now.
// Up to a third of the items may be too new to count.
func (p *passes) advance(items int) {
	if 2*p.Next.Items <= items-min(p.Next.Added, items/3) {
		return
	}
	p.Stretch++
	if p.Next.isPass() {
		p.Count++
		p.InARow++
		p.LatestPass = p.Stretch
	} else {
		p.InARow = 0
	}
	if p.InARow >= passesInARun {
		p.LatestRun = p.Stretch
	}
	p.Next, p.SweptSince = nextStretch{}, false
}

// underWay estimates the stretch that a call belongs to, which may be the next one before that has officially begun.
func (p *passes) underWay(items int) uint32 {
	if p.SweptSince || 10*p.Next.Items > items {
		return p.Stretch + 1
	}
	return p.Stretch
}

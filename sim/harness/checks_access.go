package harness

import (
	"fmt"
	"slices"
	"strings"

	"github.com/indexq/indexq/engine/cloudsearch"
	"github.com/indexq/indexq/engine/queue"
	"github.com/indexq/indexq/engine/text"
	"github.com/indexq/indexq/sim/diff"
	"github.com/indexq/indexq/sim/repo"
)

// checkPrivacy asks that a mode which lets nobody new read a file gives nobody access to its items, and that whoever
// loses access to one of them loses it to all. That holds for any mapping from modes to readers. The index equals the
// reference by now, so it compares two references.
func checkPrivacy(t *trace) *Failure {
	run := t.last()
	now := t.truths[run.round]
	if run.round == 0 || now.files == nil || run.fault != nil || len(run.differences) > 0 {
		return nil
	}
	for _, c := range now.files.changes {
		if c.Action != repo.Chmod || c.Document.Mode&^c.modeBefore&readBits != 0 {
			continue
		}
		if f := t.judgeMode(c, t.truths[run.round-1].reference, now); f != nil {
			return f
		}
	}
	return nil
}

const readBits = 0o444

func (t *trace) judgeMode(c appliedChange, earlier index, now *truth) *Failure {
	leak := func(key queue.ItemKey, readers []string, consequence string) *Failure {
		f := &Failure{Check: Leak, Access: []AccessChange{{t.displayID(key.ID), readers, nil}}}
		f.addItem(t, key, now.reference[key])
		f.Message = fmt.Sprintf("The mode of %s went from %o to %o, which lets nobody new read it, and yet %s.",
			c.ID, c.modeBefore, c.Document.Mode, consequence)
		return f
	}
	var shutOut []string
	var unchanged []queue.ItemKey // of the items with its text
	for _, key := range sortedKeys(now.reference) {
		item := now.reference[key]
		if earlier[key] == nil || !slices.Contains(now.files.filesOf(item), c.Document.Number) {
			continue
		}
		before, after := earlier[key].Fields[diff.ReadersField], item.Fields[diff.ReadersField]
		if gained := newReaders(before, after, (c.modeBefore^c.Document.Mode)&readBits == 0); len(gained) > 0 {
			return leak(key, gained, diff.DescribeAccess(gained, nil))
		}
		_, lost := diff.AccessChange(before, after)
		shutOut = append(shutOut, lost...)
		if before == after && slices.ContainsFunc(item.words, repo.Word.InText) {
			unchanged = append(unchanged, key)
		}
	}
	for _, key := range unchanged {
		for reader := range strings.SplitSeq(now.reference[key].Fields[diff.ReadersField], "\n") {
			if slices.Contains(shutOut, reader) {
				return leak(key, []string{reader}, fmt.Sprintf("%s, who lost access to it, can still read its text in %s",
					text.Brief(reader), text.Brief(t.displayID(key.ID))))
			}
		}
	}
	return nil
}

// newReaders returns who has surely gained access. Where a file has become less readable, one who takes the place of
// a group may have been a member of it.
func newReaders(before, after string, equallyReadable bool) []string {
	gained, lost := diff.AccessChange(before, after)
	lostGroup := slices.ContainsFunc(lost, func(reader string) bool {
		return strings.HasPrefix(reader, cloudsearch.GroupPrefix) || cloudsearch.IsExternalGroup(reader)
	})
	if lostGroup && !equallyReadable && after != diff.Everyone {
		return nil
	}
	return gained
}

// Package explain says in plain sentences what a call did, and why. All that it
// returns is safe to print.
package explain

import (
	"cmp"
	"fmt"

	"github.com/indexq/indexq/engine/queue"
	"github.com/indexq/indexq/engine/text"
)

// Call says what a call changed, and why.
func Call(e queue.Entry) string {
	c := e.Call
	if e.Refusal != nil {
		return fmt.Sprintf("Refused with %s: %s.", e.Refusal.Code, refusalReason(e))
	}
	switch c.Op {
	case queue.OpPush:
		return push(e)
	case queue.OpPoll:
		return poll(e)
	case queue.OpIndex:
		return index(e)
	case queue.OpFail:
		return Change(e.Changes[0]) + ": processing failed after the index call. Polls return ERROR items first."
	case queue.OpGet:
		return fmt.Sprintf("%s is %s under %s.", ID(c.ID), e.Found.Status, text.Brief(e.Found.Queue))
	case queue.OpDelete:
		return deletion(e)
	case queue.OpSweep:
		return sweep(e)
	case queue.OpUnreserve, queue.OpExpire:
		return release(e)
	case queue.OpAdvance:
		return fmt.Sprintf("The clock moved on by %s.", text.Duration(c.Duration)) +
			when(e.Count > 0, " %s ran out, so what was reserved can be polled again.", text.Count(e.Count, "reservation"))
	case queue.OpImport:
		return fmt.Sprintf("Imported %s.", text.Count(e.Count, "item"))
	case queue.OpReset:
		return fmt.Sprintf("Removed %s, and all checkpoints, schemas, groups, identities and versions of deleted ids.",
			text.Count(e.Count, "item"))
	case queue.OpRevert:
		return fmt.Sprintf("Undid %s, with %s to items.", text.Count(len(c.Targets), "call"), text.Count(e.Count, "change"))
	}
	return cmp.Or(setting(e), "The request was answered, and changed no item.")
}

// setting describes a call that stores a value which belongs to no item. It is "" for any other.
func setting(e queue.Entry) string {
	c := e.Call
	value := cmp.Or(when(c.Payload == "", "empty"), text.Brief(c.Payload))
	switch c.Op {
	case queue.OpSet:
		return fmt.Sprintf("%s is now %s. Deadlines that are already set do not change.",
			c.Setting, text.Duration(c.Duration))
	case queue.OpCheckpoint:
		return fmt.Sprintf("The checkpoint %s is now %s.", text.Brief(c.ID), value)
	case queue.OpTraversal:
		return fmt.Sprintf("The traversal's saved value %s is now %s.", text.Brief(c.ID), value)
	case queue.OpMember:
		return fmt.Sprintf("%s is %sa member of %s.", text.Word(c.Payload), when(c.Remove, "not "), text.Word(c.ID))
	case queue.OpIdentity:
		return identity(e)
	case queue.OpSchema:
		return schema(e)
	case queue.OpStrict:
		if c.Payload == "" {
			return "strict is now off: structured data that does not fit the schema is accepted, and gets a finding."
		}
		return "strict is now on: structured data that does not fit the schema is refused."
	}
	return ""
}

// Change names an item, and says how its label and status changed.
func Change(c queue.Change) string { return ID(c.After.ID) + " " + transition(c) }

func transition(c queue.Change) string {
	before, after := c.Before, c.After
	if !after.Exists() {
		return "is removed from " + text.Brief(before.Queue)
	}
	if !before.Exists() {
		return fmt.Sprintf("is created as %s under %s", after.Status, text.Brief(after.Queue))
	}
	status := fmt.Sprintf("goes %s → %s", before.Status, after.Status)
	if before.Status == after.Status {
		status = "stays " + after.Status.String()
	}
	relabelled := before.Queue != after.Queue
	return status + when(relabelled, " and moves %s → %s", text.Brief(before.Queue), text.Brief(after.Queue))
}

func poll(e queue.Entry) string {
	label := text.Brief(e.Call.Label())
	if e.Count == 0 {
		withStatus := when(e.Call.Statuses != 0, " with the status %s", e.Call.Statuses)
		return fmt.Sprintf("Nothing returned: the label %s has no item%s that is ready to be polled.", label, withStatus)
	}
	return fmt.Sprintf("Returned %s from %s, by status and then by age: %s. What a poll returns is reserved for %s.",
		text.Count(e.Count, "item"), label, changedIDs(e), text.Duration(e.Settings[queue.SettingReservation]))
}

func index(e queue.Entry) string {
	before, after := e.Changes[0].Before, e.Changes[0].After
	wasReserved := before.HoldAt(e.At) == queue.Reserved
	sentence := fmt.Sprintf("%s: version %s is indexed%s.",
		Change(e.Changes[0]), text.Brief(after.Version), when(wasReserved, ", which ends the reservation"))
	lost := nonEmpty(
		when(before.Payload != "" && after.Payload == "", "payload"),
		when(before.Hashes.Content != "" && after.Hashes.Content == "", "hash"),
		when(before.Container != "" && after.Container == "", "container"),
	)
	return sentence + when(len(lost) > 0, " Index replaces the whole item, so it lost its %s.", joinWithAnd(lost)) +
		documentNote(e) + defaultLabelNote(e) + waitNote(e) +
		when(e.Rules.Has(queue.I4), " Its container %s did not exist, and is now a NEW_ITEM under default.",
			ID(after.Container))
}

func deletion(e queue.Entry) string {
	contents := when(e.Count > 1, " and the %s in it", text.Count(e.Count-1, "item"))
	return fmt.Sprintf("Deleted %s%s. For %s, indexing this id again needs a version above %s.",
		ID(e.Call.ID), contents, text.Duration(e.Settings[queue.SettingRetention]), text.Brief(e.Call.Version)) +
		hiddenNote(e.Hidden, "hides")
}

func sweep(e queue.Entry) string {
	label := text.Brief(e.Call.Label())
	if e.Count == 0 {
		return fmt.Sprintf("Nothing has the label %s, so the sweep removed nothing.", label)
	}
	contents := when(e.Rules.Has(queue.D5), ", and what those items contain under any label")
	return fmt.Sprintf("Removed %s (%s): a sweep removes every item with the label %s%s.",
		text.Count(e.Count, "item"), changedIDs(e), label, contents) + hiddenNote(e.Hidden, "hides")
}

func release(e queue.Entry) string {
	if e.Count == 0 {
		return "There was no reservation to end."
	}
	return fmt.Sprintf("Ended %s (%s). A released item keeps its status and place in line, and can be polled again.",
		text.Count(e.Count, "reservation"), changedIDs(e))
}

func push(e queue.Entry) string {
	change := e.Changes[0]
	return Change(change) + ": " + pushReason(e) + "." + waitNote(e) + defaultLabelNote(e) +
		when(e.Rules.Has(queue.P13), " It is still reserved.") +
		when(e.Rules.Has(queue.D3), " The id was deleted earlier, so indexing it needs a version above %s.",
			text.Brief(change.After.Retained))
}

func pushReason(e queue.Entry) string {
	switch rules := e.Rules; {
	case rules.Has(queue.P1):
		hasType := e.Call.Type != queue.PushUnspecified
		return "the queue did not know this id" + when(hasType, ", and a new id is a NEW_ITEM whatever the type")
	case rules.Has(queue.P2):
		return "the pushed hash equals the indexed one"
	case rules.Has(queue.P3):
		return hashMismatch(e.Call.Hashes, e.Changes[0].Before.Hashes)
	case rules.Has(queue.P4):
		return "it has not been indexed yet, so there is no hash to compare with"
	case rules.Has(queue.P6):
		return "the push says that it has changed"
	case rules.Has(queue.P7):
		return "the push says that the index is up to date"
	case rules.Has(queue.P8):
		return "the connector could not read it"
	case rules.Has(queue.P9):
		return "it is released, and goes to the back of the line"
	}
	return "the push had neither type nor hash"
}

func hashMismatch(pushed, stored queue.Hashes) string {
	for _, hash := range []struct{ pushed, stored string }{
		{pushed.Content, stored.Content},
		{pushed.Metadata, stored.Metadata},
		{pushed.Data, stored.Data},
	} {
		if hash.pushed != "" && hash.stored != "" && hash.pushed != hash.stored {
			return fmt.Sprintf("hash %s differs from the indexed %s", shortHash(hash.pushed), shortHash(hash.stored))
		}
	}
	return "no index call has stored a hash to compare with"
}

func shortHash(hash string) string {
	if runes := []rune(hash); len(runes) > 12 {
		hash = string(runes[:8]) + "…"
	}
	return text.Word(hash)
}

// waitNote mentions the wait that a push or an index call has started, if any.
func waitNote(e queue.Entry) string {
	it := e.Changes[0].After
	left := text.Rough(it.Until.Sub(e.At))
	if e.Rules.Has(queue.P8) && it.Hold == queue.Backoff {
		return fmt.Sprintf(" After %s in a row it waits %s.", text.Count(it.Failures, "error"), left)
	}
	return when(e.Rules.Has(queue.L7), " Polls skip it for %s, because of the setting accepted-hold.", left)
}

// defaultLabelNote mentions that a push or an index call has moved an item by naming no label.
func defaultLabelNote(e queue.Entry) string {
	before := e.Changes[0].Before
	moved := e.Call.Queue == "" && before.Exists() && before.Queue != queue.DefaultQueue
	return when(moved, " A call that names no label moves the item to default.")
}

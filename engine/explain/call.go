// Package explain says in plain sentences what a call did, and why. All that it
// returns is safe to print.
package explain

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/indexq/indexq/engine"
	"github.com/indexq/indexq/engine/text"
)

// Call says what a call changed, and why.
func Call(e engine.Entry) string {
	c, label := e.Call, text.Brief(e.Call.Label())
	if e.Refusal != nil {
		return fmt.Sprintf("Refused with %s: %s.", e.Refusal.Code, reasonOf(e.Refusal))
	}
	switch c.Op {
	case engine.OpPush:
		return push(e)
	case engine.OpPoll:
		return poll(e)
	case engine.OpIndex:
		return index(e)
	case engine.OpFail:
		return Change(e.Changes[0]) + ": processing failed after the index call, so it is served again first."
	case engine.OpGet:
		return fmt.Sprintf("%s is %s under %s.", text.Brief(c.ID), e.Found.Status, text.Brief(e.Found.Queue))
	case engine.OpDelete:
		return fmt.Sprintf("Deleted %s%s. Its id retains version %s for %s.", text.Brief(c.ID),
			when(e.Count > 1, " and the %s in it", text.Count(e.Count-1, "item")), text.Brief(c.Version), text.Duration(e.Settings[engine.SettingRetention]))
	case engine.OpSweep:
		if e.Count == 0 {
			return fmt.Sprintf("Nothing has the label %s, so the sweep removed nothing.", label)
		}
		return fmt.Sprintf("Removed %s (%s): all that had the label %s%s.", text.Count(e.Count, "item"), changed(e), label,
			when(e.Rules.Has(engine.D5), ", and all that those contained under any label"))
	case engine.OpUnreserve, engine.OpExpire:
		if e.Count == 0 {
			return "There was no reservation to end."
		}
		return fmt.Sprintf("Ended %s (%s). What was reserved keeps its status and place in line, and can be polled again.", text.Count(e.Count, "reservation"), changed(e))
	case engine.OpAdvance:
		return fmt.Sprintf("The clock moved on by %s.%s", text.Duration(c.Duration),
			when(e.Count > 0, " %s ran out, so what was reserved can be polled again.", text.Count(e.Count, "reservation")))
	case engine.OpSet:
		return fmt.Sprintf("%s is now %s, for deadlines set from here on.", c.Setting, text.Duration(c.Duration))
	case engine.OpCheckpoint:
		return fmt.Sprintf("The checkpoint %s is now %s.", text.Brief(c.ID), cmp.Or(when(c.Payload == "", "empty"), text.Brief(c.Payload)))
	case engine.OpImport:
		return fmt.Sprintf("Imported %s.", text.Count(e.Count, "item"))
	case engine.OpReset:
		return fmt.Sprintf("Removed %s, with every retained version and checkpoint.", text.Count(e.Count, "item"))
	case engine.OpRevert:
		return fmt.Sprintf("Took back %s, restoring %s.", text.Count(len(c.Targets), "call"), text.Count(e.Count, "change"))
	}
	return "Answered; no item changed."
}

func reasonOf(r *engine.Refusal) string { return text.Safe(strings.TrimSuffix(r.Message, ".")) }

func when(condition bool, format string, args ...any) string {
	if !condition {
		return ""
	}
	return fmt.Sprintf(format, args...)
}

func changed(e engine.Entry) string {
	var ids []string
	for _, c := range e.Changes[:min(len(e.Changes), 3)] {
		ids = append(ids, c.After.ID)
	}
	return text.List(ids, e.Count)
}

// Change names an item with how its label and status moved.
func Change(c engine.Change) string {
	before, after, id := c.Before, c.After, text.Brief(c.After.ID)
	switch {
	case !after.Exists():
		return fmt.Sprintf("%s left %s", id, text.Brief(before.Queue))
	case !before.Exists():
		return fmt.Sprintf("%s is created as %s under %s", id, after.Status, text.Brief(after.Queue))
	}
	status := cmp.Or(when(before.Status == after.Status, "stays %s", after.Status), fmt.Sprintf("goes %s → %s", before.Status, after.Status))
	return id + " " + status + when(before.Queue != after.Queue, " and moves %s → %s", text.Brief(before.Queue), text.Brief(after.Queue))
}

func push(e engine.Entry) string {
	change, rules := e.Changes[0], e.Rules
	before, after := change.Before, change.After
	var reason string
	switch {
	case rules.Has(engine.P1):
		reason = "the queue did not know this id" + when(e.Call.Type != engine.PushUnspecified, ", and then the type does not count")
	case rules.Has(engine.P2):
		reason = "the pushed hash equals the indexed one"
	case rules.Has(engine.P3):
		reason = mismatch(e.Call.Hashes, before.Hashes)
	case rules.Has(engine.P4):
		reason = "a hash cannot modify what was never indexed"
	case rules.Has(engine.P5):
		reason = "the push had neither type nor hash"
	case rules.Has(engine.P6):
		reason = "the push says that it has changed"
	case rules.Has(engine.P7):
		reason = "the push says that the index is up to date"
	case rules.Has(engine.P8):
		reason = "the connector could not read it"
	case rules.Has(engine.P9):
		reason = "it is released to the back of its line"
	}
	return Change(change) + ": " + reason + "." + waits(e, after) + defaulted(e) +
		when(rules.Has(engine.P13), " It is still reserved.") +
		when(rules.Has(engine.D3), " Version %s is retained from its deletion.", text.Brief(after.Retained))
}

func mismatch(pushed, stored engine.Hashes) string {
	for _, pair := range [][2]string{{pushed.Content, stored.Content}, {pushed.Metadata, stored.Metadata}, {pushed.Data, stored.Data}} {
		if pair[0] != "" && pair[1] != "" && pair[0] != pair[1] {
			return fmt.Sprintf("hash %s differs from the indexed %s", shortHash(pair[0]), shortHash(pair[1]))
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

func waits(e engine.Entry, it engine.Item) string {
	left := text.Rough(it.Until.Sub(e.At))
	return when(e.Rules.Has(engine.P8) && it.Hold == engine.Backoff, " After %s in a row it waits %s.", text.Count(it.Failures, "error"), left) +
		when(e.Rules.Has(engine.L7), " It is held back for %s.", left)
}

func defaulted(e engine.Entry) string {
	before := e.Changes[0].Before
	return when(e.Call.Queue == "" && before.Exists() && before.Queue != engine.DefaultQueue, " A call that names no queue means default.")
}

func poll(e engine.Entry) string {
	label := text.Brief(e.Call.Label())
	if e.Count == 0 {
		return fmt.Sprintf("Nothing returned: %s has no item%s that is neither reserved nor waiting.", label,
			when(e.Call.Statuses != 0, " in %s", e.Call.Statuses))
	}
	return fmt.Sprintf("Returned %s from %s, by status and then by age: %s. Other polls skip what is reserved, for %s.", text.Count(e.Count, "item"),
		label, changed(e), text.Duration(e.Settings[engine.SettingReservation]))
}

func index(e engine.Entry) string {
	before, after := e.Changes[0].Before, e.Changes[0].After
	var lost []string
	for _, field := range [][3]string{{"payload", before.Payload, after.Payload}, {"hash", before.Hashes.Content, after.Hashes.Content},
		{"container", before.Container, after.Container}} {
		if field[1] != "" && field[2] == "" {
			lost = append(lost, field[0])
		}
	}
	return fmt.Sprintf("%s: version %s is indexed%s.", Change(e.Changes[0]), text.Brief(after.Version),
		when(before.HoldAt(e.At) == engine.Reserved, ", which ends the reservation")) +
		when(len(lost) > 0, " Index replaces the whole item, so it lost its %s.", strings.Join(lost, " and ")) +
		defaulted(e) + waits(e, after) +
		when(e.Rules.Has(engine.I4), " Its container %s did not exist, and is now a NEW_ITEM under default.", text.Brief(after.Container))
}

// Evidence lists rules by how sure we are of them, as in "P3, P10 documented · P14 assumed".
func Evidence(rules engine.Rules) string {
	var kinds []string
	ids := map[string][]string{}
	for _, rule := range rules.List() {
		if ids[rule.Evidence] == nil {
			kinds = append(kinds, rule.Evidence)
		}
		ids[rule.Evidence] = append(ids[rule.Evidence], rule.ID)
	}
	for i, kind := range kinds {
		kinds[i] = strings.Join(ids[kind], ", ") + " " + kind
	}
	return strings.Join(kinds, " · ")
}

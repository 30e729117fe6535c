package queue

import "time"

// Entry is the journal's record of one call.
type Entry struct {
	Seq     uint64 // counts from 1
	At      Time
	Call    Call
	Refusal *Refusal // nil if the call succeeded
	Rules   Rules
	// DocumentRules are the rules about documents that fired, beside those of the queue.
	DocumentRules DocumentRules
	// Count is how many items the call returned, removed, released or
	// imported, or how many reservations ran out during an advance.
	Count int
	// Among is how many items the source held before a sweep.
	Among int
	// Hidden is how many items a delete or a sweep left stored but hid from everyone (rule A8).
	Hidden int

	// Changes holds all Total changes, or the last up to 1,000 of a larger
	// call; View.EachChange reads them all. The item that a push, index or
	// fail names comes first.
	Changes []Change
	Total   int
	// Found is the item as a get or a refused call met it.
	Found *Item
	// Document comes with the answer to a get, and is not journalled.
	Document []byte

	Named          []NamedChange
	Shift          time.Duration // how far the call moved the clock
	Settings       Settings      // after the call
	SettingsBefore *Settings     // if the call set any

	Stored EntryStorage
}

// EntryStorage is the store's bookkeeping of an entry. That of the newest entry is the store's saved state.
type EntryStorage struct {
	Skew                   time.Duration // how far the clock runs ahead of the wall
	Counter                uint64        // the highest place, chain or document number so far
	LastReset, ResetBefore uint64        // the newest reset after the call, and before it
	LastRevert             uint64
	Offset                 uint64 // journal bytes ever written before this record, with the call's parts
	Parts                  uint64 // how many records hold the changes before those in Entry.Changes
}

// Change is one item before and after a call.
type Change struct{ Before, After Item }

// Ref points into the journal. Each state of an item holds the Ref of the
// record that made it, so its history is a linked list that needs no index.
type Ref struct{ Seq, Part uint64 }

// Changed reports whether there is anything to take back.
func (e Entry) Changed() bool {
	return e.Total > 0 || len(e.Named) > 0 || e.Shift != 0 || e.SettingsBefore != nil
}

// Items returns what a push, index, fail or get left or found, or a poll returned.
func (e Entry) Items() []Item {
	if e.Refusal != nil {
		return nil
	}
	switch e.Call.Op {
	case OpGet:
		return []Item{*e.Found}
	case OpPush, OpIndex, OpFail:
		return []Item{e.Changes[0].After}
	case OpPoll:
		items := make([]Item, len(e.Changes))
		for i, change := range e.Changes {
			items[i] = change.After
		}
		return items
	}
	return nil
}

// RuleList returns the queue rules and then the document rules that fired in a call.
func (e Entry) RuleList() []Rule { return append(e.Rules.List(), e.DocumentRules.List()...) }

// RuleIDs returns the ids of RuleList, and never nil.
func (e Entry) RuleIDs() []string { return ruleIDs(e.RuleList()) }

package engine

// Rules is a set of rules. The bits are stored: add only at the end.
type Rules uint64

// The rules, by the ids that users see.
const (
	P1 Rules = 1 << iota
	P2
	P3
	P4
	P5
	P6
	P7
	P8
	P9
	P10
	P11
	P12
	P13
	P14
	L1
	L2
	L3
	L4
	L5
	L6
	L7
	I1
	I2
	I3
	I4
	I5
	D1
	D2
	D3
	D4
	D5
	// AllRules holds every rule.
	AllRules = D5<<1 - 1
)

// Rule is one line of the rule book.
type Rule struct {
	ID string
	// Evidence says how sure we are that Google's service does the same.
	Evidence string
	Text     string
}

// Has reports whether the set holds any of other.
func (r Rules) Has(other Rules) bool { return r&other != 0 }

// List returns the rules of the set in the book's order.
func (r Rules) List() []Rule { return rulesIn(rulebook[:], uint64(r)) }

// IDs returns the ids of the rules of the set, and never nil.
func (r Rules) IDs() []string { return ruleIDs(r.List()) }

// RuleList returns the queue rules and then the document rules that fired in a call.
func (e Entry) RuleList() []Rule { return append(e.Rules.List(), e.DocumentRules.List()...) }

// RuleIDs returns the ids of RuleList, and never nil.
func (e Entry) RuleIDs() []string { return ruleIDs(e.RuleList()) }

func rulesIn(book []Rule, set uint64) (list []Rule) {
	for i, rule := range book {
		if set&(1<<i) != 0 {
			list = append(list, rule)
		}
	}
	return list
}

func ruleIDs(list []Rule) []string {
	ids := []string{}
	for _, rule := range list {
		ids = append(ids, rule.ID)
	}
	return ids
}

var rulebook = [...]Rule{
	{
		ID:       "P1",
		Evidence: "documented",
		Text: "Pushing an id that holds no item creates a NEW_ITEM at the back of the line, with any type. A " +
			"repository error is still recorded and starts a backoff.",
	},
	{
		ID:       "P2",
		Evidence: "documented for ACCEPTED, else observed",
		Text:     "If every pushed hash matches what the last index call stored, the status is left alone.",
	},
	{
		ID:       "P3",
		Evidence: "documented; observed",
		Text: "If a pushed hash differs from the stored one, or none is stored, the item turns MODIFIED. Push only " +
			"compares hashes; index stores them.",
	},
	{
		ID:       "P4",
		Evidence: "assumed",
		Text:     "Hashes never turn a NEW_ITEM into MODIFIED.",
	},
	{
		ID:       "P5",
		Evidence: "documented",
		Text:     "A push with no type (or UNSPECIFIED) and no hash leaves the status alone.",
	},
	{
		ID:       "P6",
		Evidence: "documented",
		Text:     "The type MODIFIED makes the item MODIFIED.",
	},
	{
		ID:       "P7",
		Evidence: "documented; the clearing assumed",
		Text: "The type NOT_MODIFIED makes the item ACCEPTED, releases it, sends it to the back, ends its wait and " +
			"clears its errors. L7 follows.",
	},
	{
		ID:       "P8",
		Evidence: "documented; the figures assumed",
		Text: "The type REPOSITORY_ERROR makes the item ERROR, releases it and sends it to the back. The last 10 " +
			"errors are kept. It waits `backoff`, doubled for each further error since the last P7 or I1, up to " +
			"`backoff-max`.",
	},
	{
		ID:       "P9",
		Evidence: "documented; the refusal assumed",
		Text: "The type REQUEUE releases the item and sends it to the back with the same status. An item that is not " +
			"reserved refuses it with FAILED_PRECONDITION.",
	},
	{
		ID:       "P10",
		Evidence: "documented",
		Text:     "Each push relabels the item. A push that names no queue moves it to `default`.",
	},
	{
		ID:       "P11",
		Evidence: "documented",
		Text: "A push may not carry both a type and a hash, nor error details without the type REPOSITORY_ERROR: " +
			"INVALID_ARGUMENT.",
	},
	{
		ID:       "P12",
		Evidence: "assumed",
		Text:     "A pushed payload overwrites the old one. A push that has none leaves the old one in place.",
	},
	{
		ID:       "P13",
		Evidence: "documented",
		Text:     "A reservation outlasts every push except those of P7, P8 and P9.",
	},
	{
		ID:       "P14",
		Evidence: "assumed",
		Text: "When P3 or P6 changes the status, the item goes to the back and stops waiting. Apart from P7, P8 and " +
			"P9, a push that keeps the status keeps place and wait too, whatever the label.",
	},
	{
		ID:       "L1",
		Evidence: "documented",
		Text: "A poll serves one label (`default` if it names none), skips reserved and waiting items, and orders the " +
			"rest by status (ERROR, MODIFIED, NEW_ITEM, ACCEPTED), then by place.",
	},
	{
		ID:       "L2",
		Evidence: "documented; the edges assumed",
		Text: "A poll returns up to `limit` items: 20 if that is missing or 0, and never more than 100. A negative " +
			"limit is INVALID_ARGUMENT.",
	},
	{
		ID:       "L3",
		Evidence: "documented",
		Text: "A poll that lists statuses gets only those, still in the order of L1. An empty list, or one with " +
			"CODE_UNSPECIFIED, means all.",
	},
	{
		ID:       "L4",
		Evidence: "documented",
		Text:     "A poll reserves what it returns for the time `reservation`, so no other poll gets it meanwhile.",
	},
	{
		ID:       "L5",
		Evidence: "documented; the place assumed",
		Text:     "When a reservation ends unanswered, the item has the status and the place that it had before.",
	},
	{
		ID:       "L6",
		Evidence: "documented",
		Text:     "Unreserve ends all reservations of one label in the manner of L5. It does not end waits.",
	},
	{
		ID:       "L7",
		Evidence: "sources disagree",
		Text: "After I1 or P7 the item waits for `accepted-hold`. That is 0 unless set, since Google's guide and " +
			"reference mention no such wait; its graph traversal sample speaks of up to 4 hours.",
	},
	{
		ID:       "I1",
		Evidence: "documented",
		Text: "Index creates the item if need be, makes it ACCEPTED, releases it, sends it to the back, ends its wait " +
			"and clears its errors. L7 follows.",
	},
	{
		ID:       "I2",
		Evidence: "documented; observed",
		Text: "Index overwrites the item as a whole: hashes, payload and container that it omits are gone, and an " +
			"omitted label becomes `default`.",
	},
	{
		ID:       "I3",
		Evidence: "documented; the code assumed",
		Text: "Index needs a version above the id's current and retained ones, compared byte by byte (`10` is lower " +
			"than `9`). Otherwise it is FAILED_PRECONDITION, and label and reservation stay.",
	},
	{
		ID:       "I4",
		Evidence: "observed; label and refusal assumed",
		Text: "A container that does not exist yet is created as an empty NEW_ITEM at the back of `default`. An item " +
			"that names itself is INVALID_ARGUMENT.",
	},
	{
		ID:       "I5",
		Evidence: "documented; the details assumed",
		Text: "If processing fails after the index call, the item turns ERROR with a processing error, is released, " +
			"goes to the back and stops waiting. An unknown id is NOT_FOUND.",
	},
	{
		ID:       "D1",
		Evidence: "observed",
		Text:     "Delete removes an item even while it is reserved. An unknown id is NOT_FOUND.",
	},
	{
		ID:       "D2",
		Evidence: "sources disagree",
		Text: "Delete needs a version, and one below the id's current or retained version is FAILED_PRECONDITION. An " +
			"equal one passes: Google's reference forbids it, but its guide to manual deletes and its clean-up code " +
			"rely on it.",
	},
	{
		ID:       "D3",
		Evidence: "documented; for D4 and D5 assumed",
		Text: "For the time `retention` (Google: 7 to 10 days) a deleted id keeps a version: that of the delete call, " +
			"or under D4 and D5 the item's own if it had been indexed. It guards the id, also once a push brings it " +
			"back, until it runs out or an index call succeeds.",
	},
	{
		ID:       "D4",
		Evidence: "documented; the default assumed",
		Text: "A sweep (deleteQueueItems) removes everything under one label (`default` if it names none), with no " +
			"regard to status or reservation.",
	},
	{
		ID:       "D5",
		Evidence: "documented; under a sweep assumed",
		Text:     "A removed item takes along whatever names it as container, at every depth and under every label.",
	},
}

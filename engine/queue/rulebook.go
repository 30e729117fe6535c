package queue

// Rule is one line of the rule book.
type Rule struct {
	ID string
	// Evidence says how sure we are that Google's service does the same.
	Evidence string
	Text     string
}

var queueRulebook []Rule

// Rules is a set of the queue's rules.
type Rules uint64

// queueRule adds a rule to the book, and gives it the next bit.
func queueRule(id, evidence, text string) Rules {
	queueRulebook = append(queueRulebook, Rule{id, evidence, text})
	return 1 << (len(queueRulebook) - 1)
}

// Has reports whether the set holds any of other.
func (r Rules) Has(other Rules) bool { return r&other != 0 }

// List returns the rules of the set in the book's order.
func (r Rules) List() []Rule { return rulesIn(queueRulebook, uint64(r)) }

// IDs returns the ids of the rules of the set, and never nil.
func (r Rules) IDs() []string { return ruleIDs(r.List()) }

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

// The rules, by the ids that users see. Their bits are stored: add only at the end.
var (
	P1 = queueRule("P1", "documented",
		"Pushing an unknown id creates a NEW_ITEM at the back of the line, whatever the type of the push. A repository "+
			"error is still recorded, and starts a backoff.")
	P2 = queueRule("P2", "documented for ACCEPTED, else observed",
		"If every pushed hash equals the one that the last index call stored, the status does not change.")
	P3 = queueRule("P3", "documented; observed",
		"If a pushed hash differs from the stored one, or none is stored, the item becomes MODIFIED. A push only "+
			"compares hashes; an index call stores them.")
	P4 = queueRule("P4", "assumed",
		"A NEW_ITEM stays a NEW_ITEM, whatever hashes are pushed.")
	P5 = queueRule("P5", "documented",
		"A push with no type (or UNSPECIFIED) and no hash does not change the status.")
	P6 = queueRule("P6", "documented",
		"A push of the type MODIFIED makes the item MODIFIED.")
	P7 = queueRule("P7", "documented; the clearing assumed",
		"A push of the type NOT_MODIFIED makes the item ACCEPTED, ends its reservation or wait, sends it to the back "+
			"of the line and clears its errors. The item then waits for `accepted-hold` (L7).")
	P8 = queueRule("P8", "documented; the figures assumed",
		"A push of the type REPOSITORY_ERROR makes the item ERROR, ends its reservation and sends it to the back of "+
			"the line. The item then waits for `backoff`. The wait doubles with each further error, up to `backoff-max`, "+
			"until the item is accepted. The last 10 errors are kept.")
	P9 = queueRule("P9", "documented; the refusal assumed",
		"A push of the type REQUEUE ends the item's reservation and sends it to the back of the line, with the same "+
			"status. If the item is not reserved, the push is refused with FAILED_PRECONDITION.")
	P10 = queueRule("P10", "documented",
		"Every push sets the item's label. A push that names no label moves the item to `default`.")
	P11 = queueRule("P11", "documented",
		"A push is refused with INVALID_ARGUMENT if it has both a type and a hash, or has error details without the "+
			"type REPOSITORY_ERROR.")
	P12 = queueRule("P12", "assumed",
		"A pushed payload replaces the stored one. A push without a payload keeps the stored one.")
	P13 = queueRule("P13", "documented",
		"Only pushes of the types NOT_MODIFIED, REPOSITORY_ERROR and REQUEUE end a reservation.")
	P14 = queueRule("P14", "assumed",
		"When a hash or the type MODIFIED changes an item's status, the item goes to the back of the line and its wait "+
			"ends. A push that does not change the status keeps the item's place and wait, also under a new label, unless "+
			"its type is NOT_MODIFIED, REPOSITORY_ERROR or REQUEUE.")
	L1 = queueRule("L1", "documented",
		"A poll returns items of one label (`default` if it names none). It skips reserved and waiting items, and "+
			"orders the rest by status (ERROR, MODIFIED, NEW_ITEM, ACCEPTED), then by their place in line.")
	L2 = queueRule("L2", "documented; the edges assumed",
		"A poll returns up to `limit` items: 20 if the limit is missing or 0, and never more than 100. A negative "+
			"limit is refused with INVALID_ARGUMENT.")
	L3 = queueRule("L3", "documented",
		"A poll that lists statuses returns only items with those, in the usual order. An empty list, or one with "+
			"CODE_UNSPECIFIED, means all statuses.")
	L4 = queueRule("L4", "documented",
		"A poll reserves each item that it returns, for as long as the setting `reservation` says. No other poll "+
			"returns the item meanwhile.")
	L5 = queueRule("L5", "documented; the place assumed",
		"When a reservation runs out, the item keeps its status and its place in line.")
	L6 = queueRule("L6", "documented",
		"Unreserve ends the reservation of every item of one label, as if its time had run out. It does not end waits.")
	L7 = queueRule("L7", "sources disagree",
		"After an index call or a NOT_MODIFIED push, polls skip the item for as long as the setting `accepted-hold` "+
			"says. The default is 0, because Google's guide and reference mention no such wait. Its graph traversal sample "+
			"speaks of up to 4 hours.")
	I1 = queueRule("I1", "documented",
		"An index call creates the item if need be, makes it ACCEPTED, ends its reservation or wait, sends it to the "+
			"back of the line and clears its errors. The item then waits for `accepted-hold` (L7).")
	I2 = queueRule("I2", "documented; observed",
		"An index call replaces the whole item. Hashes, a payload or a container that it leaves out are cleared, and "+
			"without a label the item moves to `default`.")
	I3 = queueRule("I3", "documented; the code assumed",
		"An index call needs a version above the item's current one, and above any that a deletion left. Versions are "+
			"compared byte by byte, so `10` is lower than `9`. Otherwise the call is refused with FAILED_PRECONDITION, and "+
			"the label and the reservation do not change.")
	I4 = queueRule("I4", "observed; label and refusal assumed",
		"If an index call names a container that does not exist, that is created as an empty NEW_ITEM under `default`. "+
			"A call that names the item as its own container is refused with INVALID_ARGUMENT.")
	I5 = queueRule("I5", "documented; the details assumed",
		"If processing fails after the index call, the item becomes ERROR with a processing error. Its reservation or "+
			"wait ends, and it goes to the back of the line. For an unknown id, the command `fail` is refused with "+
			"NOT_FOUND.")
	D1 = queueRule("D1", "observed",
		"A delete removes an item, even a reserved one. For an unknown id it is refused with NOT_FOUND.")
	D2 = queueRule("D2", "the code observed; on an equal version sources disagree",
		"A delete needs a version. One below the item's current version, or below any that a deletion left, is refused "+
			"with FAILED_PRECONDITION, and over HTTP with Google's words, `Stale version number specified.` An equal one "+
			"is accepted: Google's reference forbids that, but its guide to manual deletes and its clean-up code rely on "+
			"it.")
	D3 = queueRule("D3", "documented; for D4 and D5 assumed",
		"A deleted id keeps a version for as long as the setting `retention` says (Google: 7 to 10 days). That is the "+
			"version of the delete call or, for an indexed item that went with a sweep or its container, the item's own. "+
			"The next index call needs a higher one, also if a push has created the item again.")
	D4 = queueRule("D4", "documented; the default assumed",
		"A sweep (deleteQueueItems) removes every item of one label (`default` if it names none), whatever its status, "+
			"and even if it is reserved.")
	D5 = queueRule("D5", "documented; under a sweep assumed",
		"Removing an item also removes the items that name it as their container, at any depth and under any label.")

	// AllRules holds every rule.
	AllRules = D5<<1 - 1
)

// Guess is the part of a rule on which Google's documents are silent, or disagree.
type Guess struct {
	Rule Rules // the one rule that it is part of
	// Other is the other plausible behaviour, which Moment.Reversed brings about.
	Other string
	// After holds the rules of which one must fire before the two behaviours can differ.
	After Rules
}

// Guesses lists the guesses in the queue's rules.
func Guesses() []Guess {
	return []Guess{
		{P4, "A pushed hash turns a NEW_ITEM into MODIFIED.", P4},
		{P7, "NOT_MODIFIED keeps an item's errors, so its next backoff is longer.", P7},
		{P8, "The first repository error already waits for backoff-max.", P8},
		{P9, "REQUEUE is accepted for an item that is not reserved.", P9},
		{P12, "A push without a payload clears the stored one.", P12},
		{P14, "A push that keeps the status also sends the item to the back and ends its wait.", P14},
		{L2, "A poll with a limit over 100 is refused.", L2},
		{L5, "An item whose reservation ends unanswered has lost its place in line.", L4},
		{L7, "An accepted item is held back from polls for 4 hours or, if accepted-hold is set, not at all.", I1 | P7},
		{I3, "An index call with a stale version is refused with ABORTED (409).", I3},
		{I4, "A container that does not exist is created under the label of the item that names it.", I4},
		{I5, "An item whose processing fails waits for a backoff.", I5},
		{D2, "A delete with the item's own version is refused.", D1},
		{D3, "An item that goes with a sweep or with its container retains no version.", D3},
		{D4, "A sweep that names no queue is refused.", D4},
		{D5, "A sweep leaves the items that lie in a swept container under another label.", D5},
	}
}

package engine

// Guess is the part of a rule on which Google's documents are silent, or disagree.
type Guess struct {
	Rule Rules // the one rule that it is part of
	// Other is the other plausible behaviour, which Options.Reversed brings about.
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

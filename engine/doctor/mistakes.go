package doctor

// Mistake is a kind of finding.
type Mistake uint8

// The mistakes.
const (
	MassSweep Mistake = iota + 1
	WrongSweep
	NeverSwept
	DroppedLabel
	SweptContainer
	HashChurn
	LeakedReservation
	PoisonItem
	StaleVersion
	LostUpdate
	LostPayload
	AcceptedUnindexed
	Starved
)

// Mistakes lists them all.
func Mistakes() (all []Mistake) {
	for m := MassSweep; m <= Starved; m++ {
		all = append(all, m)
	}
	return all
}

func (m Mistake) String() string { return manual[m].Name }

// Describe returns the mistake's entry in the manual.
func (m Mistake) Describe() Description { return manual[m] }

// Description is what holds for every finding of one mistake.
type Description struct {
	Name string
	// Sign is what the doctor looks for.
	Sign string
	Fix  string
	// Innocent is the harmless reading of the same calls. A mistake that has one is a warning.
	Innocent string
}

// Severity is "warning" or "error".
func (d Description) Severity() string {
	if d.Innocent != "" {
		return "warning"
	}
	return "error"
}

var manual = [...]Description{
	MassSweep: {"mass-sweep",
		"A sweep removes at least 10 items, and over 20% of the data source.",
		"Sweep only after a traversal has listed the whole repository without an error, and never after a feed of changes.",
		"the documents really were deleted in bulk"},
	WrongSweep: {"wrong-sweep",
		"A connector with two labels sweeps the one that it has just filled.",
		"Sweep the label of the traversal before, and swap the labels only after the sweep.", ""},
	NeverSwept: {"never-swept",
		"Three sweeps in a row find a label empty, while the traversals between them fill others.",
		"Sweep the label that the traversal before filled, spelt the same. Save it somewhere that outlives the process, and fill the other one next time.", ""},
	DroppedLabel: {"dropped-label",
		"A push or index that names no queue moves an item from its label to `default`.",
		"Name the queue in every push and index call, also in those that report an error.", ""},
	SweptContainer: {"swept-container",
		"A sweep takes items of another label, because their container had the swept one.",
		"Push or index containers in every traversal too, even when they have not changed.", ""},
	HashChurn: {"hash-churn",
		"Three times in a row an item is pushed with the same hash and then indexed with another, or with none.",
		"Compute the hash with one function, and send it in the same field, for push and for index.", ""},
	LeakedReservation: {"leaked-reservation",
		"A reservation runs out with no answer from its worker, or only with answers that were refused.",
		"Answer every polled item with index, delete or a push of NOT_MODIFIED, REPOSITORY_ERROR or REQUEUE, also after an exception. Call unreserve at start-up.",
		"a worker crashed, or the answer to its poll was lost"},
	PoisonItem: {"poison-item",
		"An item fails for the fifth time in a row. A repeat within the backoff counts as a retry.",
		"Treat an error that will not pass as final: delete the item, or index it without content.",
		"the repository had a long outage"},
	StaleVersion: {"stale-version",
		"An index or delete is refused for its version, and is no mere repeat of a call that succeeded.",
		"Use versions of fixed width that rise as bytes, such as zero-padded timestamps, for index and delete alike.", ""},
	LostUpdate: {"lost-update",
		"A change is pushed while the item is reserved, and the worker then accepts the item without that change.",
		"Check the document again after indexing and push it if it has changed, or do not push while workers hold items.",
		"the worker read the document after the change"},
	LostPayload: {"lost-payload",
		"An index call leaves out the item's payload, and so clears it.",
		"Copy the payload of the polled item into the index call.",
		"the payload is needed only between push and index"},
	AcceptedUnindexed: {"accepted-unindexed",
		"NOT_MODIFIED is pushed for an item that was never indexed.",
		"Index every polled item that has no version, whatever your own records say.", ""},
	Starved: {"starved",
		"Work waits for an hour under a label or status that no poll asks for, while others are polled. An old label that awaits its sweep does not count.",
		"Poll the label that you push to, and ask for ERROR, MODIFIED and NEW_ITEM.",
		"the worker for that label is not running"},
}

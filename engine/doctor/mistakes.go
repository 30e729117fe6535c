package doctor

// checks is the registry. The docs, --ignore, ignore and expect finding all follow from it.
var checks = []check{
	massSweepCheck,
	wrongSweepCheck,
	neverSweptCheck,
	droppedLabelCheck,
	sweptContainerCheck,
	hashChurnCheck,
	leakedReservationCheck,
	poisonItemCheck,
	staleVersionCheck,
	lostUpdateCheck,
	lostPayloadCheck,
	acceptedUnindexedCheck,
	starvedCheck,
	refusedWriteCheck,
	sweptAfterErrorCheck,
	flappingItemCheck,
	forgottenItemsCheck,
	unstableHashCheck,
	idCollisionCheck,
	duplicateDocumentCheck,
	emptiedContentCheck,
	endlessRequeueCheck,
	noBackoffCheck,
	unawaitedSweepCheck,
	sharedLabelCheck,
	brokenACLChainCheck,
	aclCycleCheck,
	noReadersCheck,
	missingContainerCheck,
	schemaMismatchCheck,
}

// Mistake is a kind of finding. Each is declared beside its check, with a number that never changes.
type Mistake uint8

// Mistakes lists them all.
func Mistakes() (all []Mistake) {
	for _, c := range checks {
		all = append(all, c.mistake)
	}
	return all
}

func (m Mistake) String() string { return m.Describe().Name }

// Describe returns what holds for every finding of the mistake. It is empty for an unknown one.
func (m Mistake) Describe() Description {
	for _, c := range checks {
		if c.mistake == m {
			return c.about
		}
	}
	return Description{}
}

// Description is what holds for every finding of one mistake.
type Description struct {
	Name string
	// Sign is what the doctor looks for.
	Sign string
	Fix  string
	// Innocent is the harmless reading of the same calls. It completes "This is harmless if".
	Innocent string
	// Harm is what the mistake does to the index or its users.
	Harm string
	// Severe makes a mistake an error although it has an innocent reading.
	Severe bool
}

const (
	severityError   = "error"
	severityWarning = "warning"
)

// Severity is "warning" or "error".
func (d Description) Severity() string {
	if d.Innocent != "" && !d.Severe {
		return severityWarning
	}
	return severityError
}

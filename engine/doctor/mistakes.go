package doctor

// Mistake is a kind of finding, known by its name. Stores keep the state of its check under that name.
type Mistake string

// The mistakes.
const (
	MassSweep         Mistake = "mass-sweep"
	WrongSweep        Mistake = "wrong-sweep"
	NeverSwept        Mistake = "never-swept"
	DroppedLabel      Mistake = "dropped-label"
	SweptContainer    Mistake = "swept-container"
	HashChurn         Mistake = "hash-churn"
	LeakedReservation Mistake = "leaked-reservation"
	PoisonItem        Mistake = "poison-item"
	StaleVersion      Mistake = "stale-version"
	LostUpdate        Mistake = "lost-update"
	LostPayload       Mistake = "lost-payload"
	AcceptedUnindexed Mistake = "accepted-unindexed"
	Starved           Mistake = "starved"
	RefusedWrite      Mistake = "refused-write"
	SweptAfterError   Mistake = "swept-after-error"
	FlappingItem      Mistake = "flapping-item"
	ForgottenItems    Mistake = "forgotten-items"
	UnstableHash      Mistake = "unstable-hash"
	IDCollision       Mistake = "id-collision"
	DuplicateDocument Mistake = "duplicate-document"
	EmptiedContent    Mistake = "emptied-content"
	EndlessRequeue    Mistake = "endless-requeue"
	NoBackoff         Mistake = "no-backoff"
	UnawaitedSweep    Mistake = "unawaited-sweep"
	SharedLabel       Mistake = "shared-label"
	BrokenACLChain    Mistake = "broken-acl-chain"
	ACLCycle          Mistake = "acl-cycle"
	NoReaders         Mistake = "no-readers"
	MissingContainer  Mistake = "missing-container"
	SchemaMismatch    Mistake = "schema-mismatch"
)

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

// Mistakes lists them all.
func Mistakes() (all []Mistake) {
	for _, c := range checks {
		all = append(all, c.mistake)
	}
	return all
}

func (m Mistake) String() string { return string(m) }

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

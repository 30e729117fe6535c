package doctor

import "slices"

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

func (m Mistake) String() string { return string(m) }

// Mistakes lists them all.
func Mistakes() (all []Mistake) {
	for _, c := range checks {
		all = append(all, c.mistake)
	}
	return all
}

// Describe returns the check that finds the mistake, or nil for an unknown one.
func (m Mistake) Describe() *Check {
	if i := slices.Index(Mistakes(), m); i >= 0 {
		return checks[i]
	}
	return nil
}

// checks is the registry. The docs, --ignore, ignore and expect finding all follow from it.
var checks = []*Check{{
	mistake: MassSweep,
	Sign:    "A sweep removes at least 10 items, and over 20% of the data source.",
	Harm:    "Documents that still exist cannot be found until a later traversal indexes them again.",
	Fix: "Sweep only after a traversal has listed the whole repository without an error, " +
		"and never after a feed of changes.",
	Innocent: "the documents really were deleted in bulk",
	newState: stateOf[massSweep],
}, {
	mistake:  WrongSweep,
	Sign:     "A connector with two labels sweeps the one that it has just filled.",
	Harm:     "The documents that exist are removed, and the deleted ones stay.",
	Fix:      "Sweep the label of the previous traversal, and swap the labels only after the sweep.",
	newState: stateOf[wrongSweep],
}, {
	mistake: NeverSwept,
	Sign:    "Three sweeps in a row find a label empty, while the traversals between them fill others.",
	Harm:    "Documents that are deleted in the repository stay in the index.",
	Fix: "Sweep the label that the previous traversal filled, spelt the same. " +
		"Save that label somewhere that outlives the process, and fill the other one next time.",
	newState: stateOf[neverSwept],
}, {
	mistake:  DroppedLabel,
	Sign:     "A push or index that names no queue moves an item from its label to `default`.",
	Harm:     "No poll or sweep of your labels finds the item, so it stays in the index after its document is deleted.",
	Fix:      "Name the queue in every push and index call, also in those that report an error.",
	newState: stateOf[droppedLabel],
}, {
	mistake:  SweptContainer,
	Sign:     "A sweep takes items of another label, because their container had the swept one.",
	Harm:     "Documents that the traversal has just found are removed from the index.",
	Fix:      "Push or index containers in every traversal too, even when they have not changed.",
	newState: stateOf[sweptContainer],
}, {
	mistake:  HashChurn,
	Sign:     "Three times in a row an item is pushed with the same hash and then indexed with another, or with none.",
	Harm:     "Every traversal indexes unchanged documents again, which costs time and quota.",
	Fix:      "Compute the hash with one function, and send it in the same field, for push and for index.",
	newState: stateOf[hashChurn],
}, {
	mistake: LeakedReservation,
	Sign:    "A reservation runs out with no answer from its worker, or only with answers that were refused.",
	Harm:    "No poll returns the item until its reservation runs out, which takes 4 hours by default.",
	Fix: "Answer every polled item with index, delete or a push of NOT_MODIFIED, REPOSITORY_ERROR or REQUEUE, " +
		"also after an exception. Call unreserve at start-up.",
	Innocent:      "a worker crashed, or the answer to its poll was lost",
	crashCanCause: true,
	newState:      stateOf[leakedReservation],
}, {
	mistake:  PoisonItem,
	Sign:     "An item fails for the fifth time in a row. A repeat within the backoff counts as a retry.",
	Harm:     "The item is never brought up to date, and each attempt delays the other work.",
	Fix:      "Treat an error that will not pass as final: delete the item, or index it without content.",
	Innocent: "the repository had a long outage",
	newState: stateOf[poisonItem],
}, {
	mistake: StaleVersion,
	Sign: "An index or delete is refused for its version, and is not just a repeat of a call that succeeded. " +
		"It is a warning if every such refusal rests on the version that a deletion left.",
	Harm: "The index keeps the older state of the document.",
	Fix: "Use versions of fixed width that rise as bytes, such as zero-padded timestamps, " +
		"for index and delete alike.",
	newState: stateOf[staleVersion],
}, {
	mistake: LostUpdate,
	Sign:    "A change is pushed while the item is reserved, and the worker then accepts the item without that change.",
	Harm:    "The index keeps the older content until the item is pushed as changed again.",
	Fix: "Check the document again after indexing and push it if it has changed, " +
		"or do not push while workers hold items.",
	Innocent: "the worker read the document after the change",
	newState: stateOf[lostUpdate],
}, {
	mistake:  LostPayload,
	Sign:     "An index call leaves out the item's payload, and so clears it.",
	Harm:     "The next worker that polls the item does not get what the connector had noted about it.",
	Fix:      "Copy the payload of the polled item into the index call.",
	Innocent: "the payload is needed only between push and index",
	newState: stateOf[lostPayload],
}, {
	mistake:  AcceptedUnindexed,
	Sign:     "NOT_MODIFIED is pushed for an item that was never indexed.",
	Harm:     "The document cannot be found, and the queue no longer shows it as work to do.",
	Fix:      "Index every polled item that has no version, whatever your own records say.",
	newState: stateOf[acceptedUnindexed],
}, {
	mistake: Starved,
	Sign: "Work waits for an hour under a label or status that no poll asks for, while others are polled. " +
		"An old label that awaits its sweep does not count.",
	Harm:          "New and changed documents never reach the index.",
	Fix:           "Poll the label that you push to, and ask for ERROR, MODIFIED and NEW_ITEM.",
	Innocent:      "the worker for that label is not running",
	crashCanCause: true,
	newState:      stateOf[starved],
}, {
	mistake: RefusedWrite,
	Sign: "A push, index or delete is refused, and no later call makes it good: " +
		"a success of the same kind, or a push of REPOSITORY_ERROR or REQUEUE. " +
		"A delete of an unknown id, a repeat of a call that succeeded and a case of `stale-version` do not count. " +
		"Each reason for refusal gives one finding.",
	Harm: "The index lacks the change, and the refusal leaves no mark on the item.",
	Fix: "Check the status of every call, and of every part of a batch. Retry 429 and 5xx with a backoff. " +
		"For other refusals correct the request, or push the item as REPOSITORY_ERROR.",
	Innocent: "the connector will try again, in this run or the next",
	Severe:   true,
	newState: stateOf[refusedWrite],
}, {
	mistake: SweptAfterError,
	Sign:    "A push or index is refused, so the item stays under the old label, and the sweep takes it.",
	Harm:    "A document that still exists is removed from the index.",
	Fix: "Do not sweep after a traversal in which a push or index failed for good. " +
		"Or first move that item to the new label, with a push of REPOSITORY_ERROR.",
	Innocent: "the document was deleted in the repository between the refusal and the sweep",
	Severe:   true,
	newState: stateOf[sweptAfterError],
}, {
	mistake: FlappingItem,
	Sign:    "An item is removed, and within two passes is indexed again with the same document.",
	Harm:    "The document cannot be found between its removal and its return.",
	Fix: "Find out why it was taken for deleted: a page of the listing that was skipped, " +
		"an order that shifts between pages, or an error that was read as \"not found\".",
	Innocent:      "the document was deleted and then restored in the repository",
	crashCanCause: true,
	newState:      stateOf[flappingItem],
}, {
	mistake: ForgottenItems,
	Sign:    "Indexed items are in none of three passes in a row, no live item depends on them, and nothing removes them.",
	Harm:    "Documents that are deleted in the repository can still be found.",
	Fix: "Remove what a whole traversal did not find: fill two labels in turn and sweep the old one, " +
		"or delete by id.",
	Innocent:      "the documents still exist, and the passes cover only a part of the repository",
	crashCanCause: true,
	newState:      stateOf[forgottenItems],
}, {
	mistake: UnstableHash,
	Sign: "Three times in a row an item is pushed with a new hash, and then indexed with a new hash " +
		"and the same document as before.",
	Harm:     "Every traversal indexes unchanged documents again, which costs time and quota.",
	Fix:      "Hash only what you index, in a fixed order. Leave out the time of the crawl and anything random.",
	Innocent: "the hash covers something that changed and is not indexed",
	newState: stateOf[unstableHash],
}, {
	mistake: IDCollision,
	Sign:    "One id is indexed with one `sourceRepositoryUrl`, then another, then the first again.",
	Harm:    "The documents overwrite one another, so only one of them can be found at a time.",
	Fix: "Make each id from something that is unique in the whole data source, " +
		"such as the full path or the repository's own key. Do not shorten it or change its letter case.",
	Innocent: "the document was moved, and then moved back",
	newState: stateOf[idCollision],
}, {
	mistake: DuplicateDocument,
	Sign: "Indexed items with different ids have the same `sourceRepositoryUrl` and the same content, " +
		"and none of them awaits its sweep.",
	Harm: "A search finds the document several times, and the copies that are no longer updated go out of date.",
	Fix: "Give a document the same id in every run and on every path that leads to it. " +
		"If its id must change, remove the old one.",
	Innocent:      "the repository really holds the document twice under one URL",
	crashCanCause: true,
	newState:      stateOf[duplicateDocument],
}, {
	mistake: EmptiedContent,
	Sign:    "At least 10 items, and over 20% of the data source, go from some content to none.",
	Harm:    "The documents can no longer be found by their text.",
	Fix: "When a document cannot be read or converted, push it as REPOSITORY_ERROR and do not index it. " +
		"An index call replaces the whole item, so one that only changes readers must send the content too.",
	Innocent: "the documents really were emptied",
	newState: stateOf[emptiedContent],
}, {
	mistake: EndlessRequeue,
	Sign:    "An item is requeued for the tenth time in a row.",
	Harm:    "The item is never indexed, and the workers never run out of work.",
	Fix: "Push an item that failed as REPOSITORY_ERROR, which makes it wait longer each time. " +
		"Keep REQUEUE for an item that the worker has not tried.",
	Innocent: "the item waits for something that will come, such as a lock or its parent",
	newState: stateOf[endlessRequeue],
}, {
	mistake:  NoBackoff,
	Sign:     "A call that got 429 or 503 is repeated ten times within a second of real time.",
	Harm:     "The retries use up the quota and prolong the overload, and they run out before it has passed.",
	Fix:      "Wait before each retry, twice as long each time and with some randomness.",
	Innocent: "several workers made the same call at once, and each of them does wait",
	newState: stateOf[noBackoff],
}, {
	mistake: UnawaitedSweep,
	Sign:    "Items are put under a label whose sweep has not finished. Only the fault `slow-sweep` makes one take time.",
	Harm:    "A sweep that is still running may remove the items that were just put under its label.",
	Fix: "Poll the operation that deleteQueueItems returns until it is done, before you fill that label again. " +
		"Save its name, so that the next run can wait for it too.",
	Innocent:      "the service removes only what had the label when the sweep was called, which indexq cannot tell",
	Severe:        true,
	crashCanCause: true,
	newState:      stateOf[unawaitedSweep],
}, {
	mistake:  SharedLabel,
	Sign:     "A sweep removes items that another `connectorName` wrote last.",
	Harm:     "Connectors that share a label remove one another's documents.",
	Fix:      "Give each connector labels of its own, or a data source of its own.",
	Innocent: "both names belong to one connector, which lists the whole repository under either",
	newState: stateOf[sharedLabel],
}, {
	mistake: BrokenACLChain,
	Sign:    "An item inherits its ACL, directly or through others, from an item that is absent or was never indexed.",
	Harm:    "Nobody can find the item, whatever its own readers, and its status does not show it (rules A8 and A9).",
	Fix: "Index the parent under exactly the name in `inheritAclFrom`. Before you delete a parent, delete its " +
		"children or index them with another one. If it is also their container, they go with it.",
	crashCanCause: true,
	newState:      stateOf[itemCheck],
	items:         itemJudge{concerns: inheritsACL, judge: findMissingParent},
}, {
	mistake: ACLCycle,
	Sign:    "The inheritance of an item's ACL runs in a circle, or through more than 20 levels.",
	Harm:    "Nobody can find the item (rules A7 and A10).",
	Fix: "Give the top of each tree an ACL without `inheritAclFrom`. Do not follow links or shortcuts to find a " +
		"parent. In a deep tree, inherit from the nearest folder that has permissions of its own.",
	newState: stateOf[itemCheck],
	items:    itemJudge{concerns: inheritsACL, judge: findACLCycle},
}, {
	mistake: NoReaders,
	Sign: "Nobody can read a content item, although its chain of inheritance is whole. An item with no type " +
		"counts as content unless it is a parent. Each group and external id counts as somebody, " +
		"unless all readers in the data source are external ids that are not mapped.",
	Harm: "The item is ACCEPTED, and no search finds it.",
	Fix: "Send `readers`, or inherit from an item that has some; `owners` grant nothing. With BOTH_PERMIT, the " +
		"item and its parent must permit the same person. Treat a failure to read permissions as an error.",
	Innocent: "the document is meant to be hidden from everyone",
	newState: stateOf[itemCheck],
	items: itemJudge{
		concerns:    mayLackReaders,
		judge:       findNoReaders,
		judgeAll:    findUnmappedReaders,
		whyUnjudged: "the store has no ACL for them, as after a brief listing",
	},
}, {
	mistake: MissingContainer,
	Sign:    "Items lie in a container that was never indexed.",
	Harm: "The container is an empty NEW_ITEM that the connector may not know of (rule I4). Deleting or " +
		"sweeping it removes all that it contains (rule D5), and deleting the real folder removes nothing.",
	Fix:           "Index each container, under exactly the id in its children's `containerName`.",
	Innocent:      "the connector has yet to index the container",
	crashCanCause: true,
	newState:      stateOf[itemCheck],
	items:         itemJudge{concerns: hasContainer, judge: findMissingContainer},
}, {
	mistake: SchemaMismatch,
	Sign: "The structured data of an item does not fit the schema that is registered now, or a property came " +
		"back changed within 30 days of its removal from the schema.",
	Harm: "Google may refuse the item or ignore the property, so that filters and facets miss it (rules S9 and S11).",
	Fix: "Set `metadata.objectType` to an object in the schema, and send only its properties, with their types. " +
		"After a change of schema, index the items again. `set strict on` refuses such calls at once.",
	newState: stateOf[schemaMismatch],
	items: itemJudge{
		concerns:    hasProperties,
		judge:       findSchemaMismatch,
		whyUnjudged: "the store has no schema for their structured data",
	},
}}

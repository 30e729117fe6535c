// Package queue is what Google's guide says about the indexing queue: items, calls, statuses, limits and the rules. It
// is pure: it knows no store, no disk and no clock. Read rules.go beside rulebook.go, and document_rules.go beside
// rulebook_documents.go.
package queue

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/indexq/indexq/engine/cloudsearch"
)

// DefaultQueue is the label of an item whose last push or index named none.
const DefaultQueue = "default"

// Status is an item's priority. The values rise from first served to last.
type Status uint8

// The statuses. Absent stands for an id that holds no item.
const (
	Absent Status = iota
	Error
	Modified
	NewItem
	Accepted
)

var statusNames = [...]string{"ABSENT", "ERROR", "MODIFIED", "NEW_ITEM", "ACCEPTED"}

func (s Status) String() string { return enumName("Status", statusNames[:], s) }

// Valid reports whether s is one of the statuses, or Absent.
func (s Status) Valid() bool { return int(s) < len(statusNames) }

// Statuses lists the statuses of existing items, from first served to last.
func Statuses() []Status { return []Status{Error, Modified, NewItem, Accepted} }

// ParseStatus finds a status by name, in any letter case.
func ParseStatus(name string) (Status, bool) {
	i := slices.Index(statusNames[1:], strings.ToUpper(name))
	return Status(i + 1), i >= 0
}

// StatusSet selects statuses. The empty set selects all.
type StatusSet uint8

// With returns the set with s added.
func (set StatusSet) With(s Status) StatusSet {
	const invalid = 7 // a larger shift would drop the value, and leave a valid set
	return set | 1<<min(s, invalid)
}

// Selects reports whether the set lets s through.
func (set StatusSet) Selects(s Status) bool { return set == 0 || set&(1<<s) != 0 }

// Valid reports whether the set holds nothing but statuses.
func (set StatusSet) Valid() bool { return set < 1<<len(statusNames) }

// String lists the selected statuses, separated by commas.
func (set StatusSet) String() string {
	var names []string
	for _, s := range Statuses() {
		if set.Selects(s) {
			names = append(names, s.String())
		}
	}
	return strings.Join(names, ",")
}

// Hold is what hides an item from polls. An item has at most one: only a poll
// reserves, a poll takes no waiting item, and every wait begins with a release.
type Hold uint8

// The holds. Backoff and AcceptedHold are the two kinds of wait.
const (
	Free Hold = iota
	Reserved
	Backoff
	AcceptedHold
)

var holdNames = [...]string{"free", "reserved", "backoff", "hold"}

func (h Hold) String() string { return enumName("Hold", holdNames[:], h) }

// Valid reports whether h is one of the holds.
func (h Hold) Valid() bool { return int(h) < len(holdNames) }

// Hashes are the three fingerprints that a push compares and an index call stores.
type Hashes struct{ Content, Metadata, Data string }

// RepositoryError is what a connector reported when it could not read an item.
type RepositoryError struct {
	Type       string
	HTTPStatus int
	Message    string
}

// Item is all that the store knows of an id. With Status Absent it is either
// blank or what a deleted item leaves: its last label and a retained version.
type Item struct {
	Source, ID string
	Status     Status
	Queue      string
	Place      uint64 // lower is nearer the front
	Since      Time   // when it took that place, or was deleted

	// Hold may have run out, since nothing is rewritten when a deadline
	// passes. Ask HoldAt.
	Hold  Hold
	Until Time

	Payload   string
	Version   string // empty until an index call succeeds
	Hashes    Hashes
	Container string

	Errors           []RepositoryError // oldest first
	Failures         int               // the n of rule P8
	ProcessingErrors []cloudsearch.ProcessingError
	ProcessingError  string // the ProcessingErrors in one line; empty if there are none

	// What the store knows of the document; see Call.
	Digest    Digest
	ItemType  ItemType
	ACLParent ItemKey

	Retained      string // ask RetainedAt
	RetainedUntil Time

	Stored ItemStorage
}

// ItemStorage is the store's bookkeeping of an item. Rules carry it along, and only the store sets it.
type ItemStorage struct {
	Chain        uint64 // the run of its line in which it lies; 0 without a deadline
	Document     uint64 // the number of its document, which rises with each that is stored; 0 for none
	DocumentSize int    // 0 also for one that format 1 stored
	Last         Ref    // the latest journal record of this id
}

// Exists reports whether the id holds an item.
func (it Item) Exists() bool { return it.Status != Absent }

// HasDocument reports whether a document is stored with the item.
func (it Item) HasDocument() bool { return it.Stored.Document != 0 }

// LastCall returns the number of the last call that changed the item or was refused by it.
func (it Item) LastCall() uint64 { return it.Stored.Last.Seq }

// HoldAt returns the hold that is in force at now.
func (it Item) HoldAt(now Time) Hold {
	if now >= it.Until {
		return Free
	}
	return it.Hold
}

// RetainedAt returns the version that a deletion left, while it still counts.
func (it Item) RetainedAt(now Time) string {
	if now >= it.RetainedUntil {
		return ""
	}
	return it.Retained
}

// Guard returns the version that an index call has to exceed at now.
func (it Item) Guard(now Time) string { return max(it.Version, it.RetainedAt(now)) }

// Same reports whether two states of an item differ in nothing but their history.
func (it Item) Same(other Item) bool {
	for _, state := range [...]*Item{&it, &other} {
		// An empty list is the same as none.
		state.Errors = append([]RepositoryError(nil), state.Errors...)
		state.ProcessingErrors = append([]cloudsearch.ProcessingError(nil), state.ProcessingErrors...)
		state.Stored.Last, state.Stored.DocumentSize = Ref{}, 0
		// What follows from the document is left out, since a state from format 1 lacks it.
		if state.HasDocument() {
			state.Digest, state.ItemType, state.ACLParent = Digest{}, 0, ItemKey{}
		}
	}
	return reflect.DeepEqual(it, other)
}

// ItemKey names an item.
type ItemKey struct{ Source, ID string }

// Key returns the name of the item.
func (it Item) Key() ItemKey { return ItemKey{it.Source, it.ID} }

// CompareItemKeys orders by data source, and then by id.
func CompareItemKeys(a, b ItemKey) int {
	return cmp.Or(cmp.Compare(a.Source, b.Source), cmp.Compare(a.ID, b.ID))
}

// SetProcessingErrors keeps the two forms of an item's processing errors in step.
// Either argument may be empty, and is then derived from the other.
func (it *Item) SetProcessingErrors(list []cloudsearch.ProcessingError, summary string) {
	if len(list) == 0 && summary != "" {
		list = []cloudsearch.ProcessingError{{Message: summary}}
	}
	if len(list) > 0 {
		summary = cmp.Or(summary, list[0].Message, string(list[0].Code), defaultProcessingError)
	}
	it.ProcessingErrors, it.ProcessingError = list, summary
}

const defaultProcessingError = "processing failed"

// OnWire returns the key with its id as a name spells it. Item.ACLParent has this form, because the parent may not
// exist yet, and so its stored id may not be known.
func (k ItemKey) OnWire() ItemKey { return ItemKey{k.Source, cloudsearch.WireID(k.ID)} }

// Indexed reports whether the item has been indexed, and not only pushed or named as a container.
func (it Item) Indexed() bool { return it.Exists() && (it.Version != "" || it.Digest != Digest{}) }

// CompareInPollOrder is the order of rule L1: by status, and then by place.
func CompareInPollOrder(a, b *Item) int {
	return cmp.Or(cmp.Compare(a.Status, b.Status), cmp.Compare(a.Place, b.Place))
}

// enumName looks up the name of a value. A value outside the enum reads like Op(99).
func enumName[T ~uint8](typeName string, names []string, value T) string {
	if int(value) < len(names) {
		return names[value]
	}
	return fmt.Sprintf("%s(%d)", typeName, uint8(value))
}

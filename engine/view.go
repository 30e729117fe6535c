package engine

import (
	"cmp"
	"context"

	"github.com/indexq/indexq/engine/cloudsearch"
	"github.com/indexq/indexq/engine/internal/store"
	"github.com/indexq/indexq/engine/queue"
)

// View is the store as it was after one call. Looking changes nothing. To the store's view, which reads items, counts
// and the journal, it adds the answers that take a rule or a decoded document.
type View struct{ *store.View }

// These are the store's, and are described there.
type (
	Scan   = store.Scan
	Order  = store.Order
	Counts = store.Counts
	Event  = store.Event
)

// The orders of a Scan.
const (
	PollOrder = store.PollOrder
	IDOrder   = store.IDOrder
	AgeOrder  = store.AgeOrder
)

// Rewind returns the store as it was after call seq, which may be as early as FirstSeq-1. v must be a view of the
// present, and stay open.
func (v *View) Rewind(ctx context.Context, seq uint64) (*View, error) {
	then, err := v.View.Rewind(ctx, seq)
	if err != nil {
		return nil, err
	}
	return &View{then}, nil
}

// Checkpoint returns the value that a user stored under a name, or "".
func (v *View) Checkpoint(source, name string) (string, error) {
	return v.Named(queue.NamedKey{Kind: queue.NamedCheckpoint, Scope: source, Name: name})
}

// Schema returns the schema of a data source as it was sent, or "".
func (v *View) Schema(source string) (string, error) {
	return v.Named(queue.NamedKey{Kind: queue.NamedSchema, Scope: source})
}

// Strict reports whether the setting strict is on.
func (v *View) Strict() (bool, error) {
	value, err := v.Named(queue.NamedKey{Kind: queue.NamedStrict})
	return value != "", err
}

// ReadDocument returns the item's document as types. For an item without one, it is empty.
func (v *View) ReadDocument(it queue.Item) (*cloudsearch.Document, error) {
	stored, err := v.Document(it)
	return cloudsearch.ReadDocument(stored), err
}

// EachDocument visits the indexed items of a data source with their documents, by id and beginning at the id from,
// until visit returns false or an error, or ctx ends.
func (v *View) EachDocument(
	ctx context.Context, source, from string, visit func(queue.Item, *cloudsearch.Document) (more bool, err error),
) error {
	var failure error
	err := v.Each(Scan{Source: source, Order: IDOrder, From: &queue.Item{ID: from}}, func(it queue.Item) (more bool) {
		if !it.Indexed() {
			return ctx.Err() == nil
		}
		var document *cloudsearch.Document
		document, failure = v.ReadDocument(it)
		if failure == nil {
			more, failure = visit(it, document)
		}
		return more && failure == nil && ctx.Err() == nil
	})
	return cmp.Or(err, failure, ctx.Err())
}

// ChangedReturns lists the properties of a data source's schema that rule S9 forbids to have come back.
func (v *View) ChangedReturns(source string) ([]*cloudsearch.Violation, error) {
	history, err := v.Named(queue.NamedKey{Kind: queue.NamedSchemaHistory, Scope: source})
	if err != nil || history == "" {
		return nil, err
	}
	schema, err := v.Schema(source)
	return queue.ChangedReturns(schema, history, v.Now), err
}

// Preview returns the entry that a push, index or fail would leave, as far as it concerns the item that the call names.
func (v *View) Preview(c queue.Call) (queue.Entry, error) {
	entry := queue.Entry{At: v.Now, Call: c, Settings: v.Settings}
	entry.Refusal = cmp.Or(queue.CheckEnums(&c), queue.RefusalBeforeRules(&c))
	before, err := v.Item(c.Source, c.ID)
	if err != nil || entry.Refusal != nil {
		return entry, err
	}
	var after queue.Item
	after, entry.Rules, entry.Refusal = v.Moment().Decide(before, &entry.Call)
	if entry.Refusal == nil {
		entry.Changes, entry.Total = []queue.Change{{Before: before, After: after}}, 1
	}
	return entry, nil
}

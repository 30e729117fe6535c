// Package transfer moves items between a store and the outside: exports, saved
// answers of items.list, and a data source that is read over HTTP.
package transfer

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"unicode/utf8"

	"github.com/indexq/indexq/engine/cloudsearch"
	"github.com/indexq/indexq/engine/queue"
	"github.com/indexq/indexq/engine/text"
)

// record is a line of an export: Google's item, and under "indexq" what that cannot say.
type record struct {
	cloudsearch.Item
	Extra extra `json:"indexq,omitzero"`
}

type extra struct {
	// ID and Container are set where the name would not read back as them.
	ID        []byte   `json:"id,omitempty"`
	Container []byte   `json:"container,omitempty"`
	Hold      holdName `json:"hold,omitempty"`
	HoldFor   string   `json:"holdFor,omitempty"`
	Failures  int32    `json:"failures,omitempty"`
	Retained  []byte   `json:"retainedVersion,omitempty"`
	RetainFor string   `json:"retainFor,omitempty"`
	Deleted   bool     `json:"deleted,omitempty"`
	// NoDocument marks an item that a command indexed without a document, and that everyone can read. Any other
	// indexed item without an ACL is one whose ACL was left out.
	NoDocument bool `json:"noDocument,omitempty"`
}

type holdName string

// Names implements cloudsearch.Enum. The position of each name is its queue.Hold.
func (holdName) Names() []string { return []string{"free", "reserved", "backoff", "hold"} }

// unlessPlain returns an id that would not survive as part of a name in JSON, and nil for any other.
func unlessPlain(id string) []byte {
	if cloudsearch.WireID(id) != id || !utf8.ValidString(id) {
		return []byte(id)
	}
	return nil
}

func recordOf(it queue.Item, document []byte, now queue.Time) record {
	more := extra{
		ID:         unlessPlain(it.ID),
		Container:  unlessPlain(it.Container),
		Failures:   int32(it.Failures),
		Deleted:    !it.Exists(),
		NoDocument: it.Indexed() && len(document) == 0,
	}
	if more.Container != nil {
		it.Container = "" // escaped into a name, it could pass the limit and fail the import
	}
	if it.HoldAt(now) != queue.Free {
		more.Hold = holdName(it.Hold.String())
		more.HoldFor = text.Duration(it.Until.Sub(now))
	}
	if version := it.RetainedAt(now); version != "" {
		more.Retained = []byte(version)
		more.RetainFor = text.Duration(it.RetainedUntil.Sub(now))
	}
	return record{it.Whole(document), more}
}

// decodeRecord is tolerant of Google's part, which may gain fields and values, and lists those that it does not
// know. It is strict about our own part.
func decodeRecord(object []byte) (r record, unknown []string, err error) {
	if !utf8.Valid(object) {
		return r, nil, errors.New("it is not UTF-8")
	}
	parts, unknown, err := cloudsearch.DecodeTolerant[struct {
		cloudsearch.Item
		Extra json.RawMessage `json:"indexq"`
	}](object)
	if err != nil {
		return r, nil, err
	}
	r.Item = parts.Item
	r.Extra, err = cloudsearch.Decode[extra](parts.Extra)
	return r, unknown, err
}

func (r *record) forEngine() (queue.Record, error) {
	source, id, ok := cloudsearch.SplitName(r.Name)
	if !ok {
		return queue.Record{}, fmt.Errorf("its name is %.200q, not datasources/SOURCE/items/ID", r.Name)
	}
	container, _ := r.ContainerID(source) // one in another data source stays in the document only
	holdFor, holdErr := text.ParseDuration(cmp.Or(r.Extra.HoldFor, "0"))
	retainFor, retainErr := text.ParseDuration(cmp.Or(r.Extra.RetainFor, "0"))
	out := queue.Record{
		Item: queue.Item{
			Source:    source,
			ID:        cmp.Or(string(r.Extra.ID), id),
			Container: cmp.Or(string(r.Extra.Container), container),
			Status:    r.status(),
			Queue:     r.Queue,
			Payload:   string(r.Payload),
			Version:   string(r.Version),
			Hashes:    queue.HashesOf(&r.Document),
			Failures:  max(0, int(r.Extra.Failures)),
			Retained:  string(r.Extra.Retained),
			Hold:      queue.Hold(max(0, slices.Index(r.Extra.Hold.Names(), string(r.Extra.Hold)))),
		},
		HoldFor:   holdFor,
		RetainFor: retainFor,
		Brief:     r.mayBeBrief(),
	}
	status := cloudsearch.OrZero(r.Status)
	for _, e := range status.RepositoryErrors[max(0, len(status.RepositoryErrors)-queue.KeptErrors):] {
		out.Item.Errors = append(out.Item.Errors, queue.RepositoryErrorOf(e))
	}
	out.Item.ProcessingErrors = status.ProcessingErrors
	if !r.Extra.NoDocument && (len(r.Version) > 0 || r.Document != cloudsearch.Document{}) {
		out.Document = cloudsearch.Marshal(r.Document)
	}
	return out, cmp.Or(holdErr, retainErr)
}

// mayBeBrief reports whether the record has none of the parts that a brief listing leaves out.
func (r *record) mayBeBrief() bool {
	abridged := r.Item
	abridged.Abridge()
	hasExtra := r.Extra.Deleted || r.Extra.NoDocument || r.Extra.Container != nil
	return !hasExtra && len(r.Payload) == 0 && r.ACL == nil && abridged.Digest() == r.Digest()
}

// status goes by the version if the record has no status, or one that indexq does not know.
func (r *record) status() queue.Status {
	status, known := queue.ParseStatus(string(cloudsearch.OrZero(r.Status).Code))
	switch {
	case r.Extra.Deleted:
		return queue.Absent
	case known:
		return status
	case len(r.Version) == 0:
		return queue.NewItem
	}
	return queue.Accepted
}

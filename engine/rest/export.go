package rest

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/indexq/indexq/engine"
	"github.com/indexq/indexq/engine/text"
)

// record is a line of an export: Google's item, and what that cannot say.
type record struct {
	item
	Extra extra `json:"indexq,omitzero"`
}

type extra struct {
	// ID and Container are set where the name would not read back as them.
	ID        []byte `json:"id,omitempty"`
	Container []byte `json:"container,omitempty"`
	Hold      string `json:"hold,omitempty" enum:"reserved backoff hold"`
	HoldFor   string `json:"holdFor,omitempty"`
	Failures  int32  `json:"failures,omitempty"`
	Retained  []byte `json:"retainedVersion,omitempty"`
	RetainFor string `json:"retainFor,omitempty"`
	Deleted   bool   `json:"deleted,omitempty"`
}

func exact(id string) []byte {
	if strings.Contains(id, "/") || !utf8.ValidString(id) {
		return []byte(id)
	}
	return nil
}

// WriteRecord writes an item, or what a deleted one retains, as a line of an export.
func WriteRecord(w io.Writer, it engine.Item, document []byte, now engine.Time) error {
	r := record{Extra: extra{ID: exact(it.ID), Container: exact(it.Container), Failures: int32(it.Failures), Deleted: !it.Exists()}}
	if r.Extra.Container != nil {
		it.Container = "" // escaped into a name, it could pass the limit and fail the import
	}
	r.item = whole(it, document)
	if it.HoldAt(now) != engine.Free {
		r.Extra.Hold, r.Extra.HoldFor = it.Hold.String(), text.Duration(it.Until.Sub(now))
	}
	if version := it.RetainedAt(now); version != "" {
		r.Extra.Retained, r.Extra.RetainFor = []byte(version), text.Duration(it.RetainedUntil.Sub(now))
	}
	return text.WriteJSON(w, r)
}

// Export writes every item as JSON Lines, oldest first, so that an import keeps the order.
func Export(w io.Writer, v *engine.View) (err error) {
	out := bufio.NewWriter(w)
	for _, source := range v.Sources() {
		scanErr := v.Each(engine.Scan{Source: source, Order: engine.AgeOrder}, func(it engine.Item) bool {
			var document []byte
			if document, err = v.Document(it); err == nil {
				err = WriteRecord(out, it, document, v.Now)
			}
			return err == nil
		})
		if err = cmp.Or(err, scanErr); err != nil {
			return err
		}
	}
	return out.Flush()
}

func (r record) forEngine() (engine.Record, error) {
	source, id, ok := splitName(r.Name)
	if !ok {
		return engine.Record{}, fmt.Errorf("its name is %.200q, not datasources/SOURCE/items/ID", r.Name)
	}
	container, err := r.containerID(source)
	it := engine.Item{
		Source: source, ID: cmp.Or(string(r.Extra.ID), id), Container: cmp.Or(string(r.Extra.Container), container),
		Queue: r.Queue, Payload: string(r.Payload), Version: string(r.Version), Hashes: r.hashes(),
		Failures: max(0, int(r.Extra.Failures)), Retained: string(r.Extra.Retained),
		Hold: map[string]engine.Hold{"reserved": engine.Reserved, "backoff": engine.Backoff, "hold": engine.AcceptedHold}[r.Extra.Hold],
	}
	status := orZero(r.Status)
	switch it.Status, ok = engine.ParseStatus(status.Code); {
	case r.Extra.Deleted:
		it.Status = engine.Absent
	case !ok && it.Version == "":
		it.Status = engine.NewItem
	case !ok:
		it.Status = engine.Accepted
	}
	const keptErrors = 10 // rule P8
	for _, e := range status.RepositoryErrors[max(0, len(status.RepositoryErrors)-keptErrors):] {
		it.Errors = append(it.Errors, e.forEngine())
	}
	for _, e := range status.ProcessingErrors {
		it.ProcessingError = cmp.Or(e.ErrorMessage, e.Code, "processing failed")
	}
	duration := func(s string) time.Duration {
		d, parseErr := text.ParseDuration(cmp.Or(s, "0"))
		err = cmp.Or(err, parseErr)
		return d
	}
	out := engine.Record{Item: it, HoldFor: duration(r.Extra.HoldFor), RetainFor: duration(r.Extra.RetainFor)}
	if document := r.document(); string(document) != "{}" {
		out.Document = document
	}
	return out, err
}

package transfer

import (
	"bufio"
	"cmp"
	"io"
	"slices"
	"strings"

	"github.com/indexq/indexq/engine"
	"github.com/indexq/indexq/engine/cloudsearch"
	"github.com/indexq/indexq/engine/text"
)

// WriteRecord writes an item, or what a deleted one retains, as a line of an export. It leaves out uploaded content.
func WriteRecord(w io.Writer, it engine.Item, document []byte, now engine.Time) error {
	r := recordOf(it, document, now)
	r.DropUpload()
	return text.WriteJSON(w, r)
}

// Export writes every item as JSON Lines, oldest first, so that an import keeps the order.
// warn hears what else the store holds.
func Export(w io.Writer, v *engine.View, warn func(message string)) error {
	out := bufio.NewWriter(w)
	hasUploads := false
	err := eachItem(v, func(it engine.Item, document []byte) error {
		r := recordOf(it, document, v.Now)
		hasUploads = hasUploads || cloudsearch.OrZero(r.Content).ContentDataRef != nil
		r.DropUpload()
		return text.WriteJSON(out, r)
	})
	omitted, omittedErr := besideItems(v)
	if hasUploads {
		omitted = append(omitted, "uploaded content")
	}
	if len(omitted) > 0 {
		warn("the export leaves out the store's " + strings.Join(omitted, ", ") + "; export --full has them")
	}
	return cmp.Or(err, omittedErr, out.Flush())
}

// besideItems names the kinds of things that the store holds, and that only a full export has.
func besideItems(v *engine.View) (names []string, err error) {
	note := func(name string) {
		if !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	for _, kind := range []struct {
		engine.NamedKind
		name string
	}{
		{engine.NamedMember, "groups"}, {engine.NamedIdentity, "identities"}, {engine.NamedSchema, "schemas"},
		{engine.NamedCheckpoint, "checkpoints"}, {engine.NamedStrict, "settings"},
	} {
		err = cmp.Or(err, v.EachNamed(kind.NamedKind, func(engine.NamedKey, string) { note(kind.name) }))
	}
	if v.Settings != engine.DefaultSettings() {
		note("settings")
	}
	err = cmp.Or(err, v.EachDeleted(func(engine.Item) { note("deleted ids") }))
	return names, err
}

func eachItem(v *engine.View, visit func(it engine.Item, document []byte) error) (err error) {
	for _, source := range v.Sources() {
		scanErr := v.Each(engine.Scan{Source: source, Order: engine.AgeOrder}, func(it engine.Item) bool {
			var document []byte
			document, err = v.Document(it)
			if err == nil {
				err = visit(it, document)
			}
			return err == nil
		})
		if err != nil || scanErr != nil {
			return cmp.Or(err, scanErr)
		}
	}
	return nil
}

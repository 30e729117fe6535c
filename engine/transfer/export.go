package transfer

import (
	"bufio"
	"cmp"
	"io"

	"github.com/indexq/indexq/engine"
	"github.com/indexq/indexq/engine/text"
)

// WriteRecord writes an item, or what a deleted one retains, as a line of an export. It leaves out uploaded content.
func WriteRecord(w io.Writer, it engine.Item, document []byte, now engine.Time) error {
	r := recordOf(it, document, now)
	r.DropUpload()
	return text.WriteJSON(w, r)
}

// Export writes every item as JSON Lines, oldest first, so that an import keeps the order.
func Export(w io.Writer, v *engine.View) error {
	out := bufio.NewWriter(w)
	err := eachItem(v, func(it engine.Item, document []byte) error { return WriteRecord(out, it, document, v.Now) })
	return cmp.Or(err, out.Flush())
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

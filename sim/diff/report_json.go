package diff

import (
	"bufio"
	"bytes"
	"context"
	"fmt"
	"io"

	"github.com/indexq/indexq/engine/text"
)

// WriteJSON writes the JSON of a Report with up to limit items of each kind, and holds none of them in memory.
func (d Diff) WriteJSON(ctx context.Context, w io.Writer, limit int) (ok bool, err error) {
	run, err := d.compare(ctx)
	if err != nil {
		return false, err
	}
	defer run.differences.close()
	var overview bytes.Buffer
	if err := text.WriteJSON(&overview, run.overview); err != nil {
		return false, err
	}
	// A bufio.Writer keeps its first error for Flush.
	out := &listWriter{Writer: bufio.NewWriter(w)}
	fmt.Fprintf(out, `%s,"%s":[`, bytes.TrimSuffix(overview.Bytes(), []byte("}\n")), Missing)
	if err := run.eachItem(ctx, limit, out.add); err != nil {
		return false, err
	}
	out.moveTo(Stale)
	fmt.Fprintln(out, "]}")
	return run.overview.OK, out.Flush()
}

// listWriter writes the lists of items, one after another.
type listWriter struct {
	*bufio.Writer
	kind     Kind // of the list that is open
	hasItems bool
	item     bytes.Buffer
}

func (w *listWriter) moveTo(kind Kind) {
	for w.kind < kind {
		w.kind++
		w.hasItems = false
		fmt.Fprintf(w, `],"%s":[`, w.kind)
	}
}

func (w *listWriter) add(kind Kind, item Item) error {
	w.moveTo(kind)
	w.item.Reset()
	if w.hasItems {
		w.item.WriteByte(',')
	}
	w.hasItems = true
	if err := text.WriteJSON(&w.item, item); err != nil {
		return err
	}
	_, err := w.Write(bytes.TrimSuffix(w.item.Bytes(), []byte("\n")))
	return err
}

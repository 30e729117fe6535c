package diff

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/lanrat/extsort"
)

// Both listings go through one sort on disk, as rows with these columns. Entries that could be the same item therefore
// come out next to each other, the least escaped first.
const (
	keyColumn = iota
	sideColumn
	idLengthColumn
	idColumn
	stateColumn
	containerColumn
	paddedColumn
	lineColumn
	sourceColumn
	firstFieldColumn // from here on, the name and the value of each field
)

const (
	indexSide = "i"
	truthSide = "t"
)

// A row is joined with zero bytes, which sort first. These keep them out of the columns without changing the order.
var (
	escapeColumn   = strings.NewReplacer("\x00", "\x01\x01", "\x01", "\x01\x02")
	unescapeColumn = strings.NewReplacer("\x01\x01", "\x00", "\x01\x02", "\x01")
)

func rowOf(entry Entry, side string) string {
	columns := []string{
		groupKey(entry.ID), side, fmt.Sprintf("%08d", len(entry.ID)), entry.ID, strconv.Itoa(int(entry.State)),
		strconv.FormatBool(entry.Container), strconv.FormatBool(entry.mayBePadded), strconv.Itoa(entry.Line), entry.source,
	}
	for name, value := range entry.Fields {
		if name != ReadersField { // which an ACL's limits bound, and which is needed whole to say who gained access
			value = shorten(value)
		}
		columns = append(columns, name, value)
	}
	for i, column := range columns {
		columns[i] = escapeColumn.Replace(column)
	}
	return strings.Join(columns, "\x00")
}

func entryOfRow(row string) (entry Entry, key, side string) {
	columns := strings.Split(row, "\x00")
	if strings.Contains(row, "\x01") {
		for i, column := range columns {
			columns[i] = unescapeColumn.Replace(column)
		}
	}
	state, _ := strconv.Atoi(columns[stateColumn]) // rowOf wrote both numbers
	line, _ := strconv.Atoi(columns[lineColumn])
	entry = Entry{
		ID:          columns[idColumn],
		State:       State(state),
		Container:   columns[containerColumn] == "true",
		Fields:      map[string]string{},
		Line:        line,
		mayBePadded: columns[paddedColumn] == "true",
		source:      columns[sourceColumn],
	}
	for pair := range slices.Chunk(columns[firstFieldColumn:], 2) {
		entry.Fields[pair[0]] = pair[1]
	}
	return entry, columns[keyColumn], columns[sideColumn]
}

func sendRows(ctx context.Context, rows chan<- string, listing Listing, side string) error {
	return listing(func(entry Entry) error {
		if side == truthSide && entry.State == NeverIndexed {
			return nil
		}
		select {
		case rows <- rowOf(entry, side):
			return nil
		case <-ctx.Done():
			return ctx.Err()
		}
	})
}

// eachGroup visits the entries that share a key, in bounded memory. It reads the truth to its end before it reads the
// index. The slices are valid until visit returns.
func eachGroup(ctx context.Context, index, truth Listing, visit func(index, truth []Entry) error) error {
	config := extsort.DefaultConfig()
	config.ChunkSize, config.TempFilesDir = 25_000, os.TempDir()
	rows := make(chan string, 1000)
	sorter, sorted, sortErr := extsort.Strings(rows, config)
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	var sending sync.WaitGroup
	sending.Go(func() {
		defer close(rows)
		err := sendRows(ctx, rows, truth, truthSide)
		if err == nil {
			err = sendRows(ctx, rows, index, indexSide)
		}
		if err != nil {
			cancel(err)
		}
	})
	sorter.Sort(ctx)
	if err := visitGroups(sorted, visit); err != nil {
		cancel(err)
	}
	for range sorted { // until the temporary file is gone
	}
	failure := <-sortErr
	err := cmp.Or(context.Cause(ctx), failure)
	cancel(nil)
	sending.Wait()
	return err
}

func visitGroups(sorted <-chan string, visit func(index, truth []Entry) error) error {
	var groupKey string
	var index, truth []Entry
	for row := range sorted {
		entry, key, side := entryOfRow(row)
		if key != groupKey {
			if err := visit(index, truth); err != nil {
				return err
			}
			groupKey, index, truth = key, index[:0], truth[:0]
		}
		if side == indexSide {
			index = append(index, entry)
		} else {
			truth = append(truth, entry)
		}
		if len(truth) > maxRepeats {
			return tooManyRepeats(entry.ID)
		}
	}
	return visit(index, truth)
}

package diff

import (
	"slices"
	"strconv"
)

// Both listings go through one sort, as rows with these columns. Entries that could be the same item therefore come
// out next to each other, the least escaped first.
const (
	keyColumn = iota
	sideColumn
	idLengthColumn
	idColumn
	flagsColumn
	lineColumn
	sourceColumn
	firstFieldColumn // from here on, the name and the value of each field
)

const (
	indexSide = "i"
	truthSide = "t"
)

// The flags share a byte with the State.
const (
	containerFlag = 1 << 2
	paddedFlag    = 1 << 3
	stateMask     = containerFlag - 1
)

func addListing(sorted *sorter, side string, listing Listing) error {
	var row []string
	for entry, err := range listing {
		if err != nil {
			return err
		}
		if side == truthSide && entry.State == NeverIndexed {
			continue
		}
		flags := int(entry.State)
		if entry.Container {
			flags |= containerFlag
		}
		if entry.mayBePadded {
			flags |= paddedFlag
		}
		row = append(row[:0], groupKey(entry.ID), side, sortableNumber(len(entry.ID)), entry.ID,
			strconv.Itoa(flags), strconv.Itoa(entry.Line), entry.source)
		for name, value := range entry.Fields {
			if name != ReadersField { // which an ACL's limits bound, and which is needed whole to say who gained access
				value = shorten(value)
			}
			row = append(row, name, value)
		}
		if err := sorted.add(row...); err != nil {
			return err
		}
	}
	return nil
}

// sortableNumber writes n so that the order of the texts is the order of the numbers.
func sortableNumber(n int) string {
	digits := strconv.Itoa(n)
	return strconv.Itoa(len(digits)) + digits
}

func entryOfRow(row []string) Entry {
	flags, _ := strconv.Atoi(row[flagsColumn]) // addListing wrote both numbers
	line, _ := strconv.Atoi(row[lineColumn])
	entry := Entry{
		ID:          row[idColumn],
		State:       State(flags & stateMask),
		Container:   flags&containerFlag != 0,
		Line:        line,
		mayBePadded: flags&paddedFlag != 0,
		source:      row[sourceColumn],
	}
	if fields := row[firstFieldColumn:]; len(fields) > 0 {
		entry.Fields = make(map[string]string, len(fields)/2)
		for pair := range slices.Chunk(fields, 2) {
			entry.Fields[pair[0]] = pair[1]
		}
	}
	return entry
}

// eachGroup visits the entries that share a key. The slices are valid until visit returns.
func eachGroup(sorted *sorter, visit func(index, truth []Entry) error) error {
	var key string
	var index, truth []Entry
	for row, err := range sorted.rows() {
		if err != nil {
			return err
		}
		if row[keyColumn] != key {
			if err := visit(index, truth); err != nil {
				return err
			}
			key, index, truth = row[keyColumn], index[:0], truth[:0]
		}
		if row[sideColumn] == indexSide {
			index = append(index, entryOfRow(row))
		} else {
			truth = append(truth, entryOfRow(row))
		}
		if len(truth) > maxRepeats {
			return tooManyRepeats(row[idColumn])
		}
	}
	return visit(index, truth)
}

package verdict

import (
	"crypto/sha256"
	"fmt"
	"net/url"
	"slices"
	"strconv"
	"strings"
)

// Both listings go through one sort, as rows of: key, side, length of the id, id, state, line, and then the name
// and the value of each field. Entries that could be the same item therefore come out next to each other, the
// least escaped first.

const (
	indexSide = "index"
	truthSide = "truth"
)

func decodeID(id string) string {
	if decoded, err := url.PathUnescape(id); err == nil {
		return decoded
	}
	return id
}

// groupKey removes every layer of escapes. One layer would not do: the file "50%25" is the item "50%2525".
func groupKey(id string) string {
	for {
		decoded := decodeID(id)
		if decoded == id {
			return id
		}
		id = decoded
	}
}

// bestMatch returns the position of the entry that is the item with this id, or -1.
func bestMatch(entries []Entry, id string) int {
	return slices.IndexFunc(entries, func(e Entry) bool {
		if e.ID == id {
			return true
		}
		stored, listed := decodeID(e.ID), decodeID(id)
		return stored == id || e.ID == listed || stored == listed
	})
}

func addListing(sorted *sorter, side string, listing Listing) error {
	var row []string
	for entry, err := range listing {
		if err != nil {
			return err
		}
		if side == truthSide && entry.State == NeverIndexed {
			continue
		}
		row = append(row[:0], groupKey(entry.ID), side, sortableNumber(len(entry.ID)), entry.ID,
			strconv.Itoa(int(entry.State)), strconv.Itoa(entry.Line))
		for name, value := range entry.Fields {
			row = append(row, name, shorten(value))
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
	return string(rune('0'+len(digits))) + digits
}

// shorten bounds the size of a value, and keeps different values different.
func shorten(value string) string {
	const limit = 160
	if len(value) <= limit {
		return value
	}
	digest := sha256.Sum256([]byte(value))
	return fmt.Sprintf("%s…%x", strings.ToValidUTF8(value[:limit/2], ""), digest[:12])
}

func entryOf(row []string) Entry {
	state, _ := strconv.Atoi(row[4]) // addListing wrote both numbers
	line, _ := strconv.Atoi(row[5])
	entry := Entry{ID: row[3], State: State(state), Line: line}
	if fields := row[6:]; len(fields) > 0 {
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
		if row[0] != key {
			if err := visit(index, truth); err != nil {
				return err
			}
			key, index, truth = row[0], index[:0], truth[:0]
		}
		if row[1] == indexSide {
			index = append(index, entryOf(row))
		} else {
			truth = append(truth, entryOf(row))
		}
	}
	return visit(index, truth)
}

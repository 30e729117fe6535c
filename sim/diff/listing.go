package diff

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/indexq/indexq/engine/text"
)

// ListingFile is a file that says what a repository holds.
type ListingFile struct {
	// Format says in words how the file is read, such as "CSV".
	Format string
	// Entries reads the file, once. It ends at its first error, which names the line.
	Entries Listing
	// Unread names the columns or keys that are not read. It is whole once Entries has ended.
	Unread map[string]bool
}

// ListingOptions say how to read a ListingFile. All may be left out.
type ListingOptions struct {
	// Name is the file's. Its extension only says what to expect, so that a damaged table is not taken for ids.
	Name string
	// IDColumn names the column or the key that holds the id, if that is not "id".
	IDColumn string
	// MaxEntries lowers the limit on the entries.
	MaxEntries int
}

func (o ListingOptions) idColumn() string { return columnName(cmp.Or(o.IDColumn, "id")) }

// The limits of a listing. They stop a command that prints without end before it fills the disk or the memory.
const (
	maxEntries = 20_000_000
	maxRepeats = 10_000   // of one id
	maxObject  = 72 << 20 // leaves room for an item of 50 MB (rule M7)
)

// headSize is how much of a file decides its format.
const headSize = 64 << 10

// startsLikeJSON does not match an id in braces or brackets, such as a GUID from Windows.
var startsLikeJSON = regexp.MustCompile(`^\s*(\[\s*)?(\{\s*["}]|\[\s*["\]]|\[\s*\d+\s*,)`)

// ReadListing reads one id a line, a table with an id column, JSON objects with an id, or an export. The content
// decides which.
func ReadListing(r io.Reader, o ListingOptions) (ListingFile, error) {
	extension := strings.ToLower(filepath.Ext(o.Name))
	if slices.Contains([]string{".xlsx", ".xls", ".ods", ".numbers"}, extension) {
		return ListingFile{}, errors.New("it is a spreadsheet's own file: save it as CSV (UTF-8)")
	}
	input := bufio.NewReaderSize(text.Decode(r), headSize)
	head, err := input.Peek(headSize)
	if err != nil && !errors.Is(err, io.EOF) {
		return ListingFile{}, err
	}
	if startsLikeJSON.Match(head) || slices.Contains([]string{".json", ".jsonl", ".ndjson"}, extension) {
		return o.readJSON(input, head), nil
	}
	if len(head) == headSize {
		head = head[:bytes.LastIndexByte(head, '\n')+1]
	}
	return o.readText(input, strings.Split(string(head), "\n"), extension == ".csv" || extension == ".tsv")
}

func lineError(line int, format string, args ...any) error {
	return fmt.Errorf("line %d: %s", line, fmt.Sprintf(format, args...))
}

var errEnough = errors.New("no more entries are wanted")

// listingOf turns a function that emits entries into a Listing, which keeps to the limits.
func (o ListingOptions) listingOf(read func(emit func(Entry) error) error) Listing {
	limit := cmp.Or(o.MaxEntries, maxEntries)
	return func(yield func(Entry, error) bool) {
		var count, repeats int
		var lastID string
		err := read(func(entry Entry) error {
			count++
			repeats++
			if entry.ID != lastID {
				lastID, repeats = entry.ID, 1
			}
			switch {
			case count > limit:
				return fmt.Errorf("it has more than the limit of %s ids", text.Number(limit))
			case repeats > maxRepeats:
				return tooManyRepeats(entry.ID)
			case !yield(entry, nil):
				return errEnough
			}
			return nil
		})
		if err != nil && !errors.Is(err, errEnough) {
			yield(Entry{}, err)
		}
	}
}

func tooManyRepeats(id string) error {
	return fmt.Errorf("it has the id %s more than the limit of %s times", text.Brief(id), text.Number(maxRepeats))
}

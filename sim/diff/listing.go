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

// ListingFile is a file that says what a repository holds: one id a line, a table with an id column, JSON objects with
// an id, or an export. The content decides which.
type ListingFile struct {
	Content io.Reader
	// Name may be empty. Its extension only says what to expect, so that a damaged table is not taken for ids.
	Name string
	// IDColumn names the column or the key that holds the id, if that is not "id".
	IDColumn string
	// MaxEntries lowers the limit on the entries.
	MaxEntries int

	// Read sets these. Format says in words how the file was read, and Unread names the columns or keys left out.
	Format string
	Unread map[string]bool

	emit           func(Entry) error
	count, repeats int // of all entries, and of the last id in a row
	lastID         string
}

func (f *ListingFile) idColumn() string { return columnName(cmp.Or(f.IDColumn, "id")) }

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

// Read is the file's Listing, which can be used once. An error names the line.
func (f *ListingFile) Read(emit func(Entry) error) error {
	f.emit, f.Unread = emit, map[string]bool{}
	extension := strings.ToLower(filepath.Ext(f.Name))
	if slices.Contains([]string{".xlsx", ".xls", ".ods", ".numbers"}, extension) {
		return errors.New("it is a spreadsheet's own file: save it as CSV (UTF-8)")
	}
	input := bufio.NewReaderSize(text.Decode(f.Content), headSize)
	head, err := input.Peek(headSize)
	isJSON := startsLikeJSON.Match(head) || slices.Contains([]string{".json", ".jsonl", ".ndjson"}, extension)
	switch {
	case err != nil && !errors.Is(err, io.EOF):
		return err
	case isJSON && f.IDColumn == "" && isExport(head):
		return f.readExport(input)
	case isJSON:
		return f.readJSON(input)
	case len(head) == headSize:
		head = head[:bytes.LastIndexByte(head, '\n')+1]
	}
	return f.readText(input, strings.Split(string(head), "\n"), extension == ".csv" || extension == ".tsv")
}

func lineError(line int, format string, args ...any) error {
	return fmt.Errorf("line %d: %s", line, fmt.Sprintf(format, args...))
}

// add passes an entry on, unless it is past a limit.
func (f *ListingFile) add(entry Entry) error {
	f.count++
	f.repeats++
	if entry.ID != f.lastID {
		f.lastID, f.repeats = entry.ID, 1
	}
	if limit := cmp.Or(f.MaxEntries, maxEntries); f.count > limit {
		return fmt.Errorf("it has more than the limit of %s ids", text.Number(limit))
	}
	if f.repeats > maxRepeats {
		return tooManyRepeats(entry.ID)
	}
	return f.emit(entry)
}

func tooManyRepeats(id string) error {
	return fmt.Errorf("it has the id %s more than the limit of %s times", text.Brief(id), text.Number(maxRepeats))
}

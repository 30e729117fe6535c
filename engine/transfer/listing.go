package transfer

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"iter"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/indexq/indexq/engine"
	"github.com/indexq/indexq/engine/text"
)

// Listing is a file that says what a repository holds.
type Listing struct {
	// Format says in words how the file is read, such as "CSV".
	Format string
	// IgnoredColumns names the columns of a table that are neither the id nor the hash.
	IgnoredColumns []string
	// Items reads the file, once. It ends at its first error, which names the line.
	Items iter.Seq2[Listed, error]
}

// Listed is one item of a Listing. A nil field is one that the file does not give.
type Listed struct {
	ID string
	// MayBePadded says that the format cannot tell spaces around the id from spaces that are part of it.
	MayBePadded            bool
	Hash, Title, URL, Text *string
	// Record is set for an item of an export, and then says all that is known.
	Record *engine.Record
	Line   int // 0 in an export
}

// headSize is how much of a file decides its format.
const headSize = 64 << 10

// startsLikeJSON does not match an id in braces or brackets, such as a GUID from Windows.
var startsLikeJSON = regexp.MustCompile(`^\s*(\[\s*)?(\{\s*["}]|\[\s*["\]]|\[\s*\d+\s*,)`)

// ReadListing reads one id a line, a table with an id column, JSON objects with an id, or an export. The content
// decides which; the name's extension only says what to expect, so that a damaged table is not taken for ids.
func ReadListing(r io.Reader, name string) (Listing, error) {
	extension := strings.ToLower(filepath.Ext(name))
	if slices.Contains([]string{".xlsx", ".xls", ".ods", ".numbers"}, extension) {
		return Listing{}, errors.New("it is a spreadsheet's own file: save it as CSV (UTF-8)")
	}
	input := bufio.NewReaderSize(text.Decode(r), headSize)
	head, err := input.Peek(headSize)
	if err != nil && !errors.Is(err, io.EOF) {
		return Listing{}, err
	}
	if startsLikeJSON.Match(head) || slices.Contains([]string{".json", ".jsonl", ".ndjson"}, extension) {
		return readJSONListing(input, head), nil
	}
	if len(head) == headSize {
		head = head[:bytes.LastIndexByte(head, '\n')+1]
	}
	return readTextListing(input, strings.Split(string(head), "\n"), extension == ".csv" || extension == ".tsv")
}

func lineError(line int, format string, args ...any) error {
	return fmt.Errorf("line %d: %s", line, fmt.Sprintf(format, args...))
}

// listedBy turns a function that emits items into a sequence.
func listedBy(read func(emit func(Listed) error) error) iter.Seq2[Listed, error] {
	return func(yield func(Listed, error) bool) {
		err := read(func(item Listed) error {
			if !yield(item, nil) {
				return errEnough
			}
			return nil
		})
		if err != nil && !errors.Is(err, errEnough) {
			yield(Listed{}, err)
		}
	}
}

package diff

import (
	"encoding/csv"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"

	"github.com/indexq/indexq/engine/text"
)

// header is the line of a table that names its columns.
type header struct {
	line      int
	separator rune
	columns   []string
	id, hash  int // positions in columns; hash may be -1
}

const (
	separators = ",;\t|"
	// titleLines is how far down a header may be, below a title or the like.
	titleLines = 20
)

var (
	// ruleLine is what SQL tools and PowerShell draw under a header or around a table.
	ruleLine = regexp.MustCompile(`^[-=+|:,;\s]*--[-=+|:,;\s]*$`)
	// preambleLine is what PowerShell and Excel put above a header.
	preambleLine = regexp.MustCompile(`^(#TYPE .*|"?sep=."?|\s*)$`)
)

func newCSVReader(r io.Reader, separator rune) *csv.Reader {
	reader := csv.NewReader(r)
	reader.Comma = separator
	reader.FieldsPerRecord = -1
	reader.TrimLeadingSpace = separator != '\t' // a tab is a space to the reader
	return reader
}

func cellsOf(line string, separator rune) []string {
	reader := newCSVReader(strings.NewReader(line), separator)
	reader.LazyQuotes = true
	cells, _ := reader.Read() // a line that is no row has no cells
	return cells
}

func columnName(cell string) string { return strings.ToLower(strings.Trim(cell, " \t\u00a0\"")) }

func columnNames(cells []string) []string {
	names := make([]string, len(cells))
	for i, cell := range cells {
		names[i] = columnName(cell)
	}
	return names
}

// findHeader returns nil for a file of bare ids. named says that the file's name calls it a table.
func findHeader(head []string, named bool, idColumn string) (*header, error) {
	head = head[:min(len(head), titleLines)]
	atTop := true
	for i, line := range head {
		h := headerIn(line, idColumn)
		underlined := i+1 < len(head) && ruleLine.MatchString(head[i+1])
		// Further down, a lone "id" is as likely a file of that name.
		if h != nil && (atTop || named || underlined || len(h.columns) > 1) {
			h.line = i + 1
			return h, h.check()
		}
		if underlined && slices.Contains(columnNames(strings.Fields(line)), idColumn) {
			return nil, lineError(i+1, "the columns are aligned with spaces, which ids may hold too: "+
				"save the listing as CSV, for example with Export-Csv")
		}
		atTop = atTop && (preambleLine.MatchString(line) || ruleLine.MatchString(line))
	}
	if idColumn != "id" {
		return nil, fmt.Errorf("no header in the first %d lines has the column %s, which --id-column names",
			titleLines, text.Brief(idColumn))
	}
	return nil, checkBareIDs(head, named)
}

func headerIn(line, idColumn string) *header {
	var found *header
	for _, separator := range separators {
		cells := cellsOf(line, separator)
		names := columnNames(cells)
		if id := slices.Index(names, idColumn); id >= 0 && (found == nil || len(cells) > len(found.columns)) {
			found = &header{separator: separator, columns: cells, id: id, hash: slices.Index(names, "hash")}
		}
	}
	return found
}

func (h *header) check() error {
	names := columnNames(h.columns)
	for _, position := range []int{h.id, h.hash} {
		if position >= 0 && slices.Contains(names[position+1:], names[position]) {
			return lineError(h.line, "two columns are named %s: remove or rename one", names[position])
		}
	}
	return nil
}

// checkBareIDs refuses a table without an id column, whose rows would pass for ids.
func checkBareIDs(head []string, named bool) error {
	i := slices.IndexFunc(head, func(line string) bool { return !preambleLine.MatchString(line) })
	if i < 0 {
		return nil
	}
	for _, separator := range separators {
		names := columnNames(cellsOf(head[i], separator))
		if len(names) > 1 && (named || separator == '\t' || slices.Contains(names, "hash")) {
			return lineError(i+1, "%s has several columns, and no header names one of them id: "+
				"add or correct the header, such as id,hash, or name the column with --id-column", text.Brief(head[i]))
		}
	}
	return nil
}

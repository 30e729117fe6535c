package diff

import (
	"bufio"
	"encoding/csv"
	"errors"
	"io"
	"regexp"
	"slices"
	"strings"

	"github.com/indexq/indexq/engine/text"
)

var (
	// rowCount is the last line from psql, sqlcmd, mysql and SQL*Plus.
	rowCount = regexp.MustCompile(`^(\(\d+ rows?( affected)?\)|\d+ rows? (selected\.|in set.*))$`)
	// roundedNumber is what a spreadsheet leaves of a long number.
	roundedNumber = regexp.MustCompile(`^\d([.,]\d+)?E\+\d\d+$`)
)

const markdownFence = "```"

func (o ListingOptions) readText(input *bufio.Reader, head []string, named bool) (ListingFile, error) {
	h, err := findHeader(head, named, o.idColumn())
	if err != nil {
		return ListingFile{}, err
	}
	if h == nil {
		read := func(emit func(Entry) error) error { return readIDs(input, 0, emit) }
		return ListingFile{Format: "one id a line", Entries: o.listingOf(read)}, nil
	}
	for _, line := range head[:h.line] {
		_, _ = input.Discard(len(line) + 1) // the header may be the end of the file
	}
	read := func(emit func(Entry) error) error {
		if len(h.columns) == 1 {
			return readIDs(input, h.line, emit)
		}
		return h.readRows(input, emit)
	}
	return ListingFile{Format: "a table", Unread: h.unreadColumns(), Entries: o.listingOf(read)}, nil
}

// isDecoration reports whether a line below a header is part of how a tool prints tables.
func isDecoration(line string) bool {
	line = strings.TrimSpace(line)
	if line == "" || line == markdownFence {
		return true
	}
	// Nearly every id fails these first tests, which are much cheaper than the patterns.
	return strings.Contains(line, "--") && ruleLine.MatchString(line) ||
		strings.Contains(line, " row") && rowCount.MatchString(line)
}

// readIDs reads one id a line. Separators are part of the id, since only some tools quote a lone column.
// headerLine is 0 if there is no header.
func readIDs(input io.Reader, headerLine int, emit func(Entry) error) error {
	lines := bufio.NewScanner(input)
	number := headerLine
	for lines.Scan() {
		number++
		line := lines.Text()
		if strings.TrimSpace(line) == "" || headerLine > 0 && isDecoration(line) {
			continue
		}
		id, err := cellValue(unquote(line), number)
		if err == nil && id != "" {
			err = emit(Entry{ID: id, mayBePadded: true, Line: number})
		}
		if err != nil {
			return err
		}
	}
	if errors.Is(lines.Err(), bufio.ErrTooLong) {
		return lineError(number+1, "it is over %d KiB, which is too long for an id", bufio.MaxScanTokenSize>>10)
	}
	return lines.Err()
}

// unquote removes CSV's quotes if they enclose the whole line.
func unquote(line string) string {
	inner, opens := strings.CutPrefix(strings.TrimSpace(line), `"`)
	inner, closes := strings.CutSuffix(inner, `"`)
	if !opens || !closes || strings.Contains(strings.ReplaceAll(inner, `""`, ""), `"`) {
		return line
	}
	return strings.ReplaceAll(inner, `""`, `"`)
}

// cellValue undoes the ="007" that keeps a spreadsheet from dropping zeros, and refuses what one has destroyed.
func cellValue(cell string, line int) (string, error) {
	if strings.HasPrefix(cell, `="`) && strings.HasSuffix(cell[2:], `"`) {
		return unquote(cell[1:]), nil
	}
	if strings.Contains(cell, "E+") && roundedNumber.MatchString(strings.TrimSpace(cell)) {
		return "", lineError(line, "a spreadsheet has rounded a long number to %s: "+
			"format the column as text before you fill it, and save it again", text.Brief(cell))
	}
	return cell, nil
}

func (h *header) readRows(input io.Reader, emit func(Entry) error) error {
	const maxRow = 16 << 20
	source := &text.Metered{Reader: input}
	rows := newCSVReader(source, h.separator)
	rows.ReuseRecord = true
	for line := h.line; ; {
		source.Allowance = maxRow
		cells, err := rows.Read()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if malformed, ok := errors.AsType[*csv.ParseError](err); ok {
			return lineError(h.line+malformed.StartLine,
				"%v: put the whole value in quotes, and double each quote inside it", malformed.Err)
		}
		if errors.Is(err, text.ErrOversized) {
			return lineError(line+1, "the row is over the limit of %d MiB: is a closing quote missing?", maxRow>>20)
		}
		if err != nil {
			return err
		}
		line, _ = rows.FieldPos(0)
		line += h.line
		if !h.isRow(cells) {
			continue
		}
		item, err := h.listed(cells, line)
		if err == nil {
			err = emit(item)
		}
		if err != nil {
			return err
		}
	}
}

// isRow is false for empty rows, for decoration, and for the header of a second file that was appended.
func (h *header) isRow(cells []string) bool {
	return slices.ContainsFunc(cells, func(cell string) bool { return !isDecoration(cell) }) &&
		!slices.Equal(cells, h.columns)
}

func (h *header) listed(cells []string, line int) (Entry, error) {
	cell := func(position int) string {
		if position < 0 || position >= len(cells) {
			return ""
		}
		return cells[position]
	}
	if len(cells) > len(h.columns) && strings.TrimSpace(strings.Join(cells[len(h.columns):], "")) != "" {
		return Entry{}, lineError(line, "the row has %d values, and the header has %d: put a value that holds %q in quotes",
			len(cells), len(h.columns), h.separator)
	}
	id, err := cellValue(cell(h.id), line)
	if err != nil {
		return Entry{}, err
	}
	if strings.TrimSpace(id) == "" {
		return Entry{}, lineError(line, "the row has no id: fill it in, or remove the row")
	}
	item := Entry{ID: id, mayBePadded: true, Line: line}
	hash, err := cellValue(strings.TrimSpace(cell(h.hash)), line)
	if hash != "" && hash != "NULL" && hash != `\N` {
		item.Fields = map[string]string{HashField: hash}
	}
	return item, err
}

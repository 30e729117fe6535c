package diff

import (
	"bufio"
	"cmp"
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

func (f *ListingFile) readText(input *bufio.Reader, head []string, named bool) error {
	h, err := findHeader(head, named, f.idColumn())
	if err != nil {
		return err
	}
	if h == nil {
		f.Format = "one id a line"
		return f.readIDs(input, 0)
	}
	f.Format = "a table"
	for _, line := range head[:h.line] {
		_, _ = input.Discard(len(line) + 1) // the header may be the end of the file
	}
	if len(h.columns) == 1 {
		return f.readIDs(input, h.line)
	}
	for i, cell := range h.columns {
		if name := strings.TrimSpace(cell); i != h.id && i != h.hash && name != "" {
			f.Unread[name] = true
		}
	}
	return f.readRows(input, h)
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
func (f *ListingFile) readIDs(input io.Reader, headerLine int) error {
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
			err = f.add(Entry{ID: id, mayBePadded: true, Line: number})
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

func (f *ListingFile) readRows(input io.Reader, h *header) error {
	const maxRow = 16 << 20
	source := &text.Metered{Reader: input}
	rows := newCSVReader(source, h.separator)
	rows.ReuseRecord = true
	for line := h.line; ; {
		source.Allowance = maxRow
		cells, err := rows.Read()
		switch malformed, isMalformed := errors.AsType[*csv.ParseError](err); {
		case errors.Is(err, io.EOF):
			return nil
		case isMalformed:
			return lineError(h.line+malformed.StartLine,
				"%v: put the whole value in quotes, and double each quote inside it", malformed.Err)
		case errors.Is(err, text.ErrOversized):
			return lineError(line+1, "the row is over the limit of %d MiB: is a closing quote missing?", maxRow>>20)
		case err != nil:
			return err
		}
		line, _ = rows.FieldPos(0)
		line += h.line
		if err := f.addRow(h, cells, line); err != nil {
			return err
		}
	}
}

// addRow skips empty rows, decoration, and the header of a second file that was appended.
func (f *ListingFile) addRow(h *header, cells []string, line int) error {
	if !slices.ContainsFunc(cells, func(cell string) bool { return !isDecoration(cell) }) ||
		slices.Equal(cells, h.columns) {
		return nil
	}
	cell := func(position int) string {
		if position < 0 || position >= len(cells) {
			return ""
		}
		return cells[position]
	}
	id, idErr := cellValue(cell(h.id), line)
	hash, hashErr := cellValue(strings.TrimSpace(cell(h.hash)), line)
	entry := Entry{ID: id, mayBePadded: true, Line: line}
	switch {
	case len(cells) > len(h.columns) && strings.TrimSpace(strings.Join(cells[len(h.columns):], "")) != "":
		return lineError(line, "the row has %d values, and the header has %d: put a value that holds %q in quotes",
			len(cells), len(h.columns), h.separator)
	case idErr != nil || hashErr != nil:
		return cmp.Or(idErr, hashErr)
	case strings.TrimSpace(id) == "":
		return lineError(line, "the row has no id: fill it in, or remove the row")
	case hash != "" && hash != "NULL" && hash != `\N`:
		entry.Fields = map[string]string{HashField: hash}
	}
	return f.add(entry)
}

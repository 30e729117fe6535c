package text

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Open opens a path, where - is standard input. Name is what errors should call it.
func Open(path string) (file io.ReadCloser, name string, err error) {
	if path == "-" {
		return io.NopCloser(os.Stdin), "standard input", nil
	}
	file, err = os.Open(path)
	return file, path, err
}

// Decode reads a text file that is UTF-8, or UTF-16 with a byte order mark. Every file that users bring goes through
// it. The result is UTF-8 in which each line ends in "\n" and none begins with a byte order mark. Reading fails, with
// the line number and the likely cause, at the first bytes that are not text in the file's encoding.
func Decode(r io.Reader) io.Reader { return &decoder{source: bufio.NewReader(r)} }

// decoder waits for the first Read before it looks at the source, which may be a terminal or a pipe.
type decoder struct {
	source  *bufio.Reader
	decoded io.Reader
}

func (d *decoder) Read(p []byte) (int, error) {
	if d.decoded == nil {
		const longestSignature = 4
		head, err := d.source.Peek(longestSignature)
		if err != nil && !errors.Is(err, io.EOF) {
			return 0, err
		}
		lines := &lineChecker{line: 1, previous: '\n', contentType: http.DetectContentType(head)}
		d.decoded = transform.NewReader(transform.NewReader(d.source, unicode.BOMOverride(transform.Nop)), lines)
	}
	return d.decoded.Read(p)
}

const byteOrderMark = '\ufeff'

// lineChecker is a transformer that counts lines, unifies their ends, and stops at what is not text.
type lineChecker struct {
	transform.NopResetter
	line        int
	previous    rune
	contentType string
}

func (c *lineChecker) Transform(dst, src []byte, atEOF bool) (written, read int, err error) {
	for read < len(src) {
		r, size := utf8.DecodeRune(src[read:])
		if r == 0 || r == utf8.RuneError {
			if !atEOF && !utf8.FullRune(src[read:]) {
				return written, read, transform.ErrShortSrc
			}
			if cause := c.whyNotText(src[read:], size); cause != "" {
				return written, read, fmt.Errorf("line %d: %s", c.line, cause)
			}
		}
		if written+size > len(dst) {
			return written, read, transform.ErrShortDst
		}
		written += c.write(dst[written:], r)
		read += size
	}
	return written, read, nil
}

func (c *lineChecker) write(dst []byte, r rune) (written int) {
	previous := c.previous
	c.previous = r
	switch {
	case r == '\n' && previous == '\r':
		return 0
	case r == byteOrderMark && (previous == '\n' || previous == '\r' || previous == byteOrderMark):
		return 0 // files that were joined each bring their own
	case r == '\n' || r == '\r':
		c.line++
		r = '\n'
	}
	return utf8.EncodeRune(dst, r)
}

// whyNotText explains the NUL or the replacement character that rest begins with. It is "" if the file really holds
// a replacement character.
func (c *lineChecker) whyNotText(rest []byte, size int) string {
	switch c.contentType {
	case "application/x-gzip":
		return "the file is compressed with gzip; unpack it first, for example with gunzip"
	case "application/zip":
		return "the file is a zip archive or a spreadsheet; unpack it, or save it as plain text"
	case "text/plain; charset=utf-16le", "text/plain; charset=utf-16be":
		// The decoder has put a replacement character in the place of what it could not read.
		return "the text is not valid UTF-16; save the file again as UTF-8"
	}
	switch {
	case size > 1:
		return ""
	case bytes.IndexByte(rest, 0) >= 0:
		return "the text has NUL bytes, so it is probably UTF-16 without a byte order mark; save the file as UTF-8"
	}
	return fmt.Sprintf("the byte 0x%02X is not valid UTF-8, so the file is probably in another encoding, "+
		"such as Windows-1252; save it as UTF-8", rest[0])
}

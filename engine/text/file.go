package text

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"strings"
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
// the line number, at the first bytes that are not text.
func Decode(r io.Reader) io.Reader {
	raw := bufio.NewReader(r)
	mark, _ := raw.Peek(2) // the next read meets the error again
	lines := &lineChecker{line: 1, previous: '\n', fromUTF16: string(mark) == "\xff\xfe" || string(mark) == "\xfe\xff"}
	return transform.NewReader(transform.NewReader(raw, unicode.BOMOverride(transform.Nop)), lines)
}

const notUTF8 = "line %d: the byte 0x%02X is not valid UTF-8 text. Save the file as plain UTF-8: it may be in " +
	"Windows-1252, in UTF-16 without a byte order mark, compressed with gzip, or a zip archive such as a spreadsheet"

const endsInNUL = "line %d: a NUL byte follows some text, as in the output of find -print0 or git -z. " +
	"Leave that option out, so that each entry has a line of its own"

// lineChecker unifies the ends of lines, and counts them for its errors. The library's decoders know nothing of lines,
// and put a replacement character in the place of what they cannot read, which would change an id unnoticed.
type lineChecker struct {
	transform.NopResetter
	line      int
	previous  rune
	fromUTF16 bool
}

func (c *lineChecker) Transform(dst, src []byte, atEOF bool) (written, read int, err error) {
	for read < len(src) {
		r, size := utf8.DecodeRune(src[read:])
		switch {
		case r == utf8.RuneError && !atEOF && !utf8.FullRune(src[read:]):
			return written, read, transform.ErrShortSrc
		case written+size > len(dst):
			return written, read, transform.ErrShortDst
		case r == utf8.RuneError && c.fromUTF16:
			return written, read, fmt.Errorf("line %d: the text is not valid UTF-16; save the file again as UTF-8", c.line)
		case r == 0 && len(src)-read < 3 && !atEOF:
			return written, read, transform.ErrShortSrc
		case r == 0 && c.previous > ' ' && (len(src)-read < 3 || src[read+2] != 0): // in UTF-16 every other byte is 0
			return written, read, fmt.Errorf(endsInNUL, c.line)
		case r == utf8.RuneError && size == 1, r == 0:
			return written, read, fmt.Errorf(notUTF8, c.line, src[read])
		case r == '\n' && c.previous == '\r':
		case r == '\ufeff' && strings.ContainsRune("\r\n\ufeff", c.previous): // files that were joined each bring their own
		case r == '\n' || r == '\r':
			c.line++
			written += copy(dst[written:], "\n")
		default:
			written += utf8.EncodeRune(dst[written:], r)
		}
		c.previous = r
		read += size
	}
	return written, read, nil
}

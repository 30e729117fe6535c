package text

import (
	"fmt"
	"io"
	"strings"
	"testing"
	"testing/iotest"
	"unicode/utf16"
)

func littleEndian(s string) string {
	var encoded []byte
	for _, unit := range utf16.Encode([]rune(s)) {
		encoded = append(encoded, byte(unit), byte(unit>>8))
	}
	return string(encoded)
}

func TestDecode(t *testing.T) {
	long := strings.Repeat("é日\r\n", 5000)
	for _, c := range []struct{ name, in, want, wantErr string }{
		{name: "empty"},
		{name: "UTF-8", in: "café\n😀 \ufffd", want: "café\n😀 \ufffd"},
		{name: "CRLF", in: "a\r\n\r\nb\r\n", want: "a\n\nb\n"},
		{name: "CR only", in: "a\r\rb\r", want: "a\n\nb\n"},
		{name: "longer than a buffer", in: long, want: strings.ReplaceAll(long, "\r", "")},
		{name: "joined files with BOMs", in: "\ufeffa\r\n\ufeff\ufeffb\ufeffc", want: "a\nb\ufeffc"},
		{name: "joined UTF-16 files", in: littleEndian("\ufeffé\r\n\ufeff😀"), want: "é\n😀"},
		{name: "Windows-1252", in: "a\rb\r\ncaf\xe9 a\n", wantErr: "line 3: the byte 0xE9 is not valid UTF-8"},
		{name: "Windows-1252 after a BOM", in: "\ufeffcaf\xe9", wantErr: "line 1: the byte 0xE9"},
		{name: "cut inside a character", in: "a\n\xe6\x97", wantErr: "line 2: the byte 0xE6"},
		{name: "UTF-16 without a BOM", in: littleEndian("push a"), wantErr: "UTF-16 without a byte order mark"},
		{name: "half a surrogate pair", in: littleEndian("\ufeffa\n") + "\x00\xd8a\x00", wantErr: "line 2: the text is not"},
		{name: "find -print0", in: ".\x00./a\x00", wantErr: "find -print0"},
		{name: "git -z with one path", in: "a.txt\x00", wantErr: "git -z"},
		{name: "gzip", in: "\x1f\x8b\x08\x00\x00\x00", wantErr: "compressed with gzip"},
		{name: "spreadsheet", in: "PK\x03\x04\x14\x00", wantErr: "zip archive"},
	} {
		t.Run(c.name, func(t *testing.T) {
			for _, source := range []io.Reader{strings.NewReader(c.in), iotest.OneByteReader(strings.NewReader(c.in))} {
				got, err := io.ReadAll(Decode(source))
				if c.wantErr == "" && (err != nil || string(got) != c.want) {
					t.Errorf("got %.80q, %v; want %.80q", got, err, c.want)
				}
				if !strings.Contains(fmt.Sprint(err), c.wantErr) {
					t.Errorf("got the error %v, want %q", err, c.wantErr)
				}
			}
		})
	}
}

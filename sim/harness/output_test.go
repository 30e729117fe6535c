package harness

import (
	"slices"
	"strings"
	"testing"
)

func TestTailLines(t *testing.T) {
	tests := []struct {
		name, output string
		want         []string
	}{
		{"nothing", "", nil},
		{"fewer lines than asked for", "a\n", []string{"a"}},
		{"more lines than asked for", "a\nb\nc\nd", []string{"c", "d"}},
		{"CRLF", "a\r\nb\r\n", []string{"a", "b"}},
		{"a progress meter", "1%\r50%\r100%\n", []string{"100%"}},
		{"an escape sequence", "\x1b[2Jx\ty\n", []string{`\x1b[2Jx    y`}},
		{"more than is kept", strings.Repeat("old\n", 256<<10) + "new\n", []string{"old", "new"}},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			var output output
			_, _ = output.Write([]byte(test.output))
			if got := output.lines(2); !slices.Equal(got, test.want) {
				t.Errorf("got %q, want %q", got, test.want)
			}
		})
	}
}

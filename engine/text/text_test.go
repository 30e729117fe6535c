package text

import (
	"fmt"
	"strings"
	"testing"
	"time"
)

func TestNothingReachesTheTerminal(t *testing.T) {
	for _, c := range []struct{ name, in, want string }{
		{"printable text", "plain é 日本", "plain é 日本"},
		{"escape sequence", "\x1b[2J", `\x1b[2J`},
		{"line ends and tab", "a\r\nb\t", `a\r\nb\t`},
		{"C1 control and direction override", "\u009b1m\u202e", `\u009b1m\u202e`},
		{"invalid bytes", "\xff\x9b", `\xff\x9b`},
	} {
		t.Run(c.name, func(t *testing.T) {
			if got := Safe(c.in); got != c.want {
				t.Errorf("Safe gives %s, want %s", got, c.want)
			}
			var line strings.Builder
			err := WriteJSON(&line, c.in)
			if err != nil || strings.ContainsAny(line.String(), "\x1b\r\u009b") {
				t.Errorf("WriteJSON gives %q, %v; want no control characters", line.String(), err)
			}
		})
	}
}

func TestDurations(t *testing.T) {
	for in, want := range map[string]time.Duration{
		"0":     0,
		"90s":   90 * time.Second,
		"7D":    168 * time.Hour,
		"1d12h": 36 * time.Hour,
		"0.5d":  12 * time.Hour,
		"1m1ms": time.Minute + time.Millisecond,
	} {
		t.Run(in, func(t *testing.T) {
			got, err := ParseDuration(in)
			again, _ := ParseDuration(Duration(got))
			if err != nil || got != want || again != want {
				t.Errorf("got %v (%v), and %v after writing it; want %v", got, err, again, want)
			}
		})
	}
	for _, in := range []string{"", "4", "-1h", "d", "1h1d", "999999d", "soon"} {
		t.Run(fmt.Sprintf("refuses %q", in), func(t *testing.T) {
			if got, err := ParseDuration(in); err == nil {
				t.Errorf("got %v, want an error", got)
			}
		})
	}
}

func TestChoose(t *testing.T) {
	for _, c := range []struct{ name, word, want, wantErr string }{
		{name: "other case and dash", word: "Not-Modified", want: "NOT_MODIFIED"},
		{name: "swapped letters", word: "psuh", wantErr: "did you mean push?"},
		{name: "beginning", word: "not", wantErr: "did you mean not_modified?"},
		{name: "nothing near", word: "xyzzy", wantErr: "choose from push, poll"},
	} {
		t.Run(c.name, func(t *testing.T) {
			got, err := Choose("word", c.word, []string{"push", "poll", "NOT_MODIFIED"})
			if got != c.want || !strings.Contains(fmt.Sprint(err), c.wantErr) {
				t.Errorf("got %q, %v; want %q, %q", got, err, c.want, c.wantErr)
			}
		})
	}
}

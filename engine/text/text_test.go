package text

import (
	"strings"
	"testing"
	"time"
)

func TestNothingReachesTheTerminal(t *testing.T) {
	for in, want := range map[string]string{
		"plain é 日本":     "plain é 日本",
		"\x1b[2J":        `\x1b[2J`,
		"a\r\nb\t":       `a\r\nb\t`,
		"\u009b1m\u202e": `\u009b1m\u202e`,
		"\xff\x9b":       `\xff\x9b`,
	} {
		var line strings.Builder
		if err := WriteJSON(&line, in); err != nil || strings.ContainsAny(line.String(), "\x1b\r\u009b") || Safe(in) != want {
			t.Errorf("Safe(%q) = %s, and as JSON %q", in, Safe(in), line.String())
		}
	}
}

func TestDurations(t *testing.T) {
	for in, want := range map[string]time.Duration{
		"0": 0, "90s": 90 * time.Second, "7D": 168 * time.Hour, "1d12h": 36 * time.Hour, "0.5d": 12 * time.Hour, "1m1ms": time.Minute + time.Millisecond,
	} {
		got, err := ParseDuration(in)
		again, _ := ParseDuration(Duration(got))
		if err != nil || got != want || again != want {
			t.Errorf("%s reads as %v (%v), and again as %v", in, got, err, again)
		}
	}
	for _, in := range []string{"", "4", "-1h", "d", "1h1d", "999999d", "soon"} {
		if d, err := ParseDuration(in); err == nil {
			t.Errorf("%q reads as %v", in, d)
		}
	}
}

func TestChoose(t *testing.T) {
	choices := []string{"push", "poll", "NOT_MODIFIED"}
	for word, want := range map[string]string{"psuh": "did you mean push?", "not": "did you mean not_modified?", "xyzzy": "choose from push, poll"} {
		if _, err := Choose("word", word, choices); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: %v", word, err)
		}
	}
	if got, err := Choose("word", "Not-Modified", choices); got != "NOT_MODIFIED" {
		t.Errorf("got %q, %v", got, err)
	}
}

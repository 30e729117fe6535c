package explain

import (
	"strings"
	"testing"

	"github.com/indexq/indexq/engine/cloudsearch"
)

func TestAFieldChangeShowsTheDifference(t *testing.T) {
	long := strings.Repeat("x", 200)
	for _, c := range []struct {
		name          string
		before, after []string
		want          string
	}{
		{"a new field", nil, []string{"a b"}, `none → "a b"`},
		{"a long list", []string{"a", "b", "c", "d"}, []string{"a", "b", "c", "e"}, "added e; removed d"},
		{"a long text", []string{long + "1"}, []string{long + "2"}, "…" + long[:20] + "1 → …" + long[:20] + "2"},
		{"an escape sequence", []string{"a"}, []string{"\x1b[2J"}, `a → "\x1b[2J"`},
	} {
		t.Run(c.name, func(t *testing.T) {
			if got := fieldChange(c.before, c.after); got != c.want {
				t.Errorf("got %q, want %q", got, c.want)
			}
		})
	}
}

func TestLongOrBinaryContentIsSummarized(t *testing.T) {
	for _, c := range []struct{ name, content, wantEnd string }{
		{"short", "hello", "hello"},
		{"long", strings.Repeat("é", 2000), "é… (4,000 bytes in all)"},
		{"binary", "\xff\xd8", "(2 bytes, not text)"},
	} {
		t.Run(c.name, func(t *testing.T) {
			fields := DocumentFields(&cloudsearch.Document{Content: &cloudsearch.Content{InlineContent: []byte(c.content)}})
			if got := fields[0].Values[0]; !strings.HasSuffix(got, c.wantEnd) {
				t.Errorf("got %q, want it to end in %q", got, c.wantEnd)
			}
		})
	}
}

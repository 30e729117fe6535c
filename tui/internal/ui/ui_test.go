package ui

import (
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"
	"unicode"

	"github.com/charmbracelet/x/ansi"
)

// The two ways in which terminals measure a grapheme cluster.
var terminals = map[string]func(cluster string) int{
	"by cluster": ansi.StringWidth,
	"by code point": func(cluster string) (width int) {
		for _, r := range cluster {
			if !unicode.In(r, unicode.Mn, unicode.Me, unicode.Cf) {
				width += max(1, ansi.StringWidth(string(r)))
			}
		}
		return width
	},
}

// borderColumns follows a line as a terminal would, and returns the columns in which it draws │.
func borderColumns(line string, measure func(string) int) (columns []int) {
	column := 1
	for line != "" {
		var piece string
		piece, _, line = cut(line)
		switch sequence, isEscape := strings.CutPrefix(piece, "\x1b["); {
		case isEscape && strings.HasSuffix(sequence, "G"):
			column, _ = strconv.Atoi(strings.TrimSuffix(sequence, "G"))
		case isEscape:
		case piece == "│":
			columns = append(columns, column)
			column++
		default:
			column += measure(piece)
		}
	}
	return columns
}

func TestBordersStayInPlaceOnEveryTerminal(t *testing.T) {
	cases := []struct{ name, text string }{
		{"Hindi", "हिन्दी/दस्तावेज़-किताब.md"},
		{"Tamil", "தமிழ்/கோப்பு-பெயர்.txt"},
		{"Thai", "ไทย/เอกสารน้ำที่สำคัญ.pdf"},
		{"Bengali", "বাংলা/প্রতিবেদন-ক্ষেত্র.doc"},
		{"Turkish", "Türkçe/İstanbul-ığş.md"},
		{"Spanish", "español/año-nin\u0303o.md"},
		{"hearts", "❤️love❤️"},
		{"flags and skin tones", "🇹🇷 👍🏽 1️⃣"},
		{"Japanese", "日本語のファイル"},
	}
	for _, c := range cases {
		for terminal, measure := range terminals {
			t.Run(c.name+" "+terminal, func(t *testing.T) {
				for width := 8; width < 40; width++ {
					contents := append(Wrap(width-BoxColumns, c.text), c.text, ShortenOne(c.text, width-BoxColumns))
					for _, content := range contents {
						line := Pin(Box{}.Draw([]string{content}, width, 3)[1])
						got, want := borderColumns(line, measure), []int{1, width}
						if !slices.Equal(got, want) || ansi.StringWidth(line) != width {
							t.Fatalf("%q has its borders at %v and measures %d, want %v", line, got, ansi.StringWidth(line), want)
						}
					}
				}
			})
		}
	}
}

func TestShortenKeepsWhatDiffers(t *testing.T) {
	const shared = "sites/engineering/Shared Documents/"
	cases := []struct {
		name  string
		names []string
		keeps []string // one for each name
	}{
		{"in the middle", []string{shared + "q1/report final.pdf", shared + "q2/report final.pdf"}, []string{"q1", "q2"}},
		{"at the end", []string{"FullTraversal||QueueA", "FullTraversal||QueueB"}, []string{"A", "B"}},
		{"at the start", []string{"1/" + shared + "final.pdf", "2/" + shared + "final.pdf"}, []string{"1/", "2/"}},
		{
			"in two places",
			[]string{"a/" + shared + "1/x.pdf", "a/" + shared + "2/x.pdf", "b/" + shared + "1/x.pdf"},
			[]string{"1", "2", "b"},
		},
		{"inside a letter", []string{shared + "किताब/रिपोर्ट.md", shared + "कीताब/रिपोर्ट.md"}, []string{"कि", "की"}},
	}
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			for width := 14; width < 60; width++ {
				for i, got := range Shorten(c.names, width) {
					if Width(got) > width || !strings.Contains(got, c.keeps[i]) {
						t.Fatalf("at width %d got %q, want it to fit and to keep %q", width, got, c.keeps[i])
					}
				}
			}
		})
	}
}

func TestChart(t *testing.T) {
	cases := []struct {
		name   string
		values []int // one an hour
		want   []string
	}{
		{"small values fill the height", []int{1, 1, 2, 0, 0}, []string{
			"2┤       ████",
			" │       ████",
			"1┤███████████",
			" │███████████",
			"0└┬───────┬───────",
			"  0s      2h",
		}},
		{"a peak does not flatten the rest", []int{256, 256, 4, 16, 16}, []string{
			"256┤██████",
			" 64┤██████",
			" 16┤██████    ████",
			"  4┤██████████████",
			"  0└┬──────┬──────",
			"    0s     2h",
		}},
	}
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			chart := Chart{Glyphs: []string{"█"}}
			for hour, value := range c.values {
				chart.Samples = append(chart.Samples, Sample{At: time.Duration(hour) * time.Hour, Values: []int{value}})
			}
			got, want := strings.Join(chart.Draw(22, 8)[1:], "\n"), strings.Join(Box{}.Draw(c.want, 22, 8)[1:], "\n")
			if got != want {
				t.Errorf("got:\n%s\nwant:\n%s", got, want)
			}
		})
	}
}

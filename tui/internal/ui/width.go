package ui

import (
	"strings"
	"unicode"

	"github.com/charmbracelet/x/ansi"
)

// Terminals disagree on the width of much of the world's text. Some measure a whole grapheme cluster, so that कि takes
// one cell and ❤️ two. Others, tmux among them, add up its code points, which gives two and one. No terminal can be
// asked without a wait, so the layout reserves the larger width, and Pin then tells the terminal in which column to
// go on after such text.

// filler stands for a reserved cell while a screen is laid out. It is one cell wide, and text.Safe keeps it out of
// users' text.
const filler = "\ue000"

// disputed is false for the characters whose width all terminals agree on: Latin letters and what the boxes use.
func disputed(r rune) bool {
	return r >= 0x300 && (r < 0x2010 || r > 0x25ff) && r != '✓' && r != '✗'
}

func codePointWidth(cluster string) (width int) {
	for _, r := range cluster {
		if !unicode.In(r, unicode.Mn, unicode.Me, unicode.Cf) {
			width += max(1, ansi.StringWidth(string(r)))
		}
	}
	return width
}

// cut returns the first grapheme cluster or escape sequence of s, and its width as a cluster.
func cut(s string) (first string, width int, rest string) {
	if s[0] != ansi.ESC {
		// DecodeSequence would part an ASCII letter or digit from the marks that follow it.
		first, width = ansi.FirstGraphemeCluster(s, ansi.GraphemeWidth)
		return first, width, s[len(first):]
	}
	first, width, size, _ := ansi.DecodeSequence(s, ansi.NormalState, nil)
	return first, width, s[max(size, 1):]
}

// reserve puts fillers before each cluster that some terminals draw wider. Doing so again changes nothing.
func reserve(s string) string {
	if !strings.ContainsFunc(s, disputed) {
		return s
	}
	var out strings.Builder
	fillers := 0
	for s != "" {
		cluster, width, rest := cut(s)
		if cluster == filler {
			fillers++
		} else {
			if strings.ContainsFunc(cluster, disputed) {
				out.WriteString(strings.Repeat(filler, max(0, codePointWidth(cluster)-width-fillers)))
			}
			fillers = 0
		}
		out.WriteString(cluster)
		s = rest
	}
	return out.String()
}

// measurement is a text with its fillers, and the cells that it takes.
type measurement struct {
	reserved string
	width    int
}

var measurements = memo(func(s string, _ struct{}) measurement {
	s = reserve(s)
	return measurement{s, ansi.StringWidth(s)}
})

func measure(s string) measurement { return measurements(s, struct{}{}) }

// Width returns the cells that s takes in the layout.
func Width(s string) int { return measure(s).width }

// Pin finishes a line for the terminal: whatever follows text of disputed width starts in the column meant for it.
func Pin(line string) string {
	if !strings.ContainsFunc(line, disputed) {
		return line
	}
	var out strings.Builder
	column := 1
	for line = reserve(line); line != ""; {
		run, width, rest := cutDisputed(line)
		if run == "" {
			run, width, rest = cut(line)
			out.WriteString(run)
		} else {
			// The spaces keep the line's measured width exact, which Bubble Tea relies on.
			out.WriteString(strings.Repeat(" ", strings.Count(run, filler)))
			out.WriteString(ansi.CursorHorizontalAbsolute(column) + ansi.EraseCharacter(max(width, 1)))
			out.WriteString(strings.ReplaceAll(run, filler, ""))
			out.WriteString(ansi.CursorHorizontalAbsolute(column + width))
		}
		column += width
		line = rest
	}
	return out.String()
}

// cutDisputed returns the clusters of disputed width that s begins with. A word stays whole, so its letters join up.
func cutDisputed(s string) (run string, width int, rest string) {
	for rest = s; rest != ""; {
		cluster, clusterWidth, after := cut(rest)
		if !strings.ContainsFunc(cluster, disputed) {
			break
		}
		width += clusterWidth
		rest = after
	}
	return s[:len(s)-len(rest)], width, rest
}

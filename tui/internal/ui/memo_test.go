package ui

import (
	"strings"
	"testing"

	"github.com/charmbracelet/lipgloss"
	"github.com/muesli/termenv"
)

func TestMemo(t *testing.T) {
	type question struct {
		text  string
		times int
	}
	long := strings.Repeat("x", memoBytes)
	cases := []struct {
		name      string
		questions []question
		computed  int
	}{
		{"a repeat is remembered", []question{{"a", 2}, {"b", 2}, {"a", 2}}, 2},
		{"another option is another question", []question{{"a", 2}, {"a", 3}}, 2},
		{"a full memo forgets", []question{{"a", 2}, {long, 1}, {"b", 2}, {"a", 2}}, 4},
	}
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			computed := 0
			repeated := memo(func(text string, times int) string {
				computed++
				return strings.Repeat(text, times)
			})
			for _, q := range c.questions {
				if got, want := repeated(q.text, q.times), strings.Repeat(q.text, q.times); got != want {
					t.Errorf("got %.20q, want %.20q", got, want)
				}
			}
			if computed != c.computed {
				t.Errorf("got %d computations, want %d", computed, c.computed)
			}
		})
	}
}

func TestStyleFollowsTheColorProfile(t *testing.T) {
	before := lipgloss.ColorProfile()
	t.Cleanup(func() { lipgloss.SetColorProfile(before) })
	cases := []struct {
		name    string
		profile termenv.Profile
		want    string
	}{
		{"no colour", termenv.Ascii, "a"},
		{"16 colours", termenv.ANSI, "\x1b[1;31ma\x1b[0m"},
	}
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			lipgloss.SetColorProfile(c.profile)
			if got := Bad.Bold(true).Render("a"); got != c.want {
				t.Errorf("got %q, want %q", got, c.want)
			}
		})
	}
}

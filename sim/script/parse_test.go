package script

import (
	"io"
	"slices"
	"strings"
	"testing"
	"unicode/utf16"

	"github.com/indexq/indexq/engine"
	"github.com/indexq/indexq/engine/text"
)

func TestMistakesNameTheLineAndTheNearestWord(t *testing.T) {
	for line, want := range map[string]string{
		"psuh a":                  "did you mean push?",
		"push a qeue=A":           "did you mean queue?",
		"push a type=modifed":     "did you mean modified?",
		"poll status=error,new":   "did you mean new_item?",
		"list reservd":            "did you mean reserved?",
		"set reservations 1h":     "did you mean reservation?",
		"expect refused NOTFOUND": "did you mean not_found?",
		"push":                    "push needs an id",
		"push queue=A":            "push needs an id",
		"push a b":                `unexpected argument "b"`,
		"push a queue=A queue=B":  "given twice",
		`push "a`:                 "not closed",
		"advance 4":               "not a duration",
		"poll limit=many":         "whole number",
		"list queue":              "needs a value",
		"fault delay":             "need for=",
		"break status=error":      "unknown filter word",
		"restore {":               "record 1",
	} {
		_, err := Parse(strings.NewReader("push fine\n\n" + line))
		if err == nil || !strings.HasPrefix(err.Error(), "line 3: ") || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: %v", line, err)
		}
	}
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	const clean = "push a#1 queue=\"x y\" type=modified\npush k=v\npoll queue=\"x y\" status=new_item\nexpect polled a#1\nexpect k=v status=new_item\nlist\n"
	wide := []byte{0xff, 0xfe}
	for _, unit := range utf16.Encode([]rune(clean)) {
		wide = append(wide, byte(unit), byte(unit>>8))
	}
	outcome := func(script string) (lines []string) {
		for _, r := range run(t, newWorld(t, engine.Options{}).NewSession(), script) {
			lines = append(lines, r.Lines()...)
		}
		return lines
	}
	for name, script := range map[string]string{
		"CRLF": strings.ReplaceAll(clean, "\n", "\r\n"), "CR": strings.ReplaceAll(clean, "\n", "\r"), "BOM": "\ufeff" + clean, "UTF-16": string(wide),
		"spacing":     strings.ReplaceAll(clean, "\n", "  # note\n\n\t"),
		"letter case": strings.NewReplacer("push", "PUSH", "queue=", "Queue=", "modified", "Modified", "new_item", "NEW_ITEM", "polled", "Polled").Replace(clean),
	} {
		if got := outcome(script); !slices.Equal(got, outcome(clean)) {
			t.Errorf("%s: %q", name, got)
		}
	}
}

// endless repeats a text for ever.
type endless string

func (e endless) Read(p []byte) (int, error) { return copy(p, e), nil }

func TestOversizedScriptsAreRefused(t *testing.T) {
	for limit, source := range map[string]io.Reader{
		"64 MiB":                                endless(strings.Repeat("#", 999) + "\n"),
		"line 2: it is over the limit of 1 MiB": strings.NewReader("poll\npush " + strings.Repeat("a", maxLine)),
	} {
		if _, err := Parse(source); err == nil || !strings.Contains(err.Error(), limit) {
			t.Errorf("%s: %v", limit, err)
		}
	}
}

func FuzzParseLine(f *testing.F) {
	for _, seed := range []string{`push "a b" queue=A payload="\x1b"`, "expect count=1 !ready", "fault drop rate=0.5", "revert 1-3 5", `choice x a absent because=y`, `source ""`} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, line string) {
		if c, err := ParseLine(line); err == nil {
			if again, err := ParseLine(c.Text); err != nil || again.Text != c.Text || text.Safe(c.Text) != c.Text {
				t.Errorf("%q is written %q, which reads as %q, %v", line, c.Text, again.Text, err)
			}
		}
		if words, err := split("push " + text.Word(line) + " payload=" + text.Word(line)); err != nil || len(words) != 3 || words[1].value != line || words[2].value != line {
			t.Errorf("%q does not stay one word: %v, %v", line, words, err)
		}
	})
}

func TestComplete(t *testing.T) {
	for line, want := range map[string]string{
		"pus": "push", "push d": "push doc", "push a type=req": "push a type=requeue", "poll queue=": `poll queue="x y"`,
		"list res": "list reserved", "set acc": "set accepted-hold", "break op=sw": "break op=sweep",
	} {
		if lines, _ := Complete(line, []string{"doc"}, []string{"x y"}); len(lines) == 0 || lines[0] != want {
			t.Errorf("%s: %q", line, lines)
		}
	}
}

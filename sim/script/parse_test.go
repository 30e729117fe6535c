package script

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"unicode/utf16"

	"github.com/indexq/indexq/engine/text"
)

func TestMistakesNameTheLineAndTheNearestWord(t *testing.T) {
	for _, c := range []struct{ line, want string }{
		{"psuh a", "did you mean push?"},
		{"push a qeue=A", "did you mean queue?"},
		{"push a type=modifed", "did you mean modified?"},
		{"poll status=error,new", "did you mean new_item?"},
		{"list reservd", "did you mean reserved?"},
		{"set reservations 1h", "did you mean reservation?"},
		{"expect refused NOTFOUND", "did you mean not_found?"},
		{"push", "push needs an id"},
		{"push queue=A", "push needs an id"},
		{"push a b", `unexpected argument "b"`},
		{"push 'a b'", "the quotation marks in 'a are part of the value"},
		{"push a queue=A queue=B", "given twice"},
		{"push a queue=A label=B", "given twice"},
		{`push "a`, "not closed"},
		{`push "a"b`, "must be followed by a space"},
		{"push \"caf\xe9 a\"", "not valid UTF-8"},
		{"advance 4", "not a duration"},
		{"poll limit=many", "whole number"},
		{"list queue", "needs a value"},
		{"expect", "needs something to check"},
		{"fault delay", "need for="},
		{"break status=error", "unknown filter word"},
		{"restore {", "record 1"},
		{"revert 3 1", "rising numbers"},
		{"index a document={", "document= is not valid"},
		{"rule P99", "unknown rule"},
		{"pause 4h", "use advance"},
		{"speed NaN", "must be a number from"},
	} {
		t.Run(c.line, func(t *testing.T) {
			_, err := Parse(strings.NewReader("push fine\n\n" + c.line))
			if got := fmt.Sprint(err); !strings.HasPrefix(got, "line 3: ") || !strings.Contains(got, c.want) {
				t.Errorf("got %s, want line 3 and %q", got, c.want)
			}
		})
	}
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	clean := lines(`push a#1 queue="x y" type=modified;push k=v;poll queue="x y" status=new_item;` +
		"expect polled a#1;expect k=v status=new_item;list;")
	wide := []byte{0xff, 0xfe}
	for _, unit := range utf16.Encode([]rune(clean)) {
		wide = append(wide, byte(unit), byte(unit>>8))
	}
	otherCase := strings.NewReplacer(
		"push", "PUSH", "queue=", "Queue=", "modified", "Modified", "new_item", "NEW_ITEM", "polled", "Polled")
	outcome := func(t *testing.T, source string) (printed []string) {
		for _, r := range run(t, newTestSession(t), source) {
			printed = append(printed, r.Lines()...)
		}
		return printed
	}
	want := outcome(t, clean)
	for _, c := range []struct{ name, source string }{
		{"CRLF", strings.ReplaceAll(clean, "\n", "\r\n")},
		{"CR", strings.ReplaceAll(clean, "\n", "\r")},
		{"BOM", "\ufeff" + clean},
		{"joined files with BOMs", "\ufeff" + strings.ReplaceAll(clean, "\n", "\n\ufeff")},
		{"UTF-16", string(wide)},
		{"spacing", strings.ReplaceAll(clean, "\n", "  # note\n\n\t")},
		{"letter case", otherCase.Replace(clean)},
	} {
		t.Run(c.name, func(t *testing.T) {
			if got := outcome(t, c.source); !slices.Equal(got, want) {
				t.Errorf("got %q, want %q", got, want)
			}
		})
	}
}

// endless repeats a text for ever.
type endless string

func (e endless) Read(p []byte) (int, error) { return copy(p, e), nil }

func TestOversizedScriptsAreRefused(t *testing.T) {
	for _, c := range []struct {
		name   string
		source io.Reader
		want   string
	}{
		{"script", endless(strings.Repeat("#", 999) + "\n"), "64 MiB"},
		{"line", strings.NewReader("poll\npush " + strings.Repeat("a", maxLine)), "line 2: it is over the limit of 1 MiB"},
	} {
		t.Run(c.name, func(t *testing.T) {
			_, err := Parse(c.source)
			wantContains(t, fmt.Sprint(err), c.want)
		})
	}
}

func TestCheckPanes(t *testing.T) {
	names := []string{"queues", "sim"}
	must(t, CheckPanes(mustParse(t, lines("show Queues; show simulator; poll")), names))
	err := CheckPanes(mustParse(t, lines("poll; show queus")), names)
	wantContains(t, fmt.Sprint(err), "line 2: unknown pane queus; did you mean queues?")
}

func FuzzParseLine(f *testing.F) {
	for _, seed := range []string{
		`push "a b" queue=A payload="\x1b"`, "expect count=1 !ready", "fault drop rate=0.5", "revert 1-3 5",
		`choice x a absent because=y`, `source ""`, `index a document="{}"`, "speed 2", "push 'a'",
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, line string) {
		if c, err := ParseLine(line); err == nil {
			if again, err := ParseLine(c.Text); err != nil || again.Text != c.Text || text.Safe(c.Text) != c.Text {
				t.Errorf("%q is written %q, which reads as %q, %v", line, c.Text, again.Text, err)
			}
		}
		words, err := split("push " + text.Word(line) + " payload=" + text.Word(line))
		if err != nil || len(words) != 3 || words[1].value != line || words[2].value != line {
			t.Errorf("%q does not stay one word: %v, %v", line, words, err)
		}
	})
}

// FuzzRun runs whatever parses. The store must stay sound, and all that is printed must be safe.
func FuzzRun(f *testing.F) {
	for _, name := range []string{"debugging", "delete", "traversal"} {
		source, err := os.ReadFile(filepath.Join("testdata", name+".iq"))
		must(f, err)
		f.Add(string(source))
	}
	f.Fuzz(func(t *testing.T, source string) {
		commands, _ := Parse(strings.NewReader(source))
		commands = slices.DeleteFunc(commands, func(c Command) bool { return c.Verb == "held" }) // it may wait
		s := newTestSession(t)
		s.remote = true // so it touches no file
		must(t, s.RunAll(t.Context(), commands, func(r Result) error {
			for _, line := range slices.Concat(r.Text, r.Guesses, r.Warnings) {
				if text.Safe(line) != line {
					t.Errorf("%s says %q, which is not safe to print", r.Command, line)
				}
			}
			return nil
		}))
	})
}

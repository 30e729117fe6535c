package workbench

import (
	"encoding/base64"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	tea "github.com/charmbracelet/bubbletea"

	"github.com/indexq/indexq/engine"
	"github.com/indexq/indexq/sim/app"
	"github.com/indexq/indexq/tui/internal/panes"
)

func TestAKeyHasOneMeaning(t *testing.T) {
	meanings := map[string]string{}
	for _, group := range KeyGroups() {
		for _, action := range group.Actions {
			if action.Names == "space n" {
				continue // it acts on the lesson's own store
			}
			for _, name := range strings.Fields(action.Names) {
				meaning := action.Meaning
				if other, seen := meanings[name]; seen && other != meaning {
					t.Errorf("%s: %q means %q, and elsewhere %q", group.Name, name, meaning, other)
				}
				meanings[name] = meaning
			}
		}
	}
	if meaning, bound := meanings["y"]; bound {
		t.Errorf("y means %q, want it only to confirm", meaning)
	}
}

func TestTheKeysOfOnePaneChangeNothingOnAnother(t *testing.T) {
	const queueKeys, traversalKeys = "poiIeExdfrU", "tamD!%O"
	for tab := range panes.Tabs {
		t.Run(tab.String(), func(t *testing.T) {
			foreign := map[panes.Tab]string{panes.Queues: traversalKeys, panes.Traversal: queueKeys}[tab]
			if foreign == "" {
				foreign = queueKeys + traversalKeys
			}
			d := start(t, Options{Sample: true})
			seq, memory := d.app.Engine.Seq(), d.app.Memory()
			d.keys(digit(tab))
			for _, pressed := range foreign {
				d.keys(string(pressed) + "y")
				d.sees(string(pressed) + " does nothing on this pane")
			}
			if d.app.Engine.Seq() != seq || d.app.Memory() != memory {
				t.Errorf("the newest call is %d, want %d and the repository unchanged", d.app.Engine.Seq(), seq)
			}
		})
	}
}

func TestNoKeyActsBehindTheTooSmallNotice(t *testing.T) {
	cases := []struct{ name, before, behind string }{
		{"sweep and confirm", "", "xy"},
		{"a confirmation that was open", "x", "y"},
		{"a prompt that was open", ":reset", "<enter>"},
		{"a traversal that was playing", "2A", ""},
	}
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			d := withItems(t, 3)
			d.keys(c.before)
			d.resize(50, 10)
			d.keys(c.behind)
			d.wait(20)
			d.sees("too small")
			d.resize(80, 24)
			d.script("expect count=3")
		})
	}
}

func TestLongIDsCanBeToldApart(t *testing.T) {
	const folder = "push sites%%2Fengineering%%2FShared%%20Documents%%2Fq%d%%2Freport%%20final.pdf"
	for _, size := range [][2]int{{60, 18}, {80, 24}, {140, 40}} {
		for _, tab := range []string{"1", "2", "3", "6"} {
			t.Run(fmt.Sprint(size, " pane ", tab), func(t *testing.T) {
				d := start(t, Options{})
				d.script(numbered(folder+" queue=FullTraversal||QueueA", 3))
				d.resize(size[0], size[1])
				d.keys(tab + "/sites<enter>")
				d.sees("q0", "q1", "q2")
			})
		}
	}
}

func TestPaste(t *testing.T) {
	cases := []struct{ name, keys, pasted, expect, sees string }{
		{"a line with its end", "p", "doc\n", "expect doc status=new_item", ""},
		{"a Windows line at the prompt", ":push ", "doc\r\n", "expect doc status=new_item", ""},
		{"several lines", ":", "push a\npush b", "expect count=1", "nothing was pasted"},
		{"outside a field", "", "xy", "expect count=1", ""},
	}
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			d := withItems(t, 1)
			d.keys(c.keys)
			must(t, d.send(tea.KeyMsg{Type: tea.KeyRunes, Runes: []rune(c.pasted), Paste: true}))
			d.sees(c.sees)
			d.keys("<enter>")
			d.script(c.expect)
		})
	}
}

func TestCopy(t *testing.T) {
	cases := []struct{ name, keys, want string }{
		{"an id, decoded", "c", "docs/a b"},
		{"a call", "3c", "index docs%2Fa%20b"},
		{"a finding", "4c", "dropped-label in demo"},
	}
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			d := start(t, Options{})
			var written strings.Builder
			d.model.Terminal = &written
			d.script("push docs%2Fa%20b queue=A\nindex docs%2Fa%20b")
			d.wait(1)
			d.keys(c.keys)
			encoded := strings.TrimSuffix(strings.TrimPrefix(written.String(), "\x1b]52;c;"), "\a")
			if got, err := base64.StdEncoding.DecodeString(encoded); err != nil || !strings.HasPrefix(string(got), c.want) {
				t.Errorf("the terminal got %q, which holds %q; want OSC 52 with %q", written.String(), got, c.want)
			}
		})
	}
}

// clickOn presses the left button on the first place where a text shows.
func (d driver) clickOn(text string) {
	d.t.Helper()
	d.sees(text)
	for y, line := range strings.Split(d.screen(), "\n") {
		if before, _, found := strings.Cut(line, text); found {
			click := tea.MouseMsg{X: len([]rune(before)), Y: y, Button: tea.MouseButtonLeft}
			must(d.t, d.send(click))
			return
		}
	}
}

func TestMouse(t *testing.T) {
	cases := []struct {
		name     string
		clicks   []string
		wheel    int
		cursorOn string
	}{
		{name: "an item", clicks: []string{"item-003"}, cursorOn: "item-003"},
		{name: "a label", clicks: []string{"A    "}, cursorOn: "A   "},
		{name: "a tab and a call", clicks: []string{"Calls", "item-001"}, cursorOn: "item-001"},
		{name: "a tab and a document", clicks: []string{"Traversal", "item-002"}, cursorOn: "item-002"},
		{name: "the wheel", wheel: 4, cursorOn: "item-004"},
	}
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			d := withItems(t, 6)
			d.keys(":break op=sweep<enter>") // its banner moves the rows
			for _, text := range c.clicks {
				d.clickOn(text)
			}
			for range c.wheel {
				must(t, d.send(tea.MouseMsg{Button: tea.MouseButtonWheelDown}))
			}
			d.cursorOn(c.cursorOn)
		})
	}
}

func TestCtrlZSuspends(t *testing.T) {
	commands := withItems(t, 1).hold(tea.KeyMsg{Type: tea.KeyCtrlZ})
	if !slices.ContainsFunc(commands, func(c tea.Cmd) bool { return c() == tea.SuspendMsg{} }) {
		t.Errorf("got %d commands, want one that suspends", len(commands))
	}
}

func TestTheWelcomeNamesOnlyKeysThatWork(t *testing.T) {
	named := regexp.MustCompile(`(?:Press|,|or|and) (\S) (?:to|for) `)
	for tab := range panes.Tabs {
		t.Run(tab.String(), func(t *testing.T) {
			d := start(t, Options{Sample: true})
			d.model.Current.Front = tab
			d.model.layOut()
			var bound []string
			for _, action := range d.model.actions() {
				bound = append(bound, strings.Fields(action.Label())...)
			}
			for _, match := range named.FindAllStringSubmatch(strings.Join(d.model.Current.Explanation().Lines, " "), -1) {
				if !slices.Contains(bound, match[1]) {
					t.Errorf("the panel names %q, want only keys of this pane", match[1])
				}
			}
		})
	}
}

func TestHabits(t *testing.T) {
	sample := Options{Sample: true}
	playAll(t, []scenario{
		{name: "a filter narrows while it is typed, in any case", options: sample, steps: []step{
			{keys: "/SALES", sees: see("sales/deck.ppt"), seesNo: see("eng/")},
			{keys: "<esc>", sees: see("eng/")},
		}},
		{name: "a filter finds the row in the traversal", options: sample, steps: []step{
			{keys: "2/roadmap<enter>", cursorOn: "eng/roadmap.md"},
		}},
		{name: "an id is found in either spelling", items: 30, steps: []step{
			{script: "push zz%2Fa%20b queue=A", keys: "/zz/a<enter>", cursorOn: "zz/a b"},
			{keys: "<esc>g/zz%2Fa<enter>", cursorOn: "zz/a b"},
			{keys: "<esc>gJzz/a<enter>", cursorOn: "zz/a b"},
			{keys: `:delete "zz/a b"<enter>`, sees: see("It would remove 1 item")},
		}},
		{name: "tab and shift-tab go round", steps: []step{
			{keys: "<tab>", sees: see("[2 Traversal]")},
			{keys: "<shift+tab><shift+tab>", sees: see("[5 Sim]")},
		}},
		{name: "the tabs skip no digit", steps: []step{{keys: "7", sees: see("5 Sim  6 Access [7 Runs]")}}},
		{name: "the help can be searched", steps: []step{
			{keys: "?/CRASH", sees: see("crash the worker"), seesNo: see("poll a label")},
		}},
		{name: "the panel follows the pane", options: sample, steps: []step{
			{keys: "o<enter>", sees: see("Returned 1 item")},
			{keys: "2", sees: see("A traversal pushes"), seesNo: see("Returned 1 item")},
		}},
		{name: "a traversal says why it removes a pushed id", options: sample, steps: []step{
			{keys: "pmine<enter>2t", expect: "expect mine absent", sees: see("Deleted mine: the traversal polled it")},
		}},
		{name: "a document added in the traversal stays", options: sample, steps: []step{
			{keys: "2amine<enter>tt", expect: "expect mine status=accepted"},
		}},
	})
}

func TestThePreviewBesideTheCalls(t *testing.T) {
	d := withItems(t, 3)
	d.resize(140, 40)
	d.keys("3k")
	d.sees("Call 2", "command       push item-001")
}

func TestQuittingAsksOnlyWhenWorkWouldBeLost(t *testing.T) {
	for _, c := range []struct {
		name, keys   string
		onDisk, asks bool
	}{
		{name: "nothing done", keys: "q"},
		{name: "only looked", keys: "3:why a<enter>q"},
		{name: "a change", keys: ":push a<enter>q", asks: true},
		{name: "a change, and the command quit", keys: ":push a<enter>:quit<enter>", asks: true},
		{name: "a change, and then a lesson", keys: ":push a<enter>L<enter>q", asks: true},
		{name: "a caption", keys: ":caption Hello<enter>q", asks: true},
		{name: "saved", keys: ":push a<enter>:caption Hello<enter>W<enter>q"},
		{name: "calls saved, but no caption", keys: ":caption Hello<enter>:save a.iq<enter>q", asks: true},
		{name: "a change on disk", keys: ":push a<enter>q", onDisk: true},
		{name: "a caption beside a store on disk", keys: ":caption Hello<enter>q", onDisk: true, asks: true},
	} {
		t.Run(c.name, func(t *testing.T) {
			t.Chdir(t.TempDir())
			var store engine.Options
			if c.onDisk {
				store.Dir = "store"
			}
			e, err := engine.Open(store)
			must(t, err)
			defer e.Close()
			d := drive(t, app.New(e), Options{Sample: true})
			d.keys(c.keys)
			if c.asks {
				d.sees("Quit without saving?")
				d.keys("y")
			}
			if !d.model.Quitting {
				t.Errorf("it did not quit:\n%s", d.screen())
			}
		})
	}
}

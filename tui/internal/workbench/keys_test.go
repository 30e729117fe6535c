package workbench

import (
	"fmt"
	"strings"
	"testing"

	tea "github.com/charmbracelet/bubbletea"
)

// step is one move of a scenario. Its parts happen in the order of the fields.
type step struct {
	script   string // runs beside the screen
	keys     string
	ticks    int
	expect   string // a script of expectations
	cursorOn string
	sees     []string
	seesNo   []string
}

// scenario is a named story on a screen of 80x24.
type scenario struct {
	name    string
	options Options
	items   int // as from withItems
	steps   []step
}

func see(texts ...string) []string { return texts }

func (d driver) play(s step) {
	d.t.Helper()
	if s.script != "" {
		d.script(s.script)
		d.wait(1)
	}
	d.keys(s.keys)
	d.wait(s.ticks)
	d.script(s.expect)
	if s.cursorOn != "" {
		d.cursorOn(s.cursorOn)
	}
	d.sees(s.sees...)
	d.doesNotSee(s.seesNo...)
}

func playAll(t *testing.T, scenarios []scenario) {
	for _, s := range scenarios {
		t.Run(s.name, func(t *testing.T) {
			d := start(t, s.options)
			d.script(numbered("push item-%03d queue=A", s.items))
			d.wait(1)
			for i, one := range s.steps {
				t.Logf("step %d: keys %q", i+1, one.keys)
				d.play(one)
			}
		})
	}
}

// numbered returns n lines, each with its number.
func numbered(format string, n int) string {
	var lines strings.Builder
	for i := range n {
		fmt.Fprintf(&lines, format+"\n", i)
	}
	return lines.String()
}

func TestScrollingReachesEveryRow(t *testing.T) {
	d := withItems(t, 40)
	for i := range 45 {
		d.cursorOn(fmt.Sprintf("item-%03d", min(i, 39)))
		d.keys("j")
	}
}

func TestMovesLeaveTheTableFull(t *testing.T) {
	page := withItems(t, 40).itemRows()
	half := (page + 1) / 2
	cases := []struct {
		name, keys string
		row        int
	}{
		{"last", "G", 39},
		{"last but one", "Gk", 38},
		{"page up", "G<pgup>", 39 - page},
		{"first", "Gg", 0},
		{"above the first", "gk", 0},
		{"two pages down", "g<pgdown><pgdown>", 2 * page},
		{"ctrl-f", "<ctrl+f>", page},
		{"ctrl-b", "G<ctrl+b>", 39 - page},
		{"ctrl-d", "<ctrl+d>", half},
		{"ctrl-u", "G<ctrl+u>", 39 - half},
		{"jump", "Jitem-02<enter>", 20},
		{"the item goes to the top", "Gf", 39},
		{"and back", "Gfu", 39},
		{"the item goes to the bottom", "gi", 0},
		{"and back again", "giu", 0},
	}
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			d := withItems(t, 40)
			d.keys(c.keys)
			d.cursorOn(fmt.Sprintf("item-%03d", c.row))
			if got := d.itemRows(); got != page || page < 5 {
				t.Errorf("the table has %d rows, want %d", got, page)
			}
		})
	}
}

func TestRemovalWaitsForItsOwnKey(t *testing.T) {
	removal := func(name, keys string) scenario {
		return scenario{name: name, items: 3, steps: []step{
			{keys: keys + "xd<enter>", sees: see("It would remove 3 items")},
			{keys: "<esc>", expect: "expect count=3"},
			{keys: "g" + keys + "y", expect: "expect count=0", sees: see("Press p to push one")},
			{keys: "u", expect: "expect count=3"},
		}}
	}
	playAll(t, []scenario{removal("sweep key", "x"), removal("prompt", ":sweep A<enter>"), removal("marks", "   d")})
}

func TestQueues(t *testing.T) {
	playAll(t, []scenario{
		{name: "cursor and marks follow their items", items: 40, steps: []step{
			{keys: " j "},
			{
				script:   "push item-003 queue=A type=modified\npush item-030 queue=A type=modified\nindex item-000 queue=A",
				cursorOn: "item-003",
			},
			{keys: "f", expect: "expect count=2 status=error\nexpect item-000 status=error\nexpect item-002 status=error"},
			{keys: "u", expect: "expect count=0 status=error"},
			{keys: "R", expect: "expect count=2 status=error"},
		}},
		{name: "the touched item comes into view", items: 40, steps: []step{
			{
				keys:     "<right>/status=new_item<enter>:index item-020 queue=B<enter>",
				cursorOn: "item-020",
				sees:     see("Items of B", "●", "v shows the rules"),
				seesNo:   see("I1 documented"),
			},
			{keys: "v", sees: see("I1 documented")},
		}},
		{name: "keys keep what an id or a payload holds", steps: []step{{
			script: `push "a\nsweep A" queue="x y" payload="\xff\n"`,
			keys:   "o<enter>rp<enter>I<enter>i",
			expect: "expect count=1\n" + `expect "a\nsweep A" status=accepted version=000002 queue="x y" payload="\xff\n"`,
		}}},
		{name: "the prompt completes and recalls", items: 1, steps: []step{
			{keys: ":pus<tab>it<tab>type=mo<tab><enter>", expect: "expect item-000 status=modified"},
			{keys: "u:<up><enter>:psuh<enter>", expect: "expect item-000 status=modified", sees: see("did you mean push?")},
		}},
		{name: "rewind shows the past while calls go on", items: 3, steps: []step{
			{keys: "["},
			{script: "sweep A", sees: see("REWOUND", "item-001")},
			{keys: "i", sees: see("read only. Press esc")},
			{keys: "=<enter>", sees: see("0 added, 0 changed, 0 relabelled, 2 removed")},
			{keys: "<esc><esc>", sees: see("No items")},
		}},
		{name: "jump and filter say what they found", items: 40, steps: []step{
			{keys: "jJdoc<enter>", cursorOn: "item-001", sees: see("No id begins with doc")},
			{keys: "/7<enter>", sees: see("/7: 4 of 40")},
			{keys: "<esc>/item<enter>", sees: see("/item among 40")},
		}},
		{name: "a banner does not hide the newest call", items: 40, steps: []step{
			{keys: "3"},
			{script: "break op=sweep", sees: see("ACTIVE", "item-039")},
		}},
	})
}

func TestTraversal(t *testing.T) {
	playsToTheEnd := func(name string, faster int) scenario {
		return scenario{name: name, options: Options{Sample: true}, steps: []step{{
			keys:   "2" + strings.Repeat(">", faster) + "A",
			ticks:  200,
			expect: "expect count=9\nexpect count=9 queue=B",
			sees:   see("paused"),
		}}}
	}
	playAll(t, []scenario{
		playsToTheEnd("slow play stops at the end", 0),
		playsToTheEnd("fast play stops at the end", 9),
		{name: "what is left behind comes into view", steps: []step{
			{script: numbered("repo add doc-%02d", 40) + "traverse\nrepo delete doc-35"},
			{keys: "2N", sees: see("(doc-35)", "✗ left")},
			{keys: "/wiki<enter>", cursorOn: "wiki/intro.md"},
		}},
	})
}

func TestSimulation(t *testing.T) {
	playAll(t, []scenario{
		{name: "it leaves the user's store alone", items: 3, steps: []step{
			{keys: "5<enter><enter>A", ticks: 12},
			{keys: "AjK", sees: see("worker-1 is dead")},
			{keys: "1", sees: see("/folder-")},
			{keys: "5X1", expect: "expect count=3", sees: see("item-000")},
		}},
		{name: "it gives its verdict", options: Options{Seed: 1}, steps: []step{
			{keys: "5<enter><tab>mass<tab><tab>40<enter>2t", sees: see("These are the connector")},
			{keys: "5>>A", ticks: 100, sees: see("The check failed: the sweep in call")},
		}},
	})
}

// hold handles messages, and returns the work that they start instead of doing it.
func (d driver) hold(msgs ...tea.Msg) (held []tea.Cmd) {
	for _, msg := range msgs {
		held = append(held, d.model.handle(msg)...)
	}
	return held
}

func (d driver) release(held []tea.Cmd) {
	for _, command := range held {
		must(d.t, d.send(command()))
	}
}

func TestEscCancelsASlowFilter(t *testing.T) {
	d := withItems(t, 3)
	d.keys("/nothing")
	held := d.hold(tea.KeyMsg{Type: tea.KeyEnter}, tick{}, tick{})
	d.sees("esc cancel")
	d.hold(tea.KeyMsg{Type: tea.KeyEsc})
	d.release(held)
	d.wait(1)
	d.sees("cancelled", "item-002")
}

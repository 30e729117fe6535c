package tui

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	tea "github.com/charmbracelet/bubbletea"

	"github.com/indexq/indexq/engine/rest"
)

func (d driver) cursorOn(id string) {
	d.t.Helper()
	if it, _ := d.queues.table.selected(); it.ID != id {
		d.t.Fatalf("the cursor is on %q, not on %q:\n%s", it.ID, id, d.screen())
	}
}

func withItems(t *testing.T, n int) driver {
	d := start(t, Options{})
	for i := range n {
		d.script(fmt.Sprintf("push item-%03d queue=A", i))
	}
	d.wait(1)
	return d
}

func TestScrollingReachesEveryRow(t *testing.T) {
	d := withItems(t, 40)
	for i := range 45 {
		d.cursorOn(fmt.Sprintf("item-%03d", min(i, 39)))
		d.keys("j")
	}
	page := len(d.queues.table.rows)
	for keys, row := range map[string]int{"G": 39, "Gk": 38, "G<pgup>": 39 - page, "g": 0, "gk": 0, "g<pgdown><pgdown>": 2 * page, "titem-02<enter>": 20} {
		d.keys(keys)
		if d.cursorOn(fmt.Sprintf("item-%03d", row)); len(d.queues.table.rows) != page {
			t.Errorf("after %s the table has %d rows, not %d", keys, len(d.queues.table.rows), page)
		}
	}
}

func TestCursorAndMarksFollowTheirItems(t *testing.T) {
	d := withItems(t, 40)
	d.keys(" j ")
	d.script("push item-003 queue=A type=modified\npush item-030 queue=A type=modified\nindex item-000 queue=A")
	d.wait(1)
	d.cursorOn("item-003")
	d.keys("f")
	d.script("expect count=2 status=error\nexpect item-000 status=error\nexpect item-002 status=error")
	d.keys("u")
	d.script("expect count=0 status=error")
	d.keys("R")
	d.script("expect count=2 status=error")
}

func TestTheTouchedItemComesIntoView(t *testing.T) {
	d := withItems(t, 40)
	d.keys("<right>/status=new_item<enter>:index item-020 queue=B<enter>")
	d.cursorOn("item-020")
	d.sees("Items of B", "●", "I1 documented")
}

func TestRemovalWaitsForItsOwnKey(t *testing.T) {
	for _, keys := range []string{"x", ":sweep A<enter>", "   d"} {
		d := withItems(t, 3)
		d.keys(keys + "xd<enter>")
		d.sees("It would remove 3 items")
		d.keys("<esc>")
		d.script("expect count=3")
		d.keys("g" + keys + "y")
		d.script("expect count=0")
		d.sees("Press p to push one")
		d.keys("u")
		d.script("expect count=3")
	}
}

func TestKeysKeepWhatAnIDOrPayloadHolds(t *testing.T) {
	d := start(t, Options{})
	d.script(`push "a\nsweep A" queue="x y" payload="\xff\n"`)
	d.wait(1)
	d.keys("o<enter>rp<enter>I<enter>i")
	d.script("expect count=1\n" + `expect "a\nsweep A" status=accepted version=000002 queue="x y" payload="\xff\n"`)
}

func TestPromptCompletesAndRecalls(t *testing.T) {
	d := withItems(t, 1)
	d.keys(":pus<tab>it<tab>type=mo<tab><enter>")
	d.script("expect item-000 status=modified")
	d.keys("u:<up><enter>:psuh<enter>")
	d.script("expect item-000 status=modified")
	d.sees("did you mean push?")
}

func TestRewindShowsThePastWhileCallsGoOn(t *testing.T) {
	d := withItems(t, 3)
	d.keys("[")
	d.script("sweep A")
	d.wait(1)
	d.sees("REWOUND", "item-001")
	d.keys("i")
	d.sees("read only. Press esc")
	d.keys("=<enter>")
	d.sees("0 added, 0 changed, 0 relabelled, 2 removed")
	d.keys("<esc><esc>")
	d.sees("No items")
}

func TestPlayStopsAtTheEndOfATraversal(t *testing.T) {
	for _, faster := range []int{0, 9} {
		d := start(t, Options{Sample: true})
		d.send(tea.KeyMsg{Type: tea.KeyRunes, Runes: []rune("2" + strings.Repeat(">", faster) + " ")})
		d.wait(200)
		d.script("expect count=9\nexpect count=9 queue=B")
		d.sees("paused")
	}
}

func TestEscCancelsASlowFilter(t *testing.T) {
	d := withItems(t, 3)
	d.keys("/nothing")
	var waiting tea.Cmd
	for _, msg := range []tea.Msg{tea.KeyMsg{Type: tea.KeyEnter}, tick{}, tick{}} {
		if cmd := d.handle(msg)[0]; cmd != nil {
			waiting = cmd
		}
	}
	d.sees("esc cancel")
	d.handle(tea.KeyMsg{Type: tea.KeyEsc})
	d.send(waiting())
	d.sees("cancelled", "item-002")
}

func TestAHeldSweepIsShownAndFailed(t *testing.T) {
	d := start(t, Options{})
	server := httptest.NewServer(rest.NewServer(d.world.Engine, rest.Options{Debugger: d.world.Debugger}))
	defer server.Close()
	defer d.world.Debugger.Close()
	d.keys(":break op=sweep<enter>")
	d.script("source wiki\npush page queue=A")
	answered := make(chan string, 1)
	go func() {
		response, err := http.Post(server.URL+"/v1/indexing/datasources/wiki/items:deleteQueueItems", "", strings.NewReader(`{"queue":"A"}`))
		if err != nil {
			answered <- err.Error()
			return
		}
		defer response.Body.Close()
		body, _ := io.ReadAll(response.Body)
		answered <- string(body)
	}()
	must(t, d.world.Debugger.AwaitHeld(t.Context()))
	d.wait(1)
	d.sees("Labels of wiki", "HELD 1 sweep A · It would remove 1 item: page", "break op=sweep")
	d.keys("F")
	if answer := <-answered; !strings.Contains(answer, "UNAVAILABLE") {
		t.Error(answer)
	}
	d.keys("3<enter>")
	d.sees("items:deleteQueueItems", `"queue": "A"`, "Answer 503")
}

func TestSimulationLeavesTheUsersStoreAlone(t *testing.T) {
	d := withItems(t, 3)
	d.keys("5s<enter> ")
	d.wait(12)
	d.keys(" jc")
	d.sees("worker-1 is dead")
	d.keys("1")
	d.sees("/folder-")
	d.keys("5x1")
	d.script("expect count=3")
	d.sees("item-000")
}

func TestTheTableStaysFullWhenTheCursorsItemJumps(t *testing.T) {
	d := withItems(t, 40)
	page := len(d.queues.table.rows)
	for _, keys := range []string{"Gf", "u", "gi", "u"} {
		if d.keys(keys); len(d.queues.table.rows) != page {
			t.Errorf("after %s the table has %d rows, not %d", keys, len(d.queues.table.rows), page)
		}
	}
}

func TestABannerDoesNotHideTheNewestCall(t *testing.T) {
	d := withItems(t, 40)
	d.keys("3")
	d.script("break op=sweep")
	d.wait(1)
	d.sees("ACTIVE", "item-039")
}

func TestGoToAndFilterSayWhatTheyFound(t *testing.T) {
	d := withItems(t, 40)
	d.keys("jtdoc<enter>")
	d.cursorOn("item-001")
	d.sees("No id begins with doc")
	d.keys("/7<enter>")
	d.sees("/7: 4 of 40")
	d.keys("<esc>/item<enter>")
	d.sees("/item among 40")
}

func TestWhatIsLeftBehindComesIntoView(t *testing.T) {
	d := start(t, Options{})
	for i := range 40 {
		d.script(fmt.Sprintf("repo add doc-%02d", i))
	}
	d.script("traverse\nrepo delete doc-35")
	d.keys("2N")
	d.sees("(doc-35)", "✗ left")
	d.keys("/wiki<enter>")
	d.sees("▸●wiki/intro.md")
}

func TestAFinishedSimulationGivesItsVerdict(t *testing.T) {
	d := start(t, Options{Seed: 1})
	d.keys("5s<tab>m<tab><tab>40<enter>2t")
	d.sees("makes its own traversals")
	d.send(tea.KeyMsg{Type: tea.KeyRunes, Runes: []rune("5>> ")})
	d.wait(100)
	d.sees("The check failed: the sweep in call")
}

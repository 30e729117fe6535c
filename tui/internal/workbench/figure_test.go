package workbench

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/indexq/indexq/engine/queue"
	"github.com/indexq/indexq/sim/lessons"
	"github.com/indexq/indexq/sim/script"
	"github.com/indexq/indexq/tui/internal/panes"
)

func (d driver) matches(patterns ...string) {
	d.t.Helper()
	for _, pattern := range patterns {
		if !regexp.MustCompile(pattern).MatchString(d.screen()) {
			d.t.Fatalf("want a match for %s, got:\n%s", pattern, d.screen())
		}
	}
}

func TestTheDrawingFollowsAConnector(t *testing.T) {
	dir := t.TempDir()
	must(t, os.Mkdir(filepath.Join(dir, "docs"), 0o755))
	must(t, os.WriteFile(filepath.Join(dir, "docs", "a b"), nil, 0o644))
	for _, folder := range []bool{false, true} {
		t.Run(fmt.Sprint("folder=", folder), func(t *testing.T) {
			a := newApp(t)
			if folder {
				a = appWithFolder(t, dir)
			}
			d := drive(t, a, Options{})
			d.keys("2")
			for _, c := range []struct{ calls, step string }{
				{"push docs%2Fa%20b queue=odd; push gone queue=odd", `\[1 items.push\]`},
				{"poll queue=odd; index docs%2Fa%20b queue=odd version=7; sweep even", `\[2 (poll, )?index\]`},
				{"push docs%2Fa%20b queue=even", `(?s)label even.*label odd.*being filled.*\[3 push`},
				{"sweep odd", `(?s)✗ swept.*\[5 deleteQueueItems`},
			} {
				d.script("connector sync\n" + strings.ReplaceAll(c.calls, ";", "\n"))
				d.wait(2 * panes.TicksPerSecond)
				d.matches(c.step)
				d.doesNotSee("eng/design.md", "changed  ")
				if rows := regexp.MustCompile(`(?m)^│ [ ▸]docs`).FindAllString(d.screen(), -1); len(rows) != 1 {
					t.Fatalf("got %d rows for the file, want 1:\n%s", len(rows), d.screen())
				}
				d.matches(`(?m)^│ .docs/a b `)
			}
			if folder {
				d.sees("(gone)")
			}
		})
	}
}

func TestMotionEndsWhereAStillDrawingIs(t *testing.T) {
	for _, keys := range []string{"n", "N", "t", "^t", "tu", ":advance 4h<enter>"} {
		t.Run(keys, func(t *testing.T) {
			still, moving := start(t, Options{Sample: true}), start(t, Options{Sample: true, Motion: true})
			still.keys("2" + keys)
			moving.keys("2" + keys)
			screens := map[string]bool{}
			for tick := 0; moving.model.moving(); tick++ {
				moving.fitsAndIsSafe(fmt.Sprint("tick ", tick))
				screens[moving.screen()] = true
				moving.wait(1)
			}
			if keys != "tu" && len(screens) < 4 {
				t.Errorf("got %d screens in motion, want at least 4", len(screens))
			}
			// Calls that overlap leave more arrows, so only the labels are compared.
			labels := regexp.MustCompile(`(?m).{44}$`)
			got, want := labels.FindAllString(moving.screen(), -1), labels.FindAllString(still.screen(), -1)
			if fmt.Sprint(got) != fmt.Sprint(want) {
				t.Errorf("the motion ends in:\n%s\nwant:\n%s", moving.screen(), still.screen())
			}
		})
	}
}

func TestTheDrawing(t *testing.T) {
	sample := Options{Sample: true}
	playAll(t, []scenario{
		{name: "a reservation times out", options: sample, steps: []step{
			{keys: "2", sees: see("◂ reserved 4h", "MODIFIED*")},
			{keys: ":advance 4h<enter>", sees: see("timed out"), seesNo: see("MODIFIED*")},
		}},
		{name: "a lost push is left behind and swept", options: sample, steps: []step{
			{keys: "2^N", sees: see("push ✗ lost", "handbook ✗ missed", "q3       ✗ left", "✗ 2 left behind")},
			{keys: "Nn", sees: see("push ✗ lost  │ handbook LOST", "✗ swept", "[5 deleteQueueItems A]")},
			{keys: "u", sees: see("handbook ✗ missed", "[4 poll, index]"), seesNo: see("LOST")},
		}},
		{name: "many items are counted", items: 60, steps: []step{{keys: "2", sees: see("NEW_ITEM 60", "item-000")}}},
		{name: "a scenario is one key away", options: Options{Seed: 1}, steps: []step{
			{keys: "5", sees: see("F6  A listing breaks off")},
			{keys: "<f6>", sees: see("bug mass-sweep", "playing")},
		}},
		{name: "the help begins with a few keys", steps: []step{{keys: "2?", sees: see("To begin with, on Traversal")}}},
	})
}

func TestTheStoryTakesAMinuteAndExplainsALostPush(t *testing.T) {
	story := lessons.Story()
	screens, length := film(t, Options{Lesson: &story, Present: true, Motion: true})
	if length < 50*time.Second || length > 70*time.Second {
		t.Errorf("it lasts %v, want about a minute", length)
	}
	for _, want := range see("NEW_ITEM", "reserved 4h", ":adv", "reserved 2h", "timed out", "push ✗ lost", "✗ missed",
		"[5 deleteQueueItems A]", "runbook  LOST", "vanished from search") {
		_, later, found := strings.Cut(screens, want)
		if !found {
			t.Fatalf("got no further screen with %q", want)
		}
		screens = later
	}
}

func TestPresentingShowsNoControls(t *testing.T) {
	d := start(t, Options{Lesson: lessonOf(t, "say Hello there\npush a"), Present: true, Motion: true})
	d.keys(" ")
	d.wait(1)
	d.sees("Hello there", ":push")
	d.doesNotSee(":push a", "NEW_ITEM ready")
	d.wait(10)
	d.sees(":push a", "a is created")
	d.doesNotSee("Traversal", "? help", "nothing is saved")
	d.fitsAndIsSafe("presenting")
}

func TestTheCursorTellsTwoSpellingsOfAnIDApart(t *testing.T) {
	d := start(t, Options{})
	for _, id := range []string{"a%20b", "a b", "c"} {
		_, err := d.app.Engine.Stage(queue.Call{Op: queue.OpPush, Source: script.FirstSource, ID: id, Connector: "sync"})
		must(t, err)
	}
	d.play(step{keys: "2j", ticks: 1})
	d.play(step{script: "advance 1s", keys: "<enter>", sees: see("stored as     a%20b")})
	d.play(step{keys: "<esc>j", cursorOn: "c "})
}

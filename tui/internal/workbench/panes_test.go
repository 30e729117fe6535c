package workbench

import (
	"context"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/indexq/indexq/engine"
	"github.com/indexq/indexq/sim/app"
	"github.com/indexq/indexq/tui/internal/panes"
)

const documents = `
member team@example.com ann@example.com
index folder title=Team readers=group:team@example.com
index plan title=Plan text="the launch is in May" inherit=folder
index menu title=Menu text="soup at the launch party"`

func TestDocuments(t *testing.T) {
	playAll(t, []scenario{
		{name: "who can read an item, and why", steps: []step{
			{script: documents, keys: "6", sees: see("Press H to choose a person", "inherits from folder")},
			{keys: "Hann<enter>", sees: see("must be an email address")},
			{keys: "@example.com<enter>G", cursorOn: "yes      plan", sees: see("can read plan", "2. folder: permit")},
			{keys: "Hbob@example.com<enter>", cursorOn: "no       plan", sees: see("cannot read plan")},
			{keys: "<enter>", sees: see("cannot read plan", "documented")},
		}},
		{name: "a name that is refused is not used", steps: []step{
			{script: documents, keys: "6Hann<enter><esc>", sees: see("Access to demo")},
			{keys: ".launch<tab>ann<enter><esc>", sees: see("Access to demo")},
		}},
		{name: "what a person can read follows the store", steps: []step{
			{script: documents, keys: "6Hbob@example.com<enter>Y", sees: see("menu"), seesNo: see("plan")},
			{script: "member team@example.com bob@example.com", sees: see("menu", "plan")},
		}},
		{name: "search finds what the person can read", steps: []step{
			{script: documents, keys: "6.launch<tab>bob@example.com<enter>", sees: see("1 result", "soup"), seesNo: see("Plan")},
			{keys: ".<tab>ann@example.com<enter>", sees: see("2 results", "Plan"), seesNo: see("as of call")},
			{script: "delete menu", sees: see("2 results", "as of call")},
			{keys: ".<enter><enter>", sees: see("metadata.title: Plan")},
			{keys: "G", sees: see("content: the launch is in May")},
		}},
		{name: "an index call shows what it changed", steps: []step{
			{script: documents + "\nindex menu title=Lunch text=\"soup at the launch party\"", keys: "3<enter>",
				sees: see("Changed in the document", "metadata.title", "- Menu", "+ Lunch")},
		}},
		{name: "a change deep in a long text comes into view", steps: []step{
			{script: "index a text=" + strings.Repeat("x", 5000) + "old\nindex a text=" + strings.Repeat("x", 5000) + "new"},
			{keys: "3<enter>", sees: see("xxold", "xxnew")},
		}},
		{name: "a confirmation counts the hidden items, and states the limits of undo", steps: []step{
			{script: documents, keys: ":delete folder<enter>", sees: see("hide 1 other item", "u undoes it until")},
		}},
		{name: "a confirmation offers undo only while undo is on", steps: []step{
			{script: documents, keys: ":undo off<enter>:delete folder<enter>",
				sees: see("cannot be undone"), seesNo: see("u undoes it")},
			{keys: "<esc>:undo on<enter>:delete folder<enter>", sees: see("u undoes it until")},
		}},
	})
}

func TestDoctor(t *testing.T) {
	playAll(t, []scenario{
		{name: "an empty store is no all-clear", steps: []step{{keys: "4", sees: see("Nothing was examined")}}},
		{name: "a clean verdict says what it rests on", steps: []step{
			{script: "traverse", keys: "4", sees: see("Examined", "Not judged yet")},
			{keys: "G", sees: see("diff")},
		}},
		{name: "a finding leads to its call", items: 20, steps: []step{
			{script: "index item-003\n" + numbered("push later-%d queue=A", 30)},
			{keys: "4", sees: see("dropped-label", "Examined")},
			{keys: "<enter>", cursorOn: "index      item-003"},
		}},
	})
}

func TestDiff(t *testing.T) {
	t.Chdir(t.TempDir())
	must(t, os.WriteFile("ids.txt", []byte("docs/a b\nkept\n"), 0o644))
	playAll(t, []scenario{
		{name: "a row leads to the item's history", steps: []step{
			{script: "index docs%2Fa%20b queue=A\nindex kept queue=B\nindex stray queue=B\nsweep A"},
			{keys: ":diff ids.txt<enter>", cursorOn: "missing docs/a b", sees: see("[7 Runs]", "2 differences", "stray")},
			{keys: "<enter>", sees: see("History", "sweep by you")},
			{keys: "<esc>u"},
			{script: "delete stray\nindex docs%2Fa%20b queue=B", sees: see("2 differences", "as of call")},
			{keys: ".<enter>", seesNo: see("differences ─", "as of call", "stray")},
		}},
		{name: "a missing listing is no verdict", items: 1, steps: []step{
			{keys: "7.nothing.txt<enter>", sees: see("nothing.txt", "Press . to compare")},
		}},
	})
}

func TestAFoldersChangesShowBeforeTheTraversal(t *testing.T) {
	dir := t.TempDir()
	write := func(name, content string) { must(t, os.WriteFile(filepath.Join(dir, name), []byte(content), 0o644)) }
	write("edited", "1")
	write("gone", "1")
	d := drive(t, appWithFolder(t, dir), Options{})
	d.keys("t")
	write("edited", "22")
	write("fresh", "1")
	must(t, os.Remove(filepath.Join(dir, "gone")))
	d.wait(2 * panes.TicksPerSecond)
	d.sees("1 added, 1 changed, 1 removed")
	for _, row := range []string{`edited .* changed`, `fresh .* added`, `\(gone\) .* removed`} {
		if !regexp.MustCompile(row).MatchString(d.screen()) {
			t.Errorf("want a row %s, got:\n%s", row, d.screen())
		}
	}
	d.script("expect count=2")
}

// appWithFolder borrows the repository from an App of app.With, since only that can open a folder.
func appWithFolder(t *testing.T, dir string) *app.App {
	a := newApp(t)
	must(t, app.With(t.Context(), engine.Options{}, dir, func(_ context.Context, opened *app.App) error {
		a.Folder = opened.Folder
		return nil
	}))
	return a
}

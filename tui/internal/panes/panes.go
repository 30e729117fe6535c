package panes

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/indexq/indexq/engine"
	"github.com/indexq/indexq/engine/cloudsearch"
	"github.com/indexq/indexq/engine/explain"
	"github.com/indexq/indexq/engine/text"
	"github.com/indexq/indexq/tui/internal/describe"
	"github.com/indexq/indexq/tui/internal/jobs"
	"github.com/indexq/indexq/tui/internal/keys"
	"github.com/indexq/indexq/tui/internal/ui"
)

// Pane owns its state, its keys and its view. It embeds base, and is a field of the Workspace.
type Pane interface {
	Actions() []keys.Action
	// View returns exactly Height lines of exactly Width cells.
	View() []string
	// Click counts cells from the pane's top left corner.
	Click(x, y int)
	// VisibleIDs are those that the command prompt can complete.
	VisibleIDs() []string

	// explanation fills the panel at the bottom while there is no result to show.
	explanation() describe.Explanation
	// read finds what the screen will show of the store, after every key and whenever the store has changed. It runs
	// off the main loop, on a copy of the workspace. Unless it is cancelled, keep then takes that from the copy.
	read(*snapshot)
	keep(read *Workspace)
	belongTo(*Workspace)
}

// base gives a pane its workspace, and the methods that it has no use for.
type base struct{ *Workspace }

func (base) explanation() describe.Explanation { return noExplanation }
func (base) read(*snapshot)                    {}
func (base) keep(*Workspace)                   {}
func (base) VisibleIDs() []string              { return nil }
func (b *base) belongTo(w *Workspace)          { b.Workspace = w }

// noExplanation is for a pane that needs the room of the panel.
var noExplanation = describe.Explanation{Pinned: true}

// Tab is the place of a pane. The digit keys, the help, docs/keys.md and the show command all follow this order.
type Tab int

// The tabs.
const (
	Queues Tab = iota
	Traversal
	Calls
	Doctor
	Sim
	Access
	Runs
	Tabs // their number
)

func (t Tab) String() string {
	return [Tabs]string{"Queues", "Traversal", "Calls", "Doctor", "Sim", "Access", "Runs"}[t]
}

// panes lists the pane of each tab, and then those that at times lie over another.
func (w *Workspace) panes() []Pane {
	return []Pane{&w.queues, &w.traversal, &w.calls, &w.findings, &w.simulator, &w.readers, &w.runs, &w.search, &w.diff}
}

func (w *Workspace) adoptPanes() {
	for _, p := range w.panes() {
		p.belongTo(w)
	}
}

// Pane returns the one in front.
func (w *Workspace) Pane() Pane {
	switch {
	case w.Front == Access && w.search.shown:
		return &w.search
	case w.Front == Runs && w.diff.report != nil:
		return &w.diff
	}
	return w.panes()[w.Front]
}

// TabsShown leaves out the last tabs while they can have nothing in them, and so never skips a digit. Their digits and
// names still work.
func (w *Workspace) TabsShown() int {
	last := Sim
	switch {
	case w.Connector != nil || w.diff.report != nil:
		last = Runs
	case len(w.Now.Labels) > 0:
		last = Access
	}
	return int(max(last, w.Front)) + 1
}

// Badge is what a tab has to add to its title.
func (w *Workspace) Badge(t Tab) string {
	switch runs := w.runs.all(); {
	case t == Doctor && len(w.Diagnosis.Findings) > 0:
		return fmt.Sprintf("(%d)", len(w.Diagnosis.Findings))
	case t == Runs && !w.InStory && len(runs) > 0 && hasTrouble(runs[len(runs)-1]):
		return "(!)"
	}
	return ""
}

// Show brings a pane to the front, and with it that pane's own explanation.
func (w *Workspace) Show(t Tab) {
	if t != w.Front {
		w.Front = t
		w.Panel.Clear()
		w.noteForDemo("show " + strings.ToLower(t.String()))
	}
}

// partNames holds the names that show also takes: each is a part of a pane.
var partNames = map[string]Tab{"output": Calls, "search": Access, "diff": Runs}

// Names lists all that the show command takes.
func Names() (names []string) {
	for t := range Tabs {
		names = append(names, strings.ToLower(t.String()))
	}
	return append(names, slices.Sorted(maps.Keys(partNames))...)
}

// ShowNamed is Show for one of the Names.
func (w *Workspace) ShowNamed(written string) {
	name, err := text.Choose("pane", strings.ToLower(written), Names())
	if err != nil {
		w.Explain(describe.Problem("show "+written, err))
	} else {
		w.Show(cmp.Or(partNames[name], Tab(slices.Index(Names(), name))))
	}
}

// TicksPerSecond is how often a tick comes. Whatever plays counts ticks, not time, so that its frames repeat.
const TicksPerSecond = 10

// Play moves on by a tick whatever plays by itself, in front or not.
func (w *Workspace) Play() {
	w.traversal.tick()
	if w.SimulationPlays() {
		w.simulator.step(simulatorSpeeds[w.simulator.speed])
	}
}

// SimulationPlays and Moving report what a script waits for: a simulation, and a drawing that is behind the store.
func (w *Workspace) SimulationPlays() bool { return w.simulator.playing }
func (w *Workspace) Moving() bool          { return w.Front == Traversal && w.traversal.Motion.Moving() }

// firstRow is the line of a box on which its table's rows begin, below the border and the heading.
const firstRow = 2

// tableRows is how many rows fit in a box of a height.
func tableRows(height int) int { return max(1, height-ui.BoxLines-1) }

// previewWidth is 0 where there is no room for a preview beside a table.
func (w *Workspace) previewWidth() int {
	const previewFromWidth = 120
	if w.Width < previewFromWidth {
		return 0
	}
	return min(w.Width*3/8, 70)
}

func (w *Workspace) withPreview(table []string, title string, paragraphs []string) []string {
	if w.previewWidth() == 0 {
		return table
	}
	return ui.Beside(table, preview(title, paragraphs, w.previewWidth(), w.Height))
}

// preview wraps only as much as can be seen.
func preview(title string, paragraphs []string, width, height int) []string {
	box := ui.Box{Title: ui.ShortenOne(title, width-10)}
	return box.DrawText(width, height, paragraphs[:min(len(paragraphs), height)]...)
}

// onSelected acts on the row under the cursor, or says that there is none.
func onSelected[T any](w *Workspace, noun string, selected func() (T, bool), act func(T)) func() {
	return func() {
		if row, ok := selected(); ok {
			act(row)
		} else {
			w.tellNone(noun)
		}
	}
}

func (w *Workspace) tellNone(noun string) {
	w.Tell("No "+noun, "That key acts on the "+noun+" under the cursor, and there is none.")
}

// openItem shows every field of an item and its history, even if it has been removed. Any reason comes first.
func (w *Workspace) openItem(source, id string, reason ...string) {
	if len(reason) > 0 {
		reason = append(reason, "")
	}
	w.PageFromStore(describe.ID(id), w.RewoundTo, func(v *engine.View) []string {
		it, _ := v.Item(source, id)
		return append(reason, describe.Item(v, it)...)
	})
}

func (w *Workspace) explainWhy(source, id string) {
	w.look(jobs.Query, w.RewoundTo, func(_ context.Context, v *engine.View) (func(), error) {
		sentence, rules, err := explain.Why(v, source, id)
		why := describe.Tell("why "+explain.ID(id), sentence)
		why.Rules = rules.List()
		return func() { w.Explain(why) }, err
	})
}

func (w *Workspace) copyID(id string) { w.Copy("the id", cloudsearch.DisplayID(id)) }

// outdatedNote warns of a result that later calls may have changed.
func (w *Workspace) outdatedNote(asOf uint64) string {
	if asOf == w.Now.Newest {
		return ""
	}
	return ui.Warning.Render(fmt.Sprintf("as of call %d of %d · . runs it again", asOf, w.Now.Newest))
}

// explainedMoves are the moves of a pane that explains the row under the cursor, and so wants the panel back.
func (w *Workspace) explainedMoves(page int, move func(by int)) []keys.Action {
	return keys.Moves(page, func(by int) {
		move(by)
		w.Panel.Clear()
	})
}

func toggle(on *bool) func() { return func() { *on = !*on } }

// adjust moves an index, and keeps it below length.
func adjust(index *int, by, length int) func() {
	return func() { *index = ui.Clamp(*index+by, length) }
}

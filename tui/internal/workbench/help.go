package workbench

import (
	"fmt"
	"slices"

	"github.com/charmbracelet/bubbles/key"
	tea "github.com/charmbracelet/bubbletea"

	"github.com/indexq/indexq/sim/script"
	"github.com/indexq/indexq/tui/internal/dialog"
	"github.com/indexq/indexq/tui/internal/pane"
	"github.com/indexq/indexq/tui/internal/panes"
	"github.com/indexq/indexq/tui/internal/ui"
)

// KeyGroup is the keys of one pane or of one situation.
type KeyGroup struct {
	Name    string
	Actions []pane.Action // not to be run
}

// KeyGroups lists every key of the workbench, for the help and for docs/keys.md.
func KeyGroups() []KeyGroup {
	w, tabs := &workspace{}, panes.New()
	groups := []KeyGroup{
		{"On every pane", append(tabActions(tabs), (&model{current: w}).globalActions()...)},
		{"In tables and text", pane.Navigation(0, nil)},
	}
	for _, t := range tabs {
		own := slices.DeleteFunc(t.Actions(pane.Context{}), pane.IsNavigation)
		if len(own) > 0 {
			groups = append(groups, KeyGroup{t.Title, own})
		}
	}
	return append(groups,
		KeyGroup{"While a connector is attached", connectorActions(w, attachment{})},
		KeyGroup{"In the story of a failure", append(storyActions(w), simulationActions()...)},
		KeyGroup{"While a request is held", heldActions(w)},
		KeyGroup{"During a large call", busyActions(w)},
		KeyGroup{"While rewound", rewoundActions(w)},
		KeyGroup{"In a simulation", simulationActions()},
		KeyGroup{"In a lesson or script", (&playback{}).actions(w)},
	)
}

func (g KeyGroup) section() dialog.Section {
	section := dialog.Section{Heading: g.Name}
	for _, action := range g.Actions {
		line := "  " + ui.Accent.Render(ui.Fit(action.Key.Help().Key, 14)) + action.Help
		section.Paragraphs = append(section.Paragraphs, line)
	}
	return section
}

// firstKeys are the few with which to begin on a pane: the first of its footer, and the ways to learn more.
func firstKeys(front string, inForce []pane.Action) KeyGroup {
	const most = 7
	first := slices.DeleteFunc(inForce, func(a pane.Action) bool { return a.Hint == "" })
	first = first[:min(len(first), most)]
	for _, key := range []key.Binding{undoKey, storyKey, lessonsKey, nextTabKey, quitKey} {
		if !slices.ContainsFunc(first, func(a pane.Action) bool { return a.Key.Help() == key.Help() }) {
			first = append(first, pane.On(key, "", nil))
		}
	}
	return KeyGroup{"To begin with, on " + front, first}
}

// helpPager begins with a few keys of the pane in front, and then has the rest of them.
func helpPager(front string, inForce []pane.Action) *dialog.Pager {
	var sections []dialog.Section
	for _, group := range KeyGroups() {
		section := group.section()
		if group.Name == front {
			sections = slices.Insert(sections, 0, section)
		} else {
			sections = append(sections, section)
		}
	}
	sections = slices.Insert(sections, 0, firstKeys(front, inForce).section())
	commands := dialog.Section{Heading: "Commands, after :"}
	for _, verb := range script.Verbs() {
		usage := "  " + ui.Bold.Render(verb.Name) + " " + verb.Arguments
		commands.Paragraphs = append(commands.Paragraphs, usage+"\n    "+verb.Help)
	}
	return dialog.NewSectionPager("Help", append(sections, commands)...)
}

// explainUnboundKey says where a key works that does nothing here.
func explainUnboundKey(pressed tea.KeyMsg, front string) pane.Msg {
	for _, t := range panes.New() {
		action, ok := pane.Find(t.Actions(pane.Context{}), pressed)
		if ok && t.Title != front && !pane.IsNavigation(action) && pressed.Type == tea.KeyRunes {
			return pane.Tell("Nothing happened", fmt.Sprintf(
				"%s does nothing on this pane. On the %s pane it means: %s.", pressed, t.Title, action.Help))
		}
	}
	return nil
}

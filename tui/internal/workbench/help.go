package workbench

import (
	"fmt"
	"slices"

	tea "github.com/charmbracelet/bubbletea"

	"github.com/indexq/indexq/sim/script"
	"github.com/indexq/indexq/tui/internal/dialog"
	"github.com/indexq/indexq/tui/internal/keys"
	"github.com/indexq/indexq/tui/internal/panes"
	"github.com/indexq/indexq/tui/internal/ui"
)

// KeyGroup is the keys of one pane or of one situation.
type KeyGroup struct {
	Name    string
	Actions []keys.Action // not to be run
}

// KeyGroups lists every key of the workbench, for the help and for docs/keys.md.
func KeyGroups() []KeyGroup {
	m := &model{Screen: &panes.Screen{}}
	m.Current = m.NewWorkspace(nil)
	groups := []KeyGroup{{"On every pane", m.globalActions()}, {"In tables and text", keys.Moves(0, nil)}}
	for t := range panes.Tabs {
		groups = append(groups, KeyGroup{t.String(), ownActions(t)})
	}
	return append(groups,
		KeyGroup{"While a connector is attached", m.connectorActions()},
		KeyGroup{"In the story of a failure", []keys.Action{keys.Back.On("", nil), m.leaveAction()}},
		KeyGroup{"While a request is held", m.heldActions()},
		KeyGroup{"During a large call", []keys.Action{m.cancelAction()}},
		KeyGroup{"While rewound", m.rewoundActions()},
		KeyGroup{"In a simulation", []keys.Action{m.leaveAction()}},
		KeyGroup{"In a lesson or script", (&playback{m: m}).actions()},
	)
}

// ownActions are those of a pane, but for its moves.
func ownActions(t panes.Tab) []keys.Action {
	w := (&panes.Screen{}).NewWorkspace(nil)
	w.Front = t
	return slices.DeleteFunc(w.Pane().Actions(), func(a keys.Action) bool { return a.IsMove })
}

func (g KeyGroup) section() dialog.Section {
	line := func(a keys.Action) string { return "  " + ui.Accent.Render(ui.Fit(a.Label(), 14)) + a.Help }
	return dialog.Section{Heading: g.Name, Paragraphs: ui.Map(g.Actions, line)}
}

// firstKeys are the few with which to begin on a pane: the first of its footer, and the ways to learn more.
func (m *model) firstKeys() KeyGroup {
	const most = 7
	first := slices.DeleteFunc(m.actions(), func(a keys.Action) bool { return a.Hint == "" })
	first = first[:min(len(first), most)]
	for _, names := range []string{"u", "M", "L", "tab", "q ctrl+c"} {
		if isIt := func(a keys.Action) bool { return a.Names == names }; !slices.ContainsFunc(first, isIt) {
			global := m.globalActions()
			first = append(first, global[slices.IndexFunc(global, isIt)])
		}
	}
	return KeyGroup{"To begin with, on " + m.Current.Front.String(), first}
}

// showHelp begins with a few keys of the pane in front, and then has the rest of them.
func (m *model) showHelp() {
	sections := []dialog.Section{m.firstKeys().section()}
	for _, group := range KeyGroups() {
		if group.Name == m.Current.Front.String() {
			sections = slices.Insert(sections, 1, group.section())
		} else {
			sections = append(sections, group.section())
		}
	}
	commands := dialog.Section{Heading: "Commands, after :"}
	for _, verb := range script.Verbs() {
		usage := "  " + ui.Bold.Render(verb.Name) + " " + verb.Arguments
		commands.Paragraphs = append(commands.Paragraphs, usage+"\n    "+verb.Help)
	}
	m.Dialog = dialog.NewPager("Help", m.Current.Copy, append(sections, commands)...)
}

// explainUnboundKey says where a key works that does nothing here.
func (m *model) explainUnboundKey(pressed tea.KeyMsg) {
	for t := range panes.Tabs {
		if action, ok := keys.Find(ownActions(t), pressed); ok && t != m.Current.Front && pressed.Type == tea.KeyRunes {
			m.Current.Tell("Nothing happened", fmt.Sprintf(
				"%s does nothing on this pane. On the %s pane it means: %s.", pressed, t, action.Help))
			return
		}
	}
}

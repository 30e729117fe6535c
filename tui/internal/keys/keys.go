// Package keys gives keys their meaning, and binds them to what they do.
package keys

import (
	"strings"

	tea "github.com/charmbracelet/bubbletea"

	"github.com/indexq/indexq/tui/internal/ui"
)

// Key has one meaning in the whole workbench, and a test keeps it so: a key that a second pane needs moves to the
// list below. Its Names are Bubble Tea's, with spaces between them.
type Key struct{ Names, Meaning string }

// The keys that several panes share.
var (
	Open   = Key{"enter", "open what is under the cursor"}
	Filter = Key{"/", "filter the rows as you type"}
	Clear  = Key{"esc", "clear what narrows the view"}
	Copy   = Key{"c", "copy what is under the cursor"}
	Ask    = Key{".", "ask the pane's question, or ask it again"}
	Why    = Key{"w", "explain whether a poll would return the item, and why"}
	Report = Key{"#", "show the whole report, to scroll, search or copy it"}

	Step     = Key{"n", "take the next step"}
	LongStep = Key{"N", "take a longer step"}
	Back     = Key{"b", "go one step back"}
	Play     = Key{"A", "play automatically, or pause"}
	Faster   = Key{">", "play faster"}
	Slower   = Key{"<", "play slower"}
	Leave    = Key{"X", "leave, and return to your own store"}
)

var labels = strings.NewReplacer("pgdown", "pgdn", "pgup", "pgup", "down", "↓", "up", "↑", "left", "←", "right", "→")

// Label writes the key as the help shows it.
func (k Key) Label() string { return labels.Replace(k.Names) }

// Action is what a key does in one place.
type Action struct {
	Key
	// Hint names the key in the footer. Without one, only the help lists it.
	Hint string
	// Help says what the key does.
	Help string
	Do   func()
	// IsMove marks the actions of Moves.
	IsMove bool
}

// On binds a shared key.
func (k Key) On(hint string, do func()) Action { return On(k.Names, hint, k.Meaning, do) }

// On binds a key that has only this use.
func On(names, hint, meaning string, do func()) Action {
	return Action{Key: Key{names, meaning}, Hint: hint, Help: meaning, Do: do}
}

// Described says more exactly what a shared key does on one pane.
func (a Action) Described(help string) Action {
	a.Help = help
	return a
}

// Find returns the first action for a key.
func Find(actions []Action, pressed tea.KeyMsg) (Action, bool) {
	name := pressed.String()
	if name == " " {
		name = "space"
	}
	return find(actions, name)
}

func find(actions []Action, name string) (Action, bool) {
	for _, a := range actions {
		for own := range strings.FieldsSeq(a.Names) {
			if own == name {
				return a, true
			}
		}
	}
	return Action{}, false
}

// Footer is the line of hints. It leaves out a key that an earlier action takes.
func Footer(actions []Action, width int) string {
	var hints []string
	for i, a := range actions {
		if a.Hint == "" {
			continue
		}
		name, _, _ := strings.Cut(a.Names, " ")
		if _, taken := find(actions[:i], name); !taken {
			hints = append(hints, ui.Hint(labels.Replace(name), a.Hint))
		}
	}
	return ui.Hints(width, hints...)
}

// Moves that go to an end, however far it is.
const (
	ToFirst = -1 << 30
	ToLast  = 1 << 30
)

// Moves returns the keys that move through rows, of which a page is on screen.
func Moves(page int, move func(by int)) []Action {
	by := func(rows int, names, meaning string) Action {
		return Action{Key: Key{names, meaning}, Help: meaning, Do: func() { move(rows) }, IsMove: true}
	}
	half := (page + 1) / 2
	return []Action{
		by(1, "down j", "move down"),
		by(-1, "up k", "move up"),
		by(page, "pgdown ctrl+f", "move a page down"),
		by(-page, "pgup ctrl+b", "move a page up"),
		by(half, "ctrl+d", "move half a page down"),
		by(-half, "ctrl+u", "move half a page up"),
		by(ToFirst, "g home", "go to the top"),
		by(ToLast, "G end", "go to the bottom"),
	}
}

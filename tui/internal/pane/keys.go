package pane

import (
	"slices"
	"strings"

	"github.com/charmbracelet/bubbles/key"
	tea "github.com/charmbracelet/bubbletea"
)

var keyLabels = map[string]string{" ": "space", "pgdown": "pgdn", "down": "↓", "up": "↑", "left": "←", "right": "→"}

// Label writes a key as the help shows it.
func Label(name string) string {
	if label, ok := keyLabels[name]; ok {
		return label
	}
	return name
}

// Key gives keys their meaning. A key has one meaning in the whole workbench, and a test keeps it so: a key that a
// second pane needs moves to the list below.
func Key(meaning string, keys ...string) key.Binding {
	labels := make([]string, len(keys))
	for i, name := range keys {
		labels[i] = Label(name)
	}
	return key.NewBinding(key.WithKeys(keys...), key.WithHelp(strings.Join(labels, " "), meaning))
}

// The keys that several panes share.
var (
	OpenKey   = Key("open what is under the cursor", "enter")
	FilterKey = Key("filter the rows as you type", "/")
	ClearKey  = Key("clear what narrows the view", "esc")
	CopyKey   = Key("copy what is under the cursor", "c")
	RunKey    = Key("ask the pane's question, or ask it again", ".")
	WhyKey    = Key("explain whether a poll would return the item, and why", "w")

	StepKey     = Key("take the next step", "n")
	LongStepKey = Key("take a longer step", "N")
	BackKey     = Key("go one step back", "b")
	PlayKey     = Key("play automatically, or pause", "A")
	FasterKey   = Key("play faster", ">")
	SlowerKey   = Key("play slower", "<")
	LeaveKey    = Key("leave, and return to your own store", "X")

	downKey     = Key("move down", "down", "j")
	upKey       = Key("move up", "up", "k")
	pageDownKey = Key("move a page down", "pgdown", "ctrl+f")
	pageUpKey   = Key("move a page up", "pgup", "ctrl+b")
	halfDownKey = Key("move half a page down", "ctrl+d")
	halfUpKey   = Key("move half a page up", "ctrl+u")
	firstKey    = Key("go to the top", "g", "home")
	lastKey     = Key("go to the bottom", "G", "end")
)

// Action is what a key does on one pane.
type Action struct {
	Key key.Binding
	// Hint names the key in the footer. Without one, only the help lists it.
	Hint string
	// HintKey is how the footer writes the key, if not as the first of Key.
	HintKey string
	// Help says what the key does.
	Help string
	Do   func() Msg
}

// On returns an Action.
func On(k key.Binding, hint string, do func() Msg) Action {
	return Action{Key: k, Hint: hint, Help: k.Help().Desc, Do: do}
}

// Described says more exactly what a shared key does on this pane.
func (a Action) Described(help string) Action {
	a.Help = help
	return a
}

// Send is for an Action that always returns the same message.
func Send(msg Msg) func() Msg { return func() Msg { return msg } }

// Find returns the first action for a key.
func Find(actions []Action, pressed tea.KeyMsg) (Action, bool) {
	for _, a := range actions {
		if key.Matches(pressed, a.Key) {
			return a, true
		}
	}
	return Action{}, false
}

// Moves that go to an end, however far it is.
const (
	ToFirst = -1 << 30
	ToLast  = 1 << 30
)

// Navigation returns the keys that move through rows, of which a page is on screen.
func Navigation(page int, move func(by int) Msg) []Action {
	by := func(k key.Binding, rows int) Action { return On(k, "", func() Msg { return move(rows) }) }
	half := (page + 1) / 2
	return []Action{
		by(downKey, 1), by(upKey, -1),
		by(pageDownKey, page), by(pageUpKey, -page),
		by(halfDownKey, half), by(halfUpKey, -half),
		by(firstKey, ToFirst), by(lastKey, ToLast),
	}
}

// Clamp keeps a cursor inside a list.
func Clamp(cursor, length int) int { return max(0, min(cursor, length-1)) }

// Cycle lets a cursor that has left a list at one end come back at the other.
func Cycle(cursor, length int) int { return (cursor + length) % length }

// IsNavigation reports whether an action is one that Navigation returns.
func IsNavigation(a Action) bool {
	return slices.ContainsFunc(Navigation(0, nil), func(n Action) bool { return n.Key.Help() == a.Key.Help() })
}

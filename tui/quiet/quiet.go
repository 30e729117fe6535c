// Package quiet keeps Bubble Tea from asking the terminal for its colours.
//
// Bubble Tea asks in its init, for every subcommand, and waits 5 s for a
// terminal that does not answer. Go initialises packages in the order of their
// paths where imports allow, so this one comes first as long as it imports no
// Bubble Tea. The screen uses the terminal's own 16 colours and needs no answer.
package quiet

import "github.com/charmbracelet/lipgloss"

func init() { lipgloss.SetHasDarkBackground(true) }

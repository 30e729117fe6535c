package doctor

import (
	"fmt"
	"testing"
)

// chainFromTheLeaf indexes each child before its parent, so that no call sees the whole chain.
func chainFromTheLeaf(levels int) (script string) {
	for level := levels; level > 1; level-- {
		script += fmt.Sprintf("index %d inherit=%d;", level, level-1)
	}
	return script + "index 1"
}

func TestACLCycle(t *testing.T) {
	runCases(t, ACLCycle, []checkCase{
		{name: "its own parent", script: "index a inherit=a", want: found, severity: "error", says: "from itself"},
		{name: "a circle of two", script: "index a inherit=b; index b inherit=a", want: found, items: "b a"},
		{
			name:   "below a circle, in an imported snapshot",
			script: "import a inherit=b; import b inherit=a; import c inherit=a",
			want:   found,
			items:  "a b c",
		},
		{name: "21 levels", script: chainFromTheLeaf(21), want: found, items: "21", says: "more than 20 levels"},
		{name: "20 levels", script: chainFromTheLeaf(20), want: innocent},
		{name: "the circle is opened", script: "index a inherit=b; index b inherit=a; index b", want: innocent},
	})
}

package doctor

import "testing"

func TestBrokenACLChain(t *testing.T) {
	const tree = "index top; index dir inherit=top; index file inherit=dir;"
	runCases(t, BrokenACLChain, []checkCase{
		{name: "no parent", script: "index a inherit=p", want: found, items: "a", severity: "error", says: "is absent"},
		{name: "a pushed parent", script: "push p; index a inherit=p", want: found, says: "never indexed"},
		{name: "a deleted grandparent", script: tree + "delete top", want: found, items: "dir file"},
		{name: "a swept parent", script: "index p queue=A; index a queue=B inherit=p; sweep A", want: found, items: "a"},
		{name: "an imported snapshot", script: "import a inherit=p", want: found},
		{
			name:     "a parent in a data source that the store lacks",
			script:   "import a inherit=datasources/other/items/p",
			want:     found,
			severity: "warning",
		},
		{
			name:   "a parent in another data source",
			script: "index a inherit=datasources/other/items/p; source other; index p",
			want:   innocent,
		},
		{name: "a whole tree", script: tree, want: innocent},
		{name: "the parent comes late", script: "index a inherit=d/p; index d/p", want: innocent},
		{name: "the deletion is undone", script: tree + "delete top; undo 4", want: innocent},
		{name: "the child goes with its container", script: "index p; index a inherit=p container=p; delete p"},
	})
}

package doctor

import "testing"

func TestAcceptedUnindexed(t *testing.T) {
	runCases(t, AcceptedUnindexed, []checkCase{
		{name: "a new item", script: "push a; poll; push a type=not_modified", want: found, items: "a"},
		{
			name:   "an item that was deleted and pushed again",
			script: "index a queue=q; delete a; push a queue=q; push a queue=q type=not_modified",
			want:   found,
		},
		{name: "an indexed item", script: "index a; poll; push a type=not_modified", want: innocent},
		{name: "an unknown id, which becomes a new item", script: "push a type=not_modified", want: innocent},
	})
}

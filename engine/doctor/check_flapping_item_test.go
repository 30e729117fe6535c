package doctor

import "testing"

func TestFlappingItem(t *testing.T) {
	runCases(t, FlappingItem, []checkCase{
		{
			name: "a page that is skipped once",
			script: "index {1..20} queue=A text=#; index {1..18} queue=B text=#; sweep A; " +
				"index {1..20} queue=A text=#; sweep B",
			want:  found,
			items: "19 20",
		},
		{
			name: "back in the second pass",
			script: "index {1..9} queue=A text=#; push {2..9} queue=B; sweep A; push {2..9} queue=A; sweep B; " +
				"index {1..9} queue=B text=#",
			want:  found,
			items: "1",
		},
		{
			name:   "deleted by id, and pushed again",
			script: "index a title=t; delete a; push a; poll; index a title=t",
			want:   found,
		},
		{name: "the same hash", script: "index a hash=1; delete a; index a hash=1", want: found},
		{name: "another document", script: "index a text=old; delete a; index a text=new", want: innocent},
		{
			name:   "back after many passes",
			script: "index {1..9} text=#; delete 1;" + times(4, "index {2..9} text=#") + "index 1 text=1",
			want:   innocent,
		},
		{name: "never indexed before", script: "push a; delete a; index a text=t", want: innocent},
	})
}

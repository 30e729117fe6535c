package doctor

import "testing"

func TestWrongSweep(t *testing.T) {
	runCases(t, WrongSweep, []checkCase{
		{name: "one item", script: "index a queue=A; push a queue=B; sweep B", want: found, items: "a"},
		{
			name:   "from the first run on",
			script: "index {1..30} queue=red; sweep red; index {1..30} queue=blue; sweep blue",
			want:   found,
		},
		{
			name:   "documents that come back",
			script: "index a queue=x text=t; sweep x; index a queue=y text=t; sweep y",
			want:   found,
			also:   []Mistake{FlappingItem},
		},
		{name: "the old label", script: "index a queue=A; index gone queue=A; push a queue=B; sweep A", want: innocent},
		{
			name:   "a repository that is emptied",
			script: "index a queue=A; sweep B; index a queue=B; sweep A; sweep B",
			want:   innocent,
		},
		{
			name: "a traversal in an outage",
			script: "index a queue=B; sweep A; index a queue=A; index gone queue=A; " +
				"push a queue=B type=repository_error; sweep A",
			want: innocent,
		},
		{
			name: "a late error for a deleted document",
			script: "push {1..2} queue=A; poll A; index 1 queue=A; push 1 queue=B; " +
				"push 2 queue=A type=repository_error; sweep A",
			want: innocent,
		},
	})
}

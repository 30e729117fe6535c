package doctor

import "testing"

func TestEmptiedContent(t *testing.T) {
	runCases(t, EmptiedContent, []checkCase{
		{name: "all items", script: "index {1..10} text=t; index {1..10} title=t", want: found, says: "10 of the 10"},
		{
			name:   "just over 20%, in two runs",
			script: "index {1..50} queue=A text=#; index {1..6} queue=B text=; index {7..11} queue=A title=t",
			want:   found,
		},
		{name: "nine items", script: "index {1..9} text=t; index {1..9} title=t", want: stillOpen},
		{name: "exactly 20%", script: "index {1..50} text=t; index {1..10} title=t", want: stillOpen},
		{name: "items that never had content", script: times(2, "index {1..20} title=@"), want: innocent},
		{
			name:   "a few at a time, which get it back",
			script: "index {1..20} text=t; index {1..6} title=t; index {1..6} text=t; index {7..12} title=t",
			want:   innocent,
		},
	})
}

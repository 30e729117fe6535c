package doctor

import "testing"

func TestForgottenItems(t *testing.T) {
	runCases(t, ForgottenItems, []checkCase{
		{
			name:   "everything changes while the repository grows",
			script: "index {1..20} text=0;" + times(3, "index {2..5} text=@; index new@-{1..2} text=0; index {6..20} text=@"),
			want:   found,
		},
		{
			name:   "pushes with hashes",
			script: "index {1..10} hash=#;" + times(3, "push {1..8} hash=#"),
			want:   found,
			items:  "9 10",
		},
		{
			name:   "full re-indexing",
			script: "index {1..30} queue=q text=#;" + times(3, "index {2..30} queue=q text=#"),
			want:   found,
			items:  "1",
		},
		{
			name:   "two labels and no sweep",
			script: "index {1..9} queue=A;" + times(2, "push {2..9} queue=B; push {2..9} queue=A"),
			want:   found,
			items:  "1",
		},
		{
			name:   "dated labels and no sweep",
			script: "index {1..9} queue=day0;" + times(3, "push {1..7} queue=day@"),
			want:   found,
			items:  "8 9",
		},
		{
			name:   "everything is sent as changed",
			script: "index {1..20} text=0;" + times(3, "index {1..19} text=@"),
			want:   found,
			items:  "20",
		},
		{name: "three items", script: "index {1..3} text=#;" + times(3, "index {1..2} text=#"), want: found, items: "3"},
		{
			name:   "a repository that grows",
			script: "index {1..9} hash=#; index {2..12} hash=#; index {2..15} hash=#; index {2..19} hash=#",
			want:   found,
			items:  "1",
		},
		{
			name:   "an imported snapshot",
			script: "import {1..9} hash=#;" + times(3, "push {2..9} hash=#"),
			want:   found,
			items:  "1",
		},
		{name: "two passes", script: "index {1..10} hash=#;" + times(2, "push {1..8} hash=#"), want: stillOpen},
		{
			name:   "deleted by id",
			script: "index {1..10} hash=#; push {1..8} hash=#; delete {9..10};" + times(3, "push {1..8} hash=#"),
			want:   innocent,
		},
		{
			name:   "listed again in the end",
			script: "index {1..10} hash=#;" + times(3, "push {1..8} hash=#") + "push {1..10} hash=#",
			want:   innocent,
		},
		{
			name:   "a feed with a few busy documents",
			script: "index {1..20} text=0;" + times(30, "index {1..5} text=@"),
			want:   innocent,
		},
		{
			name:   "a feed of additions",
			script: "index {1..5} text=0;" + times(9, "index new@-{1..9} text=0"),
			want:   innocent,
		},
		{
			name:   "a folder that only its files name",
			script: "index d;" + times(4, "index {1..5} container=d"),
			want:   innocent,
		},
		{
			name:   "a checkpoint that is kept in an item",
			script: "index state payload=p;" + times(4, "get state; index {1..5} text=#"),
			want:   innocent,
		},
	})
}

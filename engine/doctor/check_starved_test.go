package doctor

import "testing"

func TestStarved(t *testing.T) {
	runCases(t, Starved, []checkCase{
		{name: "another label", script: "push a queue=A; poll B; advance 1h; poll B", want: found, items: "a"},
		{
			name:   "a status that is left out",
			script: "push x; poll; push x type=repository_error;" + times(3, "poll status=new_item,modified; advance 40m"),
			want:   found,
		},
		{
			name:   "two labels, and polls of neither",
			script: times(2, "push x queue=A; poll; advance 5h; push x queue=B; poll; advance 5h"),
			want:   found,
		},
		{
			name:   "an old label that is in use again",
			script: "poll old; poll new; push x queue=old;" + times(3, "poll new; advance 30m"),
			want:   found,
		},
		{
			name:   "many polls and many labels",
			script: "push {1..30} queue=q#; poll q{2..30}; index {2..30} queue=q#;" + times(7, "advance 10m; poll q@0"),
			want:   found,
			items:  "1",
		},
		{name: "under an hour", script: "push a queue=A; poll B; advance 59m; poll B", want: stillOpen},
		{name: "no polls at all", script: "push a queue=A; advance 48h", want: innocent},
		{
			name:   "waiting for the sweep",
			script: "push a queue=A; poll A; push a queue=A type=repository_error; poll B; advance 3h; poll B",
			want:   innocent,
		},
		{
			name:   "swept in the end",
			script: "push a queue=A; push b queue=B; poll B; index b queue=B; advance 3h; poll B; sweep A",
			want:   innocent,
		},
		{
			name:   "one status after another",
			script: "push a; advance 2h; poll status=error; poll status=modified; poll status=new_item",
			want:   innocent,
		},
		{
			name:   "a checkpoint that is kept in an item",
			script: times(3, "get state; push state queue=own payload=@; poll q; advance 2h; poll q"),
			want:   innocent,
		},
		{
			name:   "documents that are read before they are pushed",
			script: "get {1..3}; push {1..3} queue=A hash=#; poll B; advance 1h; poll B",
			want:   found,
		},
		{
			name:   "many documents with a payload that are read",
			script: "get {1..11}; push 1 queue=A payload=p; poll B; advance 1h; poll B",
			want:   found,
		},
	})
}

package doctor

import "testing"

func TestLeakedReservation(t *testing.T) {
	runCases(t, LeakedReservation, []checkCase{
		{
			name:     "no answer",
			script:   "push a; poll; advance 4h",
			want:     found,
			items:    "a",
			severity: "warning",
		},
		{
			name: "polled again afterwards",
			script: "push {1..2} queue=q; poll q; index 1 queue=q; push 2 queue=r; advance 5h; poll r; " +
				"index 2 queue=r",
			want:  found,
			items: "2",
		},
		{name: "an unchanged item that is passed over", script: "index a; poll; advance 4h", want: found},
		{
			name:   "a refused answer",
			script: "push a; poll; index a bad=too-long; advance 4h",
			want:   found,
			says:   "was refused (too-long)",
			also:   []Mistake{RefusedWrite},
		},
		{name: "at the end of a run", script: "push {1..3}; poll; index 1; advance 1h", want: stillOpen},
		{
			name: "each kind of answer",
			script: "index {1..5}; poll; index 1; delete 2; push 3 type=not_modified; push 4 type=requeue; " +
				"push 5 type=repository_error; advance 4h",
			want: innocent,
		},
		{
			name:   "unreserve after a crash",
			script: "push a; poll; advance 3h; unreserve; poll; index a; advance 5h",
			want:   innocent,
		},
		{name: "a poll whose answer was lost", script: "push a; poll fault=drop; advance 4h", want: innocent},
	})
}

package doctor

import "testing"

func TestLostPayload(t *testing.T) {
	runCases(t, LostPayload, []checkCase{
		{name: "a payload from a push", script: "push a payload=p; poll; index a", want: found},
		{
			name:   "a payload from an index call",
			script: "index {1..2} queue=q payload=#; index 2 queue=q; index 1 queue=q payload=1",
			want:   found,
			items:  "2",
		},
		{name: "a new payload", script: "push a payload=p; poll; index a payload=q", want: innocent},
		{name: "a push without one", script: "index a payload=p; push a", want: innocent},
	})
}

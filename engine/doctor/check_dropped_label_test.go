package doctor

import "testing"

func TestDroppedLabel(t *testing.T) {
	runCases(t, DroppedLabel, []checkCase{
		{name: "an index call", script: "push a queue=A; poll A; index a", want: found, says: "from A to default"},
		{
			name:   "reports of errors",
			script: "index f{1..3} queue=t1; push f{1..3} type=repository_error; poll t1; advance 2h; poll t1",
			want:   found,
			items:  "f1 f2 f3",
		},
		{name: "default named on purpose", script: "push a queue=A; index a queue=default", want: innocent},
		{name: "no labels at all", script: "push a; poll; index a", want: innocent},
		{
			name:   "a refused call moves nothing",
			script: "push a queue=A; index a fault=503; index a queue=A",
			want:   innocent,
		},
	})
}

package doctor

import "testing"

func TestEndlessRequeue(t *testing.T) {
	runCases(t, EndlessRequeue, []checkCase{
		{name: "ten times", script: "push a;" + times(10, "poll; push a type=requeue"), want: found, items: "a"},
		{
			name: "with traversals in between",
			script: times(5, "push a queue=A; poll A; push a queue=A type=requeue; push a queue=B; poll B; "+
				"push a queue=B type=requeue"),
			want: found,
		},
		{name: "nine times", script: "push a;" + times(9, "poll; push a type=requeue"), want: stillOpen},
		{
			name: "not in a row",
			script: "push a;" + times(6, "poll; push a type=requeue") + "poll; index a;" +
				times(6, "poll; push a type=requeue"),
			want: innocent,
		},
		{name: "many items once each", script: "push {1..20}; poll; push {1..20} type=requeue", want: innocent},
	})
}

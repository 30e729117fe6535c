package doctor

import "testing"

func TestPoisonItem(t *testing.T) {
	runCases(t, PoisonItem, []checkCase{
		{
			name:   "repository errors",
			script: "push a;" + times(5, "poll; push a type=repository_error; advance 4h"),
			want:   found,
			items:  "a",
		},
		{name: "processing errors", script: "push x queue=q;" + times(5, "poll q; index x queue=q; fail x"), want: found},
		{
			name:   "four failures",
			script: "push a;" + times(4, "poll; push a type=repository_error; advance 4h"),
			want:   stillOpen,
		},
		{name: "a retried report", script: "push a; poll;" + times(6, "push a type=repository_error"), want: innocent},
		{
			name: "errors that pass",
			script: "push a;" + times(4, "poll; push a type=repository_error; advance 4h") + "poll; index a;" +
				times(4, "poll; push a type=repository_error; advance 4h"),
			want: innocent,
		},
	})
}

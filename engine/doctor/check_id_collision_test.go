package doctor

import "testing"

func TestIDCollision(t *testing.T) {
	runCases(t, IDCollision, []checkCase{
		{name: "two documents", script: "index a url=x/a; index a url=y/a; index a url=x/a", want: found, items: "a"},
		{
			name:   "three documents under two labels",
			script: "index readme queue=A url={1..3}; index readme queue=B url={1..3}",
			want:   found,
		},
		{name: "a move, and then two documents", script: "index a url=old;" + times(2, "index a url={1..2}"), want: found},
		{name: "one change", script: "index a url=x; index a url=y", want: stillOpen},
		{name: "a document that keeps moving", script: "index a url={1..5}", want: innocent},
		{
			name:   "an id that is used again after a delete",
			script: "index a url=x; index a url=y; delete a; index a url=x",
			want:   innocent,
		},
		{name: "no URL in between", script: "index a url=x; index a title=t; index a url=x", want: innocent},
	})
}

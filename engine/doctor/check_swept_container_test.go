package doctor

import "testing"

func TestSweptContainer(t *testing.T) {
	runCases(t, SweptContainer, []checkCase{
		{name: "a folder", script: "index d queue=A; index f queue=B container=d; sweep A", want: found, items: "f"},
		{
			name: "the top of a tree",
			script: "index top queue=1; index mid queue=2 container=top; index f{1..20} queue=2 container=mid; " +
				"sweep 1",
			want: found,
		},
		{
			name:   "a deleted folder",
			script: "index d queue=A; index f queue=A container=d; index g queue=B; sweep A",
			want:   innocent,
		},
		{name: "a folder deleted by id", script: "index d queue=A; index f queue=B container=d; delete d", want: innocent},
	})
}

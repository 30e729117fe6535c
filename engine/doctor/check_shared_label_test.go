package doctor

import "testing"

func TestSharedLabel(t *testing.T) {
	runCases(t, SharedLabel, []checkCase{
		{
			name: "two instances",
			script: "index wiki{1..2} queue=A by=wiki; index file queue=A by=files; index file queue=B by=files; " +
				"sweep A by=files",
			want:  found,
			items: "wiki1 wiki2",
			says:  "by files",
		},
		{
			name:   "the other connector pushed it last",
			script: "index a queue=x by=one; push a queue=x by=two; index b queue=y by=one; sweep x by=one",
			want:   found,
			items:  "a",
		},
		{
			name:   "labels of their own",
			script: "index {1..2} queue=A# by=#; index b{1..2} queue=B# by=#; sweep A{1..2} by=#",
			want:   innocent,
		},
		{name: "a sweep by the user", script: "index a queue=A by=wiki; index b queue=B by=wiki; sweep A", want: innocent},
		{name: "a delete by id", script: "index a by=one; delete a by=two", want: innocent},
		{
			name:   "the label that the other has just filled",
			script: "index a queue=A by=one; index x queue=B by=two; sweep B by=one",
			want:   found,
			items:  "x",
		},
	})
}

package doctor

import "testing"

func TestUnstableHash(t *testing.T) {
	runCases(t, UnstableHash, []checkCase{
		{
			name:   "a timestamp in the hash",
			script: times(4, "push a hash=@; poll; index a hash=@ text=t"),
			want:   found,
			items:  "a",
		},
		{
			name: "one item of several, with two labels",
			script: "index b hash=b queue=A title=b;" +
				times(2, "push a queue=A metadata-hash=x@; push b queue=A hash=b; "+
					"index a queue=A metadata-hash=x@ title=a; push a queue=B metadata-hash=y@; "+
					"push b queue=B hash=b; index a queue=B metadata-hash=y@ title=a"),
			want:  found,
			items: "a",
		},
		{
			name:   "a hash that is computed twice",
			script: times(4, "push a hash=@; poll; index a hash=@0 text=t"),
			want:   found,
		},
		{name: "twice", script: times(3, "push a hash=@; poll; index a hash=@ text=t"), want: stillOpen},
		{name: "a document that changes", script: times(5, "push a hash=@; poll; index a hash=@ text=@"), want: innocent},
		{
			name:   "only the title changes",
			script: times(5, "push a hash=@; poll; index a hash=@ text=t title=@"),
			want:   innocent,
		},
		{
			name:   "not in a row",
			script: times(5, "push a hash=@; poll; index a hash=@ text=t; push a hash=@"),
			want:   innocent,
		},
		{name: "calls that send no document", script: times(5, "push a hash=@; poll; index a hash=@"), want: innocent},
	})
}

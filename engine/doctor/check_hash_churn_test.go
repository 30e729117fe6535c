package doctor

import "testing"

func TestHashChurn(t *testing.T) {
	runCases(t, HashChurn, []checkCase{
		{
			name:   "hex and decimal",
			script: times(3, "push a hash=ff; poll; index a hash=255"),
			want:   found,
			says:   "hash ff and indexed with 255",
		},
		{
			name:   "another field, or none",
			script: times(3, "push {1..2} queue=q metadata-hash=#; poll q; index 2 queue=q; index 1 queue=q hash=1"),
			want:   found,
			items:  "2 1",
		},
		{name: "no stored hash for a document that changes", script: times(3, "push a hash=@; poll; index a"), want: found},
		{name: "twice", script: times(2, "push a hash=ff; poll; index a hash=255"), want: stillOpen},
		{
			name:   "a document that changes between push and index",
			script: times(5, "push a hash=@; poll; index a hash=@0"),
			want:   innocent,
		},
		{
			name:   "index stores further hashes",
			script: times(4, "push a hash=@; poll; index a hash=@ metadata-hash=m"),
			want:   innocent,
		},
		{name: "retried calls", script: times(3, "push a hash=1") + "poll;" + times(3, "index a hash=2"), want: innocent},
	})
}

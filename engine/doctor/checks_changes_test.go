package doctor

import (
	"testing"
)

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

func TestLostUpdate(t *testing.T) {
	runCases(t, LostUpdate, []checkCase{
		{
			name:   "an older hash",
			script: "index a hash=1; push a hash=2; poll; push a hash=3; index a hash=2",
			want:   found,
			items:  "a",
		},
		{
			name:   "a push of MODIFIED",
			script: "push x queue=q; poll q; push x queue=q type=modified; index x queue=q",
			want:   found,
		},
		{
			name:   "an answer of NOT_MODIFIED",
			script: "index x hash=1; poll; push x hash=2; push x type=not_modified",
			want:   found,
		},
		{
			name:   "the worker saw the change",
			script: "index a hash=1; push a hash=2; poll; push a hash=3; index a hash=3",
			want:   innocent,
		},
		{
			name:   "the worker saw a still newer change",
			script: "index a hash=1; push a hash=2; poll; push a hash=3; index a hash=4",
			want:   innocent,
		},
		{
			name:   "a retried push",
			script: "index a hash=1; push a hash=2; poll; push a hash=2; index a hash=2",
			want:   innocent,
		},
		{
			name:   "the item is polled again first",
			script: "push a; poll; push a type=modified; push a type=requeue; advance 1s; poll; index a",
			want:   innocent,
		},
	})
}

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

func TestEmptiedContent(t *testing.T) {
	runCases(t, EmptiedContent, []checkCase{
		{name: "all items", script: "index {1..10} text=t; index {1..10} title=t", want: found, says: "10 of the 10"},
		{
			name:   "just over 20%, in two runs",
			script: "index {1..50} queue=A text=#; index {1..6} queue=B text=; index {7..11} queue=A title=t",
			want:   found,
		},
		{name: "nine items", script: "index {1..9} text=t; index {1..9} title=t", want: stillOpen},
		{name: "exactly 20%", script: "index {1..50} text=t; index {1..10} title=t", want: stillOpen},
		{name: "items that never had content", script: times(2, "index {1..20} title=@"), want: innocent},
		{
			name:   "a few at a time, which get it back",
			script: "index {1..20} text=t; index {1..6} title=t; index {1..6} text=t; index {7..12} title=t",
			want:   innocent,
		},
	})
}

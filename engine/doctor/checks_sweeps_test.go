package doctor

import (
	"testing"
)

func TestMassSweep(t *testing.T) {
	runCases(t, MassSweep, []checkCase{
		{
			name:   "a traversal that stops early",
			script: "index d{1..100} queue=A; index d{1..40} queue=B; sweep A",
			want:   found,
			says:   "removed 60 of 100",
		},
		{
			name:   "items that were only pushed, and a retried sweep",
			script: "push u/{1..49} queue=odd; push u/{11..49} queue=even; sweep odd; sweep odd",
			want:   found,
		},
		{
			name:   "a feed that runs as a traversal",
			script: "index {1..30} queue=day1; sweep day0; index {31..33} queue=day2; sweep day1",
			want:   found,
		},
		{name: "a listing that comes back empty", script: "index {1..10} queue=A; sweep B; sweep A", want: found},
		{
			name: "one source of two",
			script: "source big; index {1..200} queue=A; source small; index {1..12} queue=A; index 1 queue=B; " +
				"sweep A",
			want: found,
		},
		{name: "exactly 20%", script: "index {1..50} queue=A; index {11..50} queue=B; sweep A", want: innocent},
		{name: "nine items", script: "index {1..10} queue=A; index 1 queue=B; sweep A", want: innocent},
		{name: "deletes by id", script: "index {1..20}; delete {1..20}", want: innocent},
		{name: "a refused sweep", script: "index {1..20} queue=A; index 1 queue=B; sweep A fault=503", want: innocent},
	})
}

func TestWrongSweep(t *testing.T) {
	runCases(t, WrongSweep, []checkCase{
		{name: "one item", script: "index a queue=A; push a queue=B; sweep B", want: found, items: "a"},
		{
			name:   "from the first run on",
			script: "index {1..30} queue=red; sweep red; index {1..30} queue=blue; sweep blue",
			want:   found,
		},
		{
			name:   "documents that come back",
			script: "index a queue=x text=t; sweep x; index a queue=y text=t; sweep y",
			want:   found,
			also:   []Mistake{FlappingItem},
		},
		{name: "the old label", script: "index a queue=A; index gone queue=A; push a queue=B; sweep A", want: innocent},
		{
			name:   "a repository that is emptied",
			script: "index a queue=A; sweep B; index a queue=B; sweep A; sweep B",
			want:   innocent,
		},
		{
			name: "a traversal in an outage",
			script: "index a queue=B; sweep A; index a queue=A; index gone queue=A; " +
				"push a queue=B type=repository_error; sweep A",
			want: innocent,
		},
		{
			name: "a late error for a deleted document",
			script: "push {1..2} queue=A; poll A; index 1 queue=A; push 1 queue=B; " +
				"push 2 queue=A type=repository_error; sweep A",
			want: innocent,
		},
	})
}

func TestNeverSwept(t *testing.T) {
	runCases(t, NeverSwept, []checkCase{
		{name: "a lost checkpoint", script: times(3, "index a queue=A; sweep B"), want: found},
		{
			name:   "a sweep that names no label",
			script: times(2, "index a queue=A; sweep; index a queue=B; sweep"),
			want:   found,
		},
		{
			name:   "a label in another letter case",
			script: times(3, "push {1..5} queue=run; sweep RUN; sweep RUN"),
			want:   found,
		},
		{name: "twice", script: times(2, "index a queue=A; sweep B"), want: stillOpen},
		{
			name:   "a retried sweep",
			script: "index a queue=A;" + times(3, "sweep B") + "index a queue=B;" + times(3, "sweep A"),
			want:   innocent,
		},
		{
			name:   "nothing is ever deleted",
			script: times(4, "index a queue=A; sweep B; index a queue=B; sweep A"),
			want:   innocent,
		},
		{
			name:   "a spare label is swept too",
			script: times(3, "index a queue=A; sweep; sweep B; index a queue=B; sweep; sweep A"),
			want:   innocent,
		},
		{
			name: "all earlier labels are swept",
			script: "index a queue=1; index a queue=2; sweep 1; index a queue=3; sweep {1..2}; index a queue=4; " +
				"sweep {1..3}; index a queue=5; sweep {1..4}",
			want: innocent,
		},
		{
			name: "three labels",
			script: times(3, "index a queue=A; sweep B; sweep C; index a queue=B; sweep C; sweep A; "+
				"index a queue=C; sweep A; sweep B"),
			want: innocent,
		},
	})
}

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

func TestSweptAfterError(t *testing.T) {
	runCases(t, SweptAfterError, []checkCase{
		{
			name: "a refused push",
			script: "index {1..9} queue=A; push {1..4} queue=B; push 5 queue=B fault=429; push {6..9} queue=B; " +
				"sweep A",
			want:     found,
			items:    "5",
			severity: "error",
			also:     []Mistake{RefusedWrite},
		},
		{
			name:   "the first call of the traversal",
			script: "index {1..9} queue=mon; index 1 queue=tue bad=too-long; index {2..9} queue=tue; sweep mon",
			want:   found,
			items:  "1",
			also:   []Mistake{RefusedWrite},
		},
		{
			name:   "the only item",
			script: "index a queue=A; push a queue=B fault=500; sweep A",
			want:   found,
			also:   []Mistake{RefusedWrite},
		},
		{
			name:   "a body that could not be read",
			script: "index {1..3} queue=A; index {1..2} queue=B; index 3 bad=not-json; sweep A",
			want:   found,
			also:   []Mistake{RefusedWrite},
		},
		{
			name:   "a refusal for the version",
			script: "index {1..2} queue=A version=5; index 1 queue=B version=6; index 2 queue=B version=5; sweep A",
			want:   found,
			also:   []Mistake{StaleVersion},
		},
		{
			name: "handed back under the old label",
			script: "index {1..2} queue=A; index 2 queue=B bad=too-long; push 2 queue=A type=repository_error; " +
				"index 1 queue=B; sweep A",
			want:  found,
			items: "2",
		},
		{
			name:   "before the sweep",
			script: "index {1..2} queue=A; push 1 queue=B; push 2 queue=B fault=503",
			want:   stillOpen,
			also:   []Mistake{RefusedWrite},
		},
		{name: "a retry", script: "index a queue=A; push a queue=B fault=503; push a queue=B; sweep A", want: innocent},
		{
			name:   "handed back under the new label",
			script: "index a queue=A; index a queue=B bad=too-long; push a queue=B type=repository_error; sweep A",
			want:   innocent,
		},
		{
			name: "deleted before the traversal is repeated",
			script: "index {1..9} queue=A; push {1..4} queue=B; push 5 queue=B fault=503; push {1..4} queue=B; " +
				"push {6..9} queue=B; sweep A",
			want: innocent,
		},
		{
			name:   "the first item, deleted before the traversal is repeated",
			script: "index {1..9} queue=A; push 1 queue=B fault=503;" + times(2, "push {2..9} queue=B") + "sweep A",
			want:   innocent,
		},
	})
}

func TestUnawaitedSweep(t *testing.T) {
	runCases(t, UnawaitedSweep, []checkCase{
		{
			name:     "the next traversal starts at once",
			script:   "index a queue=A; index a queue=B; sweep A slow=10m; push a queue=A",
			want:     found,
			items:    "a",
			severity: "error",
		},
		{
			name:   "another sweep is awaited",
			script: "sweep x slow=1h; sweep y slow=1m; advance 1m; done 2; index a queue=y; index b queue=x",
			want:   found,
			items:  "b",
		},
		{name: "the sweep has had its time", script: "sweep A slow=10m; advance 10m; push a queue=A", want: innocent},
		{name: "the connector is told that it is done", script: "sweep A slow=10m; done 1; push a queue=A", want: innocent},
		{
			name:   "another label or source",
			script: "sweep A slow=10m; push a queue=B; source other; push a queue=A",
			want:   innocent,
		},
		{name: "a sweep that ends at once", script: "sweep A; push a queue=A", want: innocent},
	})
}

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

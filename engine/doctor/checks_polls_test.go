package doctor

import (
	"testing"
)

func TestLeakedReservation(t *testing.T) {
	runCases(t, LeakedReservation, []checkCase{
		{
			name:     "no answer",
			script:   "push a; poll; advance 4h",
			want:     found,
			items:    "a",
			severity: "warning",
		},
		{
			name: "polled again afterwards",
			script: "push {1..2} queue=q; poll q; index 1 queue=q; push 2 queue=r; advance 5h; poll r; " +
				"index 2 queue=r",
			want:  found,
			items: "2",
		},
		{name: "an unchanged item that is passed over", script: "index a; poll; advance 4h", want: found},
		{
			name:   "a refused answer",
			script: "push a; poll; index a bad=too-long; advance 4h",
			want:   found,
			says:   "was refused (too-long)",
			also:   []Mistake{RefusedWrite},
		},
		{name: "at the end of a run", script: "push {1..3}; poll; index 1; advance 1h", want: stillOpen},
		{
			name: "each kind of answer",
			script: "index {1..5}; poll; index 1; delete 2; push 3 type=not_modified; push 4 type=requeue; " +
				"push 5 type=repository_error; advance 4h",
			want: innocent,
		},
		{
			name:   "unreserve after a crash",
			script: "push a; poll; advance 3h; unreserve; poll; index a; advance 5h",
			want:   innocent,
		},
		{name: "a poll whose answer was lost", script: "push a; poll fault=drop; advance 4h", want: innocent},
	})
}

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

func TestAcceptedUnindexed(t *testing.T) {
	runCases(t, AcceptedUnindexed, []checkCase{
		{name: "a new item", script: "push a; poll; push a type=not_modified", want: found, items: "a"},
		{
			name:   "an item that was deleted and pushed again",
			script: "index a queue=q; delete a; push a queue=q; push a queue=q type=not_modified",
			want:   found,
		},
		{name: "an indexed item", script: "index a; poll; push a type=not_modified", want: innocent},
		{name: "an unknown id, which becomes a new item", script: "push a type=not_modified", want: innocent},
	})
}

func TestStarved(t *testing.T) {
	runCases(t, Starved, []checkCase{
		{name: "another label", script: "push a queue=A; poll B; advance 1h; poll B", want: found, items: "a"},
		{
			name:   "a status that is left out",
			script: "push x; poll; push x type=repository_error;" + times(3, "poll status=new_item,modified; advance 40m"),
			want:   found,
		},
		{
			name:   "two labels, and polls of neither",
			script: times(2, "push x queue=A; poll; advance 5h; push x queue=B; poll; advance 5h"),
			want:   found,
		},
		{
			name:   "an old label that is in use again",
			script: "poll old; poll new; push x queue=old;" + times(3, "poll new; advance 30m"),
			want:   found,
		},
		{
			name:   "many polls and many labels",
			script: "push {1..30} queue=q#; poll q{2..30}; index {2..30} queue=q#;" + times(7, "advance 10m; poll q@0"),
			want:   found,
			items:  "1",
		},
		{name: "under an hour", script: "push a queue=A; poll B; advance 59m; poll B", want: stillOpen},
		{name: "no polls at all", script: "push a queue=A; advance 48h", want: innocent},
		{
			name:   "waiting for the sweep",
			script: "push a queue=A; poll A; push a queue=A type=repository_error; poll B; advance 3h; poll B",
			want:   innocent,
		},
		{
			name:   "swept in the end",
			script: "push a queue=A; push b queue=B; poll B; index b queue=B; advance 3h; poll B; sweep A",
			want:   innocent,
		},
		{
			name:   "one status after another",
			script: "push a; advance 2h; poll status=error; poll status=modified; poll status=new_item",
			want:   innocent,
		},
		{
			name:   "a checkpoint that is kept in an item",
			script: times(3, "get state; push state queue=own payload=@; poll q; advance 2h; poll q"),
			want:   innocent,
		},
		{
			name:   "documents that are read before they are pushed",
			script: "get {1..3}; push {1..3} queue=A hash=#; poll B; advance 1h; poll B",
			want:   found,
		},
		{
			name:   "many documents with a payload that are read",
			script: "get {1..11}; push 1 queue=A payload=p; poll B; advance 1h; poll B",
			want:   found,
		},
	})
}

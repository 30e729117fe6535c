package doctor

import (
	"testing"
)

func TestFlappingItem(t *testing.T) {
	runCases(t, FlappingItem, []checkCase{
		{
			name: "a page that is skipped once",
			script: "index {1..20} queue=A text=#; index {1..18} queue=B text=#; sweep A; " +
				"index {1..20} queue=A text=#; sweep B",
			want:  found,
			items: "19 20",
		},
		{
			name: "back in the second pass",
			script: "index {1..9} queue=A text=#; push {2..9} queue=B; sweep A; push {2..9} queue=A; sweep B; " +
				"index {1..9} queue=B text=#",
			want:  found,
			items: "1",
		},
		{
			name:   "deleted by id, and pushed again",
			script: "index a title=t; delete a; push a; poll; index a title=t",
			want:   found,
		},
		{name: "the same hash", script: "index a hash=1; delete a; index a hash=1", want: found},
		{name: "another document", script: "index a text=old; delete a; index a text=new", want: innocent},
		{
			name:   "back after many passes",
			script: "index {1..9} text=#; delete 1;" + times(4, "index {2..9} text=#") + "index 1 text=1",
			want:   innocent,
		},
		{name: "never indexed before", script: "push a; delete a; index a text=t", want: innocent},
	})
}

func TestForgottenItems(t *testing.T) {
	runCases(t, ForgottenItems, []checkCase{
		{
			name:   "everything changes while the repository grows",
			script: "index {1..20} text=0;" + times(3, "index {2..5} text=@; index new@-{1..2} text=0; index {6..20} text=@"),
			want:   found,
		},
		{
			name:   "pushes with hashes",
			script: "index {1..10} hash=#;" + times(3, "push {1..8} hash=#"),
			want:   found,
			items:  "9 10",
		},
		{
			name:   "full re-indexing",
			script: "index {1..30} queue=q text=#;" + times(3, "index {2..30} queue=q text=#"),
			want:   found,
			items:  "1",
		},
		{
			name:   "two labels and no sweep",
			script: "index {1..9} queue=A;" + times(2, "push {2..9} queue=B; push {2..9} queue=A"),
			want:   found,
			items:  "1",
		},
		{
			name:   "dated labels and no sweep",
			script: "index {1..9} queue=day0;" + times(3, "push {1..7} queue=day@"),
			want:   found,
			items:  "8 9",
		},
		{
			name:   "everything is sent as changed",
			script: "index {1..20} text=0;" + times(3, "index {1..19} text=@"),
			want:   found,
			items:  "20",
		},
		{name: "three items", script: "index {1..3} text=#;" + times(3, "index {1..2} text=#"), want: found, items: "3"},
		{
			name:   "a repository that grows",
			script: "index {1..9} hash=#; index {2..12} hash=#; index {2..15} hash=#; index {2..19} hash=#",
			want:   found,
			items:  "1",
		},
		{
			name:   "an imported snapshot",
			script: "import {1..9} hash=#;" + times(3, "push {2..9} hash=#"),
			want:   found,
			items:  "1",
		},
		{
			name: "a default ACL that is indexed once",
			script: "index top queue=acl; index acl queue=acl inherit=top;" + times(3,
				"index {1..9} queue=A text=# inherit=acl; sweep B; index {1..9} queue=B text=# inherit=acl; sweep A"),
			want: innocent,
		},
		{
			name:   "a parent that only forgotten items need",
			script: "index acl; index old inherit=acl; index {1..9} text=#;" + times(4, "index {1..9} text=#"),
			want:   found,
			items:  "acl old",
		},
		{name: "two passes", script: "index {1..10} hash=#;" + times(2, "push {1..8} hash=#"), want: stillOpen},
		{
			name:   "deleted by id",
			script: "index {1..10} hash=#; push {1..8} hash=#; delete {9..10};" + times(3, "push {1..8} hash=#"),
			want:   innocent,
		},
		{
			name:   "listed again in the end",
			script: "index {1..10} hash=#;" + times(3, "push {1..8} hash=#") + "push {1..10} hash=#",
			want:   innocent,
		},
		{
			name:   "a feed with a few busy documents",
			script: "index {1..20} text=0;" + times(30, "index {1..5} text=@"),
			want:   innocent,
		},
		{
			name:   "a feed of additions",
			script: "index {1..5} text=0;" + times(9, "index new@-{1..9} text=0"),
			want:   innocent,
		},
		{
			name:   "a folder that only its files name",
			script: "index d;" + times(4, "index {1..5} container=d"),
			want:   innocent,
		},
		{
			name:   "a checkpoint that is kept in an item",
			script: "index state payload=p;" + times(4, "get state; index {1..5} text=#"),
			want:   innocent,
		},
	})
}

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

func TestDuplicateDocument(t *testing.T) {
	runCases(t, DuplicateDocument, []checkCase{
		{name: "two ids", script: "index a url=u text=t; index A url=u text=t title=other", want: found, items: "a A"},
		{name: "new ids in each run", script: times(3, "index run@-{1..4} url=# text=#"), want: found},
		{
			name:   "both copies outlive a sweep",
			script: "index 1 queue=x url=u text=t; index 2 queue=y url=u text=t; sweep z",
			want:   found,
		},
		{name: "an imported snapshot", script: "import {1..2} url=u text=t", want: found, items: "1 2"},
		{
			name:   "the old id awaits its sweep",
			script: "index old queue=A url=u text=t; index new queue=B url=u text=t",
			want:   stillOpen,
		},
		{
			name:   "the old id is swept",
			script: "index old queue=A url=u text=t; index new queue=B url=u text=t; sweep A",
			want:   innocent,
		},
		{
			name:   "the old id is deleted",
			script: "index old url=u text=t; index new url=u text=t; delete old",
			want:   innocent,
		},
		{name: "parts of one page", script: "index part{1..5} url=u text=#", want: innocent},
		{
			name:   "one text at two addresses, or at none",
			script: "index {1..2} url=# text=t; index {3..4} text=t",
			want:   innocent,
		},
		{name: "two data sources", script: "index a url=u text=t; source other; index b url=u text=t", want: innocent},
	})
}

package doctor

import (
	"testing"
)

func TestRefusedWrite(t *testing.T) {
	runCases(t, RefusedWrite, []checkCase{
		{
			name:     "50 of 50 index calls",
			script:   "index {1..50} bad=no-acl",
			want:     found,
			says:     "no-acl",
			severity: "error",
		},
		{name: "a push", script: "push a queue=q hash=1 fault=429; push b queue=q hash=1", want: found, items: "a"},
		{name: "a delete", script: "index a; delete a fault=500", want: found, items: "a"},
		{name: "a rule", script: "index a; push a type=requeue", want: found, says: "only a reserved item"},
		{
			name:   "NOT_MODIFIED does not make it good",
			script: "index a hash=1; push a hash=2; poll; index a hash=2 fault=503; push a type=not_modified",
			want:   found,
		},
		{name: "a later push does not make an index call good", script: "push a; index a fault=503; push a", want: found},
		{
			name:   "a success for another id or source",
			script: "index a fault=503; index b; source other; index a",
			want:   found,
			items:  "a",
		},
		{
			name:   "a later change is refused too",
			script: "index a text=1 fault=503; index a text=1; index a text=2 fault=503",
			want:   found,
		},
		{
			name:   "a retry",
			script: "push a fault=429; push a;" + times(3, "index a fault=503") + "index a; delete a fault=500; delete a",
			want:   innocent,
		},
		{
			name:   "handed back",
			script: "push {1..2}; poll; index {1..2} bad=too-long; push 1 type=repository_error; push 2 type=requeue",
			want:   innocent,
		},
		{
			name:   "a delete of an unknown id",
			script: "delete a; index b; delete b fault=drop; delete b; delete b fault=503",
			want:   innocent,
		},
		{
			name: "repeats of calls that succeeded",
			script: "push a hash=1; push a hash=1 fault=503; poll;" + times(2, "push a type=requeue") +
				times(2, "index a version=1 hash=1") + "index a version=1 hash=1 fault=503",
			want: innocent,
		},
		{
			name:   "a document that is deleted before its retry",
			script: "index a fault=503; delete a; push b; index b fault=503; delete b",
			want:   innocent,
		},
		{
			name:   "a refused delete that a sweep makes good",
			script: "index {1..2} queue=A; delete 1 fault=503; push 2 queue=B; sweep A",
			want:   innocent,
		},
		{name: "a refused read", script: "index a; get b; poll fault=503", want: innocent},
	})
}

func TestStaleVersion(t *testing.T) {
	runCases(t, StaleVersion, []checkCase{
		{name: "numbers without padding", script: "index a version=9; index a version=10", want: found, severity: "error"},
		{
			name:   "one version for two contents",
			script: "index x version=1 hash=old; index x version=1 hash=new",
			want:   found,
		},
		{name: "one version under two labels", script: "index x version=1 queue=A; index x version=1 queue=B", want: found},
		{
			name:     "a delete with a low version",
			script:   "index x version=5; delete x version=1",
			want:     found,
			severity: "error",
		},
		{
			name:     "the version that a delete left",
			script:   "index x version=100; delete x version=999; index x version=101",
			want:     found,
			severity: "warning",
			says:     "relies on this refusal",
		},
		{
			name:     "an error after a warning",
			script:   "index x; delete x version=9; index x version=1; index y version=2; index y version=1",
			want:     found,
			severity: "error",
		},
		{
			name:   "a retry that then meets the version",
			script: "index a version=9; index a version=10 fault=503; index a version=10",
			want:   found,
		},
		{
			name:   "a lost answer does not excuse new content",
			script: "index a version=1 text=old fault=drop; index a version=1 text=new",
			want:   found,
		},
		{
			name: "a repeat",
			script: "push a hash=1; poll;" + times(2, "index a version=1 hash=1") +
				"push a hash=2; index a version=1 hash=1",
			want: innocent,
		},
		{
			name:   "a retry after another worker polled",
			script: "index a version=1 fault=drop; poll; index a version=1 fault=503; index a version=1",
			want:   innocent,
		},
		{
			name:   "a retry after another worker indexed",
			script: "index a version=1 text=old fault=drop; index a version=2 text=new; index a version=1 text=old",
			want:   innocent,
		},
		{
			name:   "a delete that is retried after the item is back",
			script: "index a version=1; delete a version=2 fault=drop; index a version=3; delete a version=2",
			want:   innocent,
		},
	})
}

func TestNoBackoff(t *testing.T) {
	runCases(t, NoBackoff, []checkCase{
		{name: "a push that gets 429", script: times(11, "push a fault=429 after=5ms") + "push a", want: found, items: "a"},
		{
			name:   "the tenth repeat succeeds",
			script: times(10, "index a fault=503 after=90ms") + "index a after=90ms",
			want:   found,
		},
		{
			name:   "two workers",
			script: times(11, "index {1..2} fault=503 after=1ms") + "index {1..2}",
			want:   found,
			items:  "1 2",
		},
		{name: "a poll", script: times(12, "poll q fault=503 after=2ms") + "poll q after=2ms", want: found},
		{name: "a poll that is given up", script: times(12, "poll q fault=429 after=2ms"), want: found},
		{name: "nine repeats", script: times(9, "push a fault=429 after=1ms") + "push a after=1ms", want: innocent},
		{name: "a pause before each repeat", script: times(20, "push a fault=429 after=110ms") + "push a", want: innocent},
		{name: "many items once each", script: "push {1..30} fault=429 after=1ms; push {1..30} after=1ms", want: innocent},
		{name: "another status", script: times(12, "push a fault=500 after=1ms") + "push a", want: innocent},
		{
			name: "many workers that poll together and wait",
			script: "poll q fault=503;" + times(15, "poll q fault=503 after=1ms") + "poll q fault=503;" +
				times(15, "poll q fault=503 after=1ms") + "poll q",
			want: innocent,
		},
	})
}

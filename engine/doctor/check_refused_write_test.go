package doctor

import "testing"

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

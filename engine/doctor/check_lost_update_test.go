package doctor

import "testing"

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

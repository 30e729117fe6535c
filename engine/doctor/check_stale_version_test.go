package doctor

import "testing"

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

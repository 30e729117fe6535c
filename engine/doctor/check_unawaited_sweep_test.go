package doctor

import "testing"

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

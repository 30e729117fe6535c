package doctor

import "testing"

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

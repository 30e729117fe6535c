package doctor

import "testing"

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

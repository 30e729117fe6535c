package doctor

import "testing"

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

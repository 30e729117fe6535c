package doctor

import "testing"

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

package model

import (
	"strings"
	"testing"
)

func TestAdvise(t *testing.T) {
	tests := []struct {
		name   string
		change func(reports []Report)
		want   []string
	}{
		{
			name:   "the least work",
			change: func([]Report) {},
			want:   []string{"Best fit: ab, because it does the least work", "full   makes 2.0 times the calls"},
		},
		{
			name:   "fetches count as work",
			change: func(r []Report) { r[AB].Fetches = 5000 },
			want:   []string{"Best fit: full, because it does the least work"},
		},
		{
			name:   "the cheapest is much slower",
			change: func(r []Report) { r[AB].Deleted.Median = 9000 },
			want:   []string{"Best fit: full, because it follows the repository much sooner than ab", "is much slower"},
		},
		{
			name:   "the cheapest fails",
			change: func(r []Report) { r[AB].OK = false },
			want:   []string{"Best fit: full", "ab     failed in 1 run"},
		},
		{
			name: "all fail",
			change: func(reports []Report) {
				for i := range reports {
					reports[i].OK = false
				}
			},
			want: []string{"No strategy fits"},
		},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			var reports []Report
			for i, strategy := range Strategies() {
				reports = append(reports, Report{
					Strategy: strategy.String(),
					OK:       true,
					Calls:    1000 * (i + 1),
					Fetches:  100,
					Deleted:  Delays{Median: 3000},
				})
			}
			test.change(reports)
			got := strings.Join(advise(reports), "\n")
			for _, want := range test.want {
				if !strings.Contains(got, want) {
					t.Errorf("got:\n%s\nwant %q in it", got, want)
				}
			}
		})
	}
}

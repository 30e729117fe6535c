package harness

import (
	"testing"
	"time"

	"github.com/indexq/indexq/engine/queue"
)

func TestWhereTheClockJumps(t *testing.T) {
	type times = []queue.Time
	const now = 10
	tests := []struct {
		name                   string
		waiting                waiting
		backoffs, reservations times
		want                   queue.Time
	}{
		{"nothing to wait for", waiting{}, times{5}, nil, 0},
		{"the earliest backoff", waiting{}, times{30, 20, 5}, nil, 20},
		{"a slow sweep", waiting{sweepsFinishAt: times{15}}, times{20}, nil, 15},
		{"a backoff before a reservation", waiting{}, times{20}, times{40}, 20},
		{"a worker may be slow", waiting{length: 2 * time.Second}, times{50}, times{40}, 0},
		{"a poll's answer may be lost", waiting{length: 2 * time.Second, afterFault: true}, times{50}, times{40}, 40},
		{"no worker is that slow", waiting{length: time.Minute}, nil, times{40}, 40},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			if got := nextDeadline(now, test.waiting, test.backoffs, test.reservations); got != test.want {
				t.Errorf("got %d, want %d", got, test.want)
			}
		})
	}
}

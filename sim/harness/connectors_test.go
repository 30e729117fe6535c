//go:build unix

package harness

import (
	"reflect"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"
)

// Each case names a seed that is hard for it. To try them all on every seed: go test ./sim/harness -seeds 20

func TestCorrectConnectorsPass(t *testing.T) {
	tests := []struct {
		connector string
		seed      int
	}{
		{"ab", 17},
		{"ab threads batches own-source", 2},
		{"ab no-retry containers", 0},
		{"ab opaque-ids crawl-time", 1},
		{"ab own-repository listed", 5}, // a real bulk deletion
		{"fresh", 11},
		{"fresh threads path-ids no-retry", 0},
		{"compare", 0},
		{"compare own-repository threads", 0},
		{"manifest", 0},
		{"manifest threads crawl-time no-retry", 0},
		{"feed", 7},
		{"feed threads listed own-source", 0},
		{"workers", 6}, // it waits for a backoff
		{"workers threads own-repository", 0},
		{"ab slow-retry", 0},
		{"ab retry-always", 0},
	}
	for _, test := range tests {
		if test.seed == 0 && *allSeeds == 0 {
			continue
		}
		t.Run(test.connector, func(t *testing.T) {
			t.Parallel()
			o := optionsFor(t, test.connector)
			o.FirstSeed, o.Seeds = test.seed, 1
			if *allSeeds > 0 {
				o.FirstSeed, o.Seeds = 1, *allSeeds
			}
			report := runTest(t, o)
			if !report.OK || len(report.Covered) == 0 {
				t.Errorf("want a pass with some faults, got:\n%s", printed(report))
			}
			t.Log(printed(report))
		})
	}
}

func TestPlantedBugsAreFound(t *testing.T) {
	tests := []struct {
		connector string
		seed      int // the first that finds it; negative to try it only with -seeds
		check     Check
		schedule  string // a pattern for the entries, each followed by a semicolon
	}{
		{"ab hash-of-size", 1, Stale, ""},
		{"manifest hash-of-start crawl-time", -1, Stale, ""},
		{"ab hash-without-acl own-repository", -1, Stale, ""},
		{"manifest no-deletions", 1, Extra, ""},
		{"ab no-deletions", -1, Extra, ""},
		{"fresh clear-first opaque-ids", 1, RemovedWhileLive, ""},
		{"compare skip-folders listed", 1, Missing, ""},
		{"ab leak-reservation", -1, Finding, ""},

		{"ab drop-429", 1, RemovedWhileLive, `round \d: 429 for the push of .*;`},
		{"ab drop-429 threads opaque-ids", -1, RemovedWhileLive, `round \d: 429 for the push of .*;`},
		{"ab drop-5xx own-repository listed", -4, RemovedWhileLive, `round \d: an outage \(503\) for the push of .*;`},
		{"fresh skip-after-retry", 4, RemovedWhileLive, `round \d: an outage \(503\) for the index of .*;`},
		{"ab skip-after-retry batches", -4, RemovedWhileLive, `round \d: an outage \(503\) for the push of .*;`},
		{"feed drop-429", -1, Stale, `round \d: 429 for the index of .*;`},
		{"feed save-first", 2, Stale, `round \d: kill -9 just before the index of .*;`},
		{"manifest save-first threads", -2, Stale, `round \d: kill -9 just before the index of .*;`},
		{"manifest no-intent-log", -8, Extra, `round \d: [^;]*;`},
		{"feed crash-on-not-found", 5, Unsettled, `round \d: [^;]*;`},
		{"manifest crash-on-not-found no-retry", -5, Unsettled, `round \d: [^;]*;`},
		{"feed drop-delete-error no-retry", -6, Extra, `round \d: 429 for the delete of .*;`},
		{"manifest ignore-errors", 19, Stale, `round \d: a processing failure after the index of .*;`},
	}
	for _, test := range tests {
		if test.seed < 0 && *allSeeds == 0 {
			continue
		}
		t.Run(test.connector, func(t *testing.T) {
			t.Parallel()
			o := optionsFor(t, test.connector)
			o.FirstSeed, o.Seeds = max(test.seed, -test.seed), 1
			if *allSeeds > 0 {
				o.FirstSeed, o.Seeds = 1, *allSeeds
			}
			report := runTest(t, o)
			i := slices.IndexFunc(report.Failures, func(f Failure) bool { return f.Check == test.check })
			if report.OK || i < 0 {
				t.Fatalf("want %s to fail, got:\n%s", test.check, printed(report))
			}
			var schedule strings.Builder
			for _, entry := range report.Failures[i].Schedule {
				schedule.WriteString(entry + ";")
			}
			if !regexp.MustCompile("^" + test.schedule + "$").MatchString(schedule.String()) {
				t.Errorf("want the schedule %s, got:\n%s", test.schedule, printed(report))
			}
			t.Log(printed(report))
		})
	}
}

func TestASeedTellsTheSameStoryDespiteThreads(t *testing.T) {
	t.Parallel()
	o := optionsFor(t, "ab threads path-ids drop-429")
	o.Seeds = 1
	var stories [2][]Failure
	for i := range stories {
		for _, f := range runTest(t, o).Failures {
			f.Details, f.Output = nil, nil
			stories[i] = append(stories[i], f)
		}
	}
	if len(stories[0]) == 0 || !reflect.DeepEqual(stories[0], stories[1]) {
		t.Errorf("want the same failures twice, got\n%+v\n%+v", stories[0], stories[1])
	}
}

// BenchmarkTwentySeeds is a whole test of a connector that spends 50 ms of CPU on starting.
func BenchmarkTwentySeeds(b *testing.B) {
	o := optionsFor(b, "ab slow-start")
	ownBefore, childrenBefore := cpuTime(b, syscall.RUSAGE_SELF), cpuTime(b, syscall.RUSAGE_CHILDREN)
	var report TestReport
	for b.Loop() {
		report = runTest(b, o)
		if !report.OK {
			b.Fatal(printed(report))
		}
	}
	b.ReportMetric(float64(report.Runs), "runs/op")
	own, children := cpuTime(b, syscall.RUSAGE_SELF)-ownBefore, cpuTime(b, syscall.RUSAGE_CHILDREN)-childrenBefore
	b.ReportMetric(own.Seconds()/float64(b.N), "indexq-cpu-s/op")
	b.ReportMetric(children.Seconds()/float64(b.N), "connector-cpu-s/op")
}

func cpuTime(b *testing.B, who int) time.Duration {
	var usage syscall.Rusage
	must(b, syscall.Getrusage(who, &usage))
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}

//go:build unix

package harness

import (
	"encoding/json"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"
)

// Every case runs, on the seeds that it names. To try them all on every seed: go test ./sim/harness -seeds 20

// skipIfShort leaves the race detector the cases in which calls, requests or changes overlap.
func skipIfShort(t *testing.T, connector string) {
	if testing.Short() && !regexp.MustCompile(`^ab (threads batches|served (listed|page))`).MatchString(connector) {
		t.Skip("it runs without -short")
	}
}

func onSeeds(o Options, firstSeed, seeds int) Options {
	o.FirstSeed, o.Seeds = firstSeed, seeds
	if *allSeeds > 0 {
		o.FirstSeed, o.Seeds = 1, *allSeeds
	}
	return o
}

func TestCorrectConnectorsPass(t *testing.T) {
	tests := []struct {
		connector        string
		firstSeed, seeds int
	}{
		{"ab modes", 1, 20},
		{"ab threads batches own-source", 2, 2},
		{"ab no-retry containers", 3, 2},
		{"ab opaque-ids crawl-time", 8, 1},
		{"ab stamped-text", 1, 1},
		{"ab own-repository listed", 5, 1}, // a real bulk deletion
		{"ab served listed", 1, 4},
		{"ab slow-retry", 3, 1},
		{"ab retry-always", 1, 1},
		{"fresh", 11, 2},
		{"fresh threads path-ids no-retry", 9, 1},
		{"resume", 3, 1},
		{"compare", 6, 2},
		{"compare own-repository threads", 4, 1},
		{"manifest chunks modes", 1, 20},
		{"manifest skip-empty", 6, 1},
		{"manifest threads crawl-time no-retry", 12, 1},
		{"feed", 6, 3},
		{"feed threads listed own-source", 2, 1},
		{"workers", 3, 1}, // it waits for a backoff
		{"workers push-first", 1, 1},
		{"workers threads own-repository", 4, 1},
	}
	for _, test := range tests {
		t.Run(test.connector, func(t *testing.T) {
			skipIfShort(t, test.connector)
			t.Parallel()
			report := runTest(t, onSeeds(optionsFor(t, test.connector), test.firstSeed, test.seeds))
			if !report.OK || len(report.Covered) == 0 {
				t.Errorf("want a pass with some faults, got:\n%s", printed(report))
			}
			if report.Seeds == defaultSeeds && test.connector == "ab modes" {
				checkWholeTest(t, report)
			}
			t.Log(printed(report))
		})
	}
}

// checkWholeTest asks that the default test meets every hazard, and each fault at each main call, within its runs.
func checkWholeTest(t *testing.T, report TestReport) {
	const mostRuns = 250
	if report.Runs > mostRuns {
		t.Errorf("the test took %d runs, want at most %d", report.Runs, mostRuns)
	}
	for hazard, reason := range report.NotMet {
		if !strings.HasPrefix(reason, "needs --") && !strings.Contains(reason, "file system") && hazard != "batch-order" {
			t.Errorf("the hazard %s was not met: %s", hazard, reason)
		}
	}
	for _, p := range report.NotCovered {
		if slices.Contains([]callKind{pushCall, pollCall, indexCall, sweepCall, everyCall}, p.Call) {
			t.Errorf("no seed tried %v", p)
		}
	}
}

func TestPlantedBugsAreFound(t *testing.T) {
	const anyFault = `round \d: [^;]*;`
	tests := []struct {
		connector string
		seed      int // the first that finds it
		check     Check
		schedule  string // a pattern for the entries, each followed by a semicolon
		report    string // a pattern for the whole report
	}{
		{"ab hash-of-size", 2, Stale, "", "keeps its size(?s).*--without same-size"},
		{"manifest hash-of-start crawl-time", 1, Stale, "", "lacks the words near the end"},
		{"ab hash-without-acl own-repository", 1, Stale, "", "Either side may be the wrong one"},
		{"ab hash-without-acl modes", 1, Stale, "", "everyone gained access(?s).*gets the mode 6"},
		{"manifest no-deletions", 1, Extra, "", ""},
		{"ab no-deletions", 1, Extra, "", ""},
		{"fresh clear-first opaque-ids", 1, RemovedWhileLive, "", ""},
		{"compare skip-folders listed", 1, Missing, "", ""},
		{"ab leak-reservation", 1, Finding, "", ""},

		{"ab index-nothing", 1, Missing, "", ""},
		{"ab skip-folders opaque-ids", 1, Missing, "", "--without subfolders"},
		{"ab cut-short", 1, Stale, "", "lacks the words in the middle"},
		{"ab poll-once", 5, Missing, "", "--without many"},
		{"ab never-upload", 3, Missing, "", "--without large"},
		{"ab latin-1", 7, Stale, "", "lacks the letters outside ASCII"},
		{"ab keep-first-text stamped-text", 1, Stale, "", "A run from nothing gets this right"},
		{"compare every-third-run", 1, Stale, "", ""},
		{"manifest chunks keep-old-chunks", 1, Extra, "", "#2(?s).*shrinks to its first line"},
		{"manifest keep-emptied", 3, Stale, "", "is emptied"},
		{"manifest keep-folders", 1, Extra, "", ""},
		{"manifest newer-only", 3, Stale, "", "is restored with its old text and its old time"},
		{"ab skip-row-of-page", 5, Missing, "", "--without many"},
		{"ab modes follow-links", 12, Leak, "", "everyone, who lost access to it, can still read its text in shortcut.txt"},
		{"ab count-runs", 19, Unsettled, "", "FAILED_PRECONDITION"},
		{"ab modes writers-read", 6, Leak, "", "writer@example.com gained access"},
		{"ab writers-read drafts listed", 1, Stale, "", "bob@example.com gained access, and ann@example.com lost"},
		{"compare skip-newest-first own-repository listed", 1, Missing, "", "the run from nothing is the wrong side"},

		{"ab drop-429", 1, RemovedWhileLive, `round \d: 429 for the push of .*;`, ""},
		{"ab drop-429 threads opaque-ids", 1, RemovedWhileLive, `round \d: 429 for the push of .*;`, ""},
		{"ab drop-5xx own-repository listed", 2, RemovedWhileLive, `round \d: an outage \(503\) for the push of .*;`, ""},
		{"fresh skip-after-retry", 2, RemovedWhileLive, `round \d: an outage \(503\) for the index of .*;`, ""},
		{"ab skip-after-retry batches", 2, RemovedWhileLive, `round \d: an outage \(503\) for the push of .*;`, ""},
		{"feed drop-429", 1, Stale, `round \d: 429 for the index of .*;`, ""},
		{"feed save-first", 1, Missing, `round \d: kill -9 just before the index of .*;`, ""},
		{"manifest save-first threads", 1, Stale, `round \d: kill -9 just before the index of .*;`, ""},
		{"manifest no-intent-log", 2, Extra, anyFault, ""},
		{"feed crash-on-not-found", 2, Unsettled, anyFault, ""},
		{"manifest crash-on-not-found no-retry", 1, Unsettled, anyFault, ""},
		{"feed drop-delete-error no-retry", 4, Extra, `round \d: 429 for the delete of .*;`, ""},
		{"manifest ignore-errors", 6, Stale, `round \d: a processing failure after the index of .*;`, ""},
		{"manifest ignore-operation", 3, Missing, `.* its operation has an error;`, ""},
		{"ab no-wait-for-sweep", 9, Finding, `.* is slow to finish;`, "unawaited-sweep"},
		{"ab skip-unreadable", 1, RemovedWhileLive, `.* cannot be read in this run;`, ""},
		{"ab skip-unreadable no-retry", 20, RemovedWhileLive, `round 1: INDEXQ_REPO is not there in this run;`, ""},
		{"resume resume-at-offset", 3, RemovedWhileLive, `round \d: kill -9 .*;`, ""},
		{"ab served stop-at-bad-page", 1, RemovedWhileLive, `round \d: an outage \(503\) for request number .*;`, ""},
		{"ab served page-by-offset", 8, RemovedWhileLive, `round \d: the next round's changes happen .*;`, ""},
	}
	for _, test := range tests {
		t.Run(test.connector, func(t *testing.T) {
			skipIfShort(t, test.connector)
			t.Parallel()
			report := runTest(t, onSeeds(optionsFor(t, test.connector), test.seed, 1))
			t.Log(printed(report))
			if report.OK || report.Failures[0].Check != test.check {
				t.Fatalf("want %s to fail", test.check)
			}
			var schedule strings.Builder
			for _, entry := range report.Failures[0].Schedule {
				schedule.WriteString(entry + ";")
			}
			if !regexp.MustCompile("^" + test.schedule + "$").MatchString(schedule.String()) {
				t.Errorf("want the schedule %s", test.schedule)
			}
			if !regexp.MustCompile(test.report).MatchString(printed(report)) {
				t.Errorf("want the report to match %s", test.report)
			}
		})
	}
}

func TestASeedTellsTheSameStoryDespiteThreads(t *testing.T) {
	t.Parallel()
	o := optionsFor(t, "ab threads path-ids drop-429")
	o.Seeds = 1
	var stories [2][]string
	for i := range stories {
		for _, f := range runTest(t, o).Failures {
			f.Details, f.Output = nil, nil
			told, err := json.Marshal(f)
			must(t, err)
			stories[i] = append(stories[i], string(told))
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

// BenchmarkGrowth is one seed on the feed's repository, with ten times the rows.
func BenchmarkGrowth(b *testing.B) {
	for _, rows := range []string{"1200", "12000"} {
		b.Run(rows, func(b *testing.B) {
			b.Setenv("ROWS", rows)
			o := optionsFor(b, "ab own-repository listed")
			o.Seeds = 1
			for b.Loop() {
				if report := runTest(b, o); !report.OK {
					b.Fatal(printed(report))
				}
			}
		})
	}
}

func cpuTime(b *testing.B, who int) time.Duration {
	var usage syscall.Rusage
	must(b, syscall.Getrusage(who, &usage))
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}

func TestAnotherOrderOfABatchIsTried(t *testing.T) {
	report := runTest(t, onSeeds(optionsFor(t, "ab batches"), 2, 1))
	if !report.OK || report.NotMet["batch-order"] != "" {
		t.Errorf("want a pass that met batch-order, got:\n%s", printed(report))
	}
}

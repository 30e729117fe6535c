package faults

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/indexq/indexq/engine/filter"
	"github.com/indexq/indexq/engine/queue"
)

func parse(line string) (Fault, error) {
	fields := strings.Fields(line)
	var words []filter.Word
	for _, field := range fields[1:] {
		key, value, _ := strings.Cut(field, "=")
		words = append(words, filter.Word{Key: key, Value: value})
	}
	return ParseFault(fields[0], words)
}

func withFaults(t *testing.T, lines ...string) *Debugger {
	t.Helper()
	d := New()
	for _, line := range lines {
		f, err := parse(line)
		if err != nil {
			t.Fatalf("fault %s: %v", line, err)
		}
		d.AddFault(f)
	}
	return d
}

func stoppedClock() queue.Time { return 0 }

func push(id string) *queue.Call { return &queue.Call{Op: queue.OpPush, Source: "s", ID: id} }

// refusedIDs pushes the ids a minute apart, and returns those that were refused.
func refusedIDs(d *Debugger, ids []string) (refused []string) {
	for i, id := range ids {
		c := push(id)
		d.Decide(c, queue.Time(i)*queue.Time(time.Minute))
		if c.Refuse != nil {
			refused = append(refused, id)
		}
	}
	return refused
}

func TestWhichCallsAreHit(t *testing.T) {
	for _, c := range []struct{ fault, want string }{
		{"503", "a b c d e"},
		{"503 after=3", "d e"},
		{"503 after=1 times=2", "b c"},
		{"502 id!=a after=1 times=1", "c"},
		{"503 after=5", ""},
		{"503 op=poll", ""},
		{"outage op=push after=1 for=3m", "b c d"},
		{"outage op=index for=1h", ""},
		{"quota", ""},
		{"kill-before id=c", "c"},
	} {
		t.Run(c.fault, func(t *testing.T) {
			d := withFaults(t, c.fault)
			refused := refusedIDs(d, strings.Fields("a b c d e"))
			if got := strings.Join(refused, " "); got != c.want {
				t.Errorf("refused %q, want %q", got, c.want)
			}
			if got := d.History()[0].Hits; got != len(refused) {
				t.Errorf("%d hits, want %d", got, len(refused))
			}
		})
	}
}

func TestARateDoesNotDependOnArrivalOrder(t *testing.T) {
	var ids []string
	for i := range 2000 {
		ids = append(ids, fmt.Sprint("doc-", i/2)) // each comes twice, as after a retry
	}
	refusedWith := func(fault string) []string {
		return slices.Sorted(slices.Values(refusedIDs(withFaults(t, fault), ids)))
	}
	first := refusedWith("503 rate=0.25 seed=7")
	rand.New(rand.NewPCG(1, 1)).Shuffle(len(ids), func(i, j int) { ids[i], ids[j] = ids[j], ids[i] })
	if got := refusedWith("503 rate=0.25 seed=7"); !slices.Equal(got, first) {
		t.Errorf("another order refused %d calls that are not the first order's %d", len(got), len(first))
	}
	if len(first) < 430 || len(first) > 570 {
		t.Errorf("refused %d of 2,000, want about 500", len(first))
	}
	if twice := len(first) - len(slices.Compact(slices.Clone(first))); twice < 35 || twice > 90 {
		t.Errorf("%d ids were refused both times, want about 62: a retry has a draw of its own", twice)
	}
	for _, other := range []string{"503 rate=0.25 seed=8", "429 rate=0.25 seed=7"} {
		if slices.Equal(refusedWith(other), first) {
			t.Errorf("%s refused the same calls", other)
		}
	}
}

func TestUnfiredFaults(t *testing.T) {
	d := withFaults(t, "429 id=a times=1", "503 id=cleared")
	refusedIDs(d, []string{"a"})
	d.ClearFaults()
	d.AddFault(Fault{Kind: SlowSweep, For: time.Hour})
	d.AddFault(Fault{Kind: Drop, Times: 3})
	refusedIDs(d, []string{"a"})
	if got, want := fmt.Sprint(d.Unfired()), "[503 id=cleared slow-sweep for=1h]"; got != want {
		t.Errorf("unfired: got %s, want %s", got, want)
	}
	if got, want := fmt.Sprint(d.State().Faults), "[slow-sweep for=1h drop times=2]"; got != want {
		t.Errorf("active: got %s, want %s", got, want)
	}
}

func TestKills(t *testing.T) {
	for _, c := range []struct{ fault, want string }{
		{"kill-before", "killed refused"},
		{"kill-after", "ran killed"},
	} {
		t.Run(c.fault, func(t *testing.T) {
			var events []string
			d := withFaults(t, c.fault)
			d.OnKill(func() { events = append(events, "killed") })
			call := push("a")
			effect := d.Intercept(t.Context(), call, stoppedClock)
			if call.Refuse != nil {
				events = append(events, "refused")
			} else {
				events = append(events, "ran")
			}
			d.Finish(&queue.Entry{Call: *call, Refusal: call.Refuse}, effect)
			if got := strings.Join(events, " "); got != c.want || !effect.Drop {
				t.Errorf("got %q and drop=%t, want %q and a drop", got, effect.Drop, c.want)
			}
		})
	}
}

func TestADelayHoldsOnlyItsOwnCall(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		d := withFaults(t, "delay for=1h times=1")
		start := time.Now()
		waited := make(chan time.Duration)
		intercept := func(c *queue.Call) {
			d.Intercept(t.Context(), c, stoppedClock)
			if c.Refuse != nil {
				t.Errorf("%s was refused: %v", c.ID, c.Refuse)
			}
			waited <- time.Since(start)
		}
		go intercept(push("slow"))
		synctest.Wait()
		go intercept(push("quick"))
		if quick, slow := <-waited, <-waited; quick != 0 || slow != time.Hour {
			t.Errorf("the calls waited %v and %v, want 0s and 1h", quick, slow)
		}
	})
}

func TestFaultsReadBackAsWritten(t *testing.T) {
	for _, line := range []string{
		"drop", "401 op=index", "502 after=2", "outage op=push for=10m after=3", "kill-after op=sweep times=1",
		"delay op=poll for=1m times=2 rate=0.5 seed=3",
	} {
		t.Run(line, func(t *testing.T) {
			if f, err := parse(line); err != nil || f.String() != line {
				t.Errorf("got %q and the error %v", f, err)
			}
		})
	}
}

func TestMistakesInAFault(t *testing.T) {
	for _, c := range []struct{ line, want string }{
		{"200", "from 400 to 599, not 200"},
		{"dorp", "did you mean drop?"},
		{"status", "unknown fault"},
		{"delay", "need for=DURATION"},
		{"drop for=1s", "no other fault takes it"},
		{"drop times=0", "at least 1"},
		{"drop after=-1", "may not be negative"},
		{"drop after=x", "whole number"},
		{"drop rate=NaN", "above 0 and at most 1"},
		{"drop times=1 TIMES=2", "given twice"},
		{"drop status=modified", "unknown filter word"},
	} {
		t.Run(c.line, func(t *testing.T) {
			if _, err := parse(c.line); err == nil || !strings.Contains(err.Error(), c.want) {
				t.Errorf("got the error %v, want one with %q", err, c.want)
			}
		})
	}
}

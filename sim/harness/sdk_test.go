package harness

import (
	"strings"
	"testing"
	"time"

	"github.com/indexq/indexq/engine/queue"
)

func TestPropertiesFile(t *testing.T) {
	tests := []struct{ name, value, want string }{
		{"a plain path", "/tmp/a b", "key=/tmp/a b\n"},
		{"backslashes", `C:\t`, `key=C:\u005ct` + "\n"},
		{"beyond ASCII", "é😀", `key=\u00e9\ud83d\ude00` + "\n"},
		{"a line break", "a\nb=c", `key=a\u000ab=c` + "\n"},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			if got := string(propertiesFile([]string{"key=" + test.value})); got != test.want {
				t.Errorf("got %q, want %q", got, test.want)
			}
		})
	}
}

func TestExpandVariables(t *testing.T) {
	env := []string{"INDEXQ_REPO=/a $b", "INDEXQ_REPO_URL=u", "INDEXQ_TOKEN"}
	for command, want := range map[string]string{
		"java -Dpath=$INDEXQ_REPO/x ${INDEXQ_REPO}_1 $INDEXQ_REPO_URL": "java -Dpath=/a $b/x /a $b_1 u",
		"run $HOME $INDEXQ_TOKEN $INDEXQ_OTHER":                        "run $HOME $INDEXQ_TOKEN $INDEXQ_OTHER",
		"run -c $INDEXQ_REPO":                                          "run -c /a $b",
		"env bash -ec $INDEXQ_REPO $INDEXQ_REPO":                       "env bash -ec $INDEXQ_REPO /a $b",
	} {
		if got := strings.Join(expandVariables(strings.Fields(command), env), " "); got != want {
			t.Errorf("%s: got %q, want %q", command, got, want)
		}
	}
}

func TestARunThatHoldsItemsIsNotYetIdle(t *testing.T) {
	start := time.Now()
	after := func(seconds int) time.Time { return start.Add(time.Duration(seconds) * time.Second) }
	free := queue.Item{Status: queue.NewItem}
	held := queue.Item{Status: queue.NewItem, Hold: queue.Reserved, Until: 1}
	run := newTally(start)
	call := func(seconds int, op queue.Op, changes ...queue.Change) {
		e := queue.Entry{Call: queue.Call{Op: op}, Changes: changes, Total: len(changes)}
		run.count(e, after(seconds))
		run.noteActivity(e, after(seconds))
	}
	expect := func(when string, seconds int, idle, onlyEmptyPolls bool) {
		t.Helper()
		now := after(seconds)
		if a, b := run.isIdle(now, 5*time.Second), run.hasOnlyEmptyPollsLeft(now); a != idle || b != onlyEmptyPolls {
			t.Errorf("%s: idle is %t, and only empty polls are left is %t", when, a, b)
		}
	}
	call(0, queue.OpPoll)
	call(1, queue.OpPoll)
	expect("before the first push", 2, false, false)
	call(2, queue.OpPush, queue.Change{After: free})
	call(2, queue.OpPoll, queue.Change{Before: free, After: held})
	call(3, queue.OpPoll)
	call(4, queue.OpPoll)
	expect("while an item is held", 8, false, false)
	expect("when it has been held for long", 12, true, false)
	call(13, queue.OpIndex, queue.Change{Before: held, After: queue.Item{Status: queue.Accepted}})
	call(14, queue.OpPoll)
	expect("after one empty poll", 14, false, false)
	call(15, queue.OpPoll)
	expect("after two", 15, false, true)
}

func TestARequestWithNoRouteIsNamed(t *testing.T) {
	e := queue.Entry{Call: queue.Call{Op: queue.OpRequest, Wire: &queue.Wire{Method: "GET", URL: "/x"}}}
	if got := describeCall(&e); got != "the request GET /x" {
		t.Errorf("got %q", got)
	}
}

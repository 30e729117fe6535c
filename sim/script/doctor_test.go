package script

import (
	"fmt"
	"strings"
	"testing"

	"github.com/indexq/indexq/sim/app"
)

// These cases take each mistake from the real commands to the doctor's verdict.

func numbered(from, to int, format string) (script string) {
	for i := from; i < to; i++ {
		script += fmt.Sprintf(format, i) + ";"
	}
	return script
}

func diagnosis(t *testing.T, script string) string {
	t.Helper()
	// The second doctor reads call by call, and must agree with the one that reads at the end.
	s := newTestSession(t)
	watcher := NewSession(app.New(s.app.Engine))
	for line := range strings.SplitSeq(script, ";") {
		run(t, s, line)
		run(t, watcher, "doctor")
	}
	after, during := run(t, s, "doctor")[0], run(t, watcher, "doctor")[0]
	if fmt.Sprint(after.Findings) != fmt.Sprint(during.Findings) {
		t.Errorf("afterwards %v, but meanwhile %v", after.Findings, during.Findings)
	}
	var names []string
	for _, f := range after.Findings {
		names = append(names, f.Name)
	}
	return strings.Join(names, " ")
}

func TestDoctorFindsEachMistakeOnce(t *testing.T) {
	thrice := func(script string) string { return strings.Repeat(script+";", 3) }
	for name, scripts := range map[string][]string{
		"mass-sweep": {
			numbered(0, 100, "index d%d queue=A") + numbered(0, 40, "index d%d queue=B") + "sweep A",
			numbered(0, 49, "push u/%d queue=odd") + numbered(10, 49, "push u/%d queue=even") + "sweep odd; sweep odd"},
		"wrong-sweep": {
			"index a queue=A; push a queue=B; sweep B",
			numbered(0, 30, "index %d queue=red") + "sweep red;" + numbered(0, 30, "index %d queue=blue") +
				"sweep blue"},
		"never-swept": {
			thrice("index a queue=A; sweep B"),
			thrice("index a queue=A; sweep default; index a queue=B; sweep default"),
			thrice(`push x queue="run 1"; sweep "run 2"; sweep "run 2"`)},
		"dropped-label": {
			"push a queue=A; poll queue=A; index a",
			numbered(0, 3, "index f%d queue=t1") + numbered(0, 3, "push f%d type=repository_error") +
				"poll queue=t1; advance 2h; poll queue=t1"},
		"swept-container": {
			"index d queue=A; index f queue=B container=d; sweep A",
			"index top queue=1; index mid queue=2 container=top;" +
				numbered(0, 20, "index f%d queue=2 container=mid") + "sweep 1"},
		"hash-churn": {
			thrice("push a hash=ff; poll; index a hash=255"),
			thrice("push x queue=q metadata-hash=1; push y queue=q metadata-hash=2; poll queue=q; index y queue=q;" +
				"index x queue=q hash=1")},
		"leaked-reservation": {
			"push a; poll; advance 4h",
			"set reservation 1m; push x queue=q; push y queue=q; poll queue=q; index x queue=q; push y queue=r;" +
				"advance 1m; poll queue=r"},
		"poison-item": {
			"push a;" + strings.Repeat("poll; push a type=repository_error; advance 4h;", 5),
			"push x queue=q;" + strings.Repeat("poll queue=q; index x queue=q; fail x;", 5)},
		"stale-version": {
			"index a version=9; index a version=10",
			"index x version=100; delete x version=999; push x; index x version=101",
			"index x version=1 hash=old; index x version=1 hash=new",
			"index x version=1 queue=A; index x version=1 queue=B"},
		"lost-update": {
			"index a hash=1; push a hash=2; poll; push a hash=3; index a hash=2",
			"push x queue=q; poll queue=q; push x queue=q type=modified; index x queue=q",
			"index x hash=1; poll; push x hash=2; push x type=not_modified"},
		"lost-payload": {
			"push a payload=p; poll; index a",
			"index x queue=q payload=1; index y queue=q payload=2; index y queue=q; index x queue=q",
		},
		"accepted-unindexed": {
			"push a; poll; push a type=not_modified",
			"index f container=d queue=q; push d queue=q type=not_modified",
		},
		"starved": {
			"push a queue=A; poll queue=B; advance 1h; poll queue=B",
			"push x; poll; push x type=repository_error;" + thrice("poll status=new_item,modified; advance 40m"),
			thrice("push x queue=A; poll; advance 5h; push x queue=B; poll; advance 5h"),
			"index x queue=B hash=1;" + thrice("push x queue=A hash=2; poll queue=A status=new_item; sweep B;"+
				"advance 5h; push x queue=B hash=2; poll queue=B status=new_item; sweep A; advance 5h"),
			"poll queue=old; poll queue=new; push x queue=old;" + thrice("poll queue=new; advance 30m")},
	} {
		for i, script := range scripts {
			t.Run(fmt.Sprint(name, " ", i+1), func(t *testing.T) {
				if got := diagnosis(t, script); got != name {
					t.Errorf("got %q, want %s, from: %.300s", got, name, script)
				}
			})
		}
	}
}

func TestDoctorSparesTheInnocent(t *testing.T) {
	for _, c := range []struct{ story, script string }{
		{"a sweep of exactly 20%", numbered(0, 50, "index %d queue=A") + numbered(10, 50, "index %d queue=B") +
			"sweep A"},
		{"a sweep of nine", numbered(0, 10, "index %d queue=A") + "index 0 queue=B; sweep A"},
		{"a retried sweep", "index a queue=A; sweep B; sweep B; sweep B; index a queue=B; sweep A; sweep A"},
		{"nothing ever deleted", strings.Repeat("index a queue=A; sweep B; index a queue=B; sweep A;", 4)},
		{"a repository that ends", "index a queue=A; sweep B; index a queue=B; sweep A; sweep B"},
		{"a traversal in an outage", "index a queue=B; sweep A; index a queue=A; index gone queue=A;" +
			"push a queue=B type=repository_error; sweep A"},
		{"a retried index", "push a hash=1; poll; index a version=1 hash=1; index a version=1 hash=1;" +
			"push a hash=2; index a version=1 hash=1"},
		{"retried errors", "push a; poll;" + strings.Repeat("push a type=repository_error;", 6)},
		{"errors that pass", "push a;" + strings.Repeat(strings.Repeat("poll; push a type=repository_error;"+
			"advance 4h;", 4)+"poll; index a;", 2)},
		{"a busy document", numbered(1, 6, "push a hash=%d; poll; index a hash=%[1]d0")},
		{"a change that was seen", "index a hash=1; push a hash=2; poll; push a hash=3; index a hash=3"},
		{"a still newer change", "index a hash=1; push a hash=2; poll; push a hash=3; index a hash=4"},
		{"a retried push", "index a hash=1; push a hash=2; poll; push a hash=2; index a hash=2"},
		{"unreserve after a crash", "push a; poll; advance 3h; unreserve; poll; index a; advance 5h"},
		{"default named on purpose", "push a queue=A; index a queue=default"},
		{"a deleted folder", "index d queue=A; index f queue=A container=d; index g queue=B; sweep A"},
		{"waiting for the sweep", "push a queue=A; poll queue=A; push a queue=A type=repository_error;" +
			"poll queue=B; advance 3h; poll queue=B"},
		{"swept in the end", "push a queue=A; push b queue=B; poll queue=B; index b queue=B; advance 3h;" +
			"poll queue=B; sweep A"},
		{"reserved while relabelled", "push a queue=A; poll queue=A status=error; poll queue=A; advance 2h;" +
			"push a queue=B; poll queue=B status=error; unreserve queue=B; poll queue=B"},
		{"status after status", "push a; advance 2h; poll status=error; poll status=modified; poll status=new_item"},
		{"a mistake undone", "push a payload=p; index a; undo"},
		{"a mistake before a reset", "push a payload=p; index a; reset"},
	} {
		t.Run(c.story, func(t *testing.T) {
			if got := diagnosis(t, c.script); got != "" {
				t.Errorf("got %s, want no finding", got)
			}
		})
	}
}

func TestARefusedAnswerIsNamed(t *testing.T) {
	s := newTestSession(t)
	run(t, s, "push a\npoll\nindex a payload="+strings.Repeat("p", 10_001)+"\nexpect refused INVALID_ARGUMENT")
	wantContains(t, run(t, s, "why a")[0].Message, "index in call #3 (you, at 09:00:00) was refused: payload")
	findings := run(t, s, "advance 4h\ndoctor")[1].Findings
	if len(findings) != 2 || findings[0].Name != "refused-write" {
		t.Fatalf("got %v, want refused-write and leaked-reservation", findings)
	}
	message := findings[1].Message
	wantContains(t, message, "index in call 3 was refused (payload")
	if strings.Contains(message, "harmless") {
		t.Errorf("got %q, want no harmless reading", message)
	}
}

package transfer_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/indexq/indexq/engine/queue"
	"github.com/indexq/indexq/engine/transfer"
)

// state is what an export has to keep of the source s, with deadlines as time left.
func state(e store) (lines []string) {
	now := e.Engine.Now()
	for _, it := range e.items() {
		lines = append(
			lines,
			fmt.Sprintf("%q", fmt.Sprintln(it.ID, it.Status, it.Queue, it.Payload, it.Version, it.Hashes, it.Container,
				it.Errors, it.Failures,
				it.ProcessingError, it.ProcessingErrors,
				it.HoldAt(now), max(0, it.Until.Sub(now)), it.RetainedAt(now), max(0, it.RetainedUntil.Sub(now)))),
		)
	}
	return lines
}

func TestExportRoundTrip(t *testing.T) {
	r := newStore(t)
	holds(t, r.index("whole", document), "200 ")
	r.push("z", "docs/a b", "docs%2Fa b", "odd\xff", "odd\xfe", "\x00\x1b[2J\u0085\n\"", "gone")
	for _, c := range []queue.Call{
		{Op: queue.OpPoll, Limit: 2},
		{Op: queue.OpSet, Setting: queue.SettingAcceptedHold, Duration: 3 * time.Hour},
		{
			Op:        queue.OpIndex,
			ID:        "held",
			Version:   "\x00\xff",
			Payload:   "\xff",
			Queue:     "B",
			Container: "docs/a b",
			Hashes:    queue.Hashes{Content: "c", Data: "d"},
		},
		{Op: queue.OpIndex, ID: "odd child", Version: "1", Container: "odd\xff"},
		{Op: queue.OpIndex, ID: "deep", Version: "1", Container: strings.Repeat("d/", 700)},
		{Op: queue.OpFail, ID: "deep", Error: &queue.RepositoryError{Message: "too deep"}},
		{Op: queue.OpPush, ID: "failing", Type: queue.PushRepositoryError},
		{
			Op:    queue.OpPush,
			ID:    "failing",
			Type:  queue.PushRepositoryError,
			Error: &queue.RepositoryError{Type: "DNS_ERROR", HTTPStatus: 502, Message: "no"},
		},
		{Op: queue.OpDelete, ID: "gone", Version: "9"},
		{Op: queue.OpPush, ID: "gone"},
		{Op: queue.OpPush, ID: "a", Source: "other ü"},
		{Op: queue.OpAdvance, Duration: 1500 * time.Millisecond},
	} {
		r.do(c)
	}
	first, copied := r.export(), newStore(t)
	copied.do(importing(first))
	equal(t, "second export", strings.Split(copied.export(), "\n"), strings.Split(first, "\n"))
	equal(t, "items", state(copied), state(r))
	equal(t, "document", copied.send("GET", items+"/whole", ""), r.send("GET", items+"/whole", ""))
	for _, want := range []string{
		`"hold":"reserved"`, `"hold":"backoff"`, `"hold":"hold"`, `"retainedVersion"`, "datasources/other ü/",
	} {
		holds(t, first, want)
	}
	if strings.ContainsAny(first, "\x00\x1b\u0085") {
		t.Error("the export holds control characters")
	}
}

func TestADeletedItemKeepsItsVersion(t *testing.T) {
	r, copied := newStore(t), newStore(t)
	r.push("a")
	gone := r.do(queue.Call{Op: queue.OpDelete, ID: "a", Version: "9"})
	var line strings.Builder
	must(t, transfer.WriteRecord(&line, gone.Changes[0].After, nil, gone.At))
	copied.do(importing(line.String()))
	equal(t, "items", len(copied.items()), 0)
	answer := copied.index("a", `"version":"MQ==","acl":{}`)
	holds(t, answer, "400 ")
	holds(t, answer, `retained version \"9\"`)
}

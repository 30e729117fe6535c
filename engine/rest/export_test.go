package rest

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/indexq/indexq/engine"
)

func export(t testing.TB, e *engine.Engine) string {
	var out strings.Builder
	must(t, e.Look(func(v *engine.View) error { return Export(&out, v) }))
	return out.String()
}

func importing(input string) engine.Call {
	return engine.Call{Op: engine.OpImport, Records: Records(strings.NewReader(input))}
}

// state is what an export has to keep of the source s, with deadlines as time left.
func state(t testing.TB, e *engine.Engine) (lines []string) {
	now := e.Now()
	for _, it := range stored(t, e) {
		lines = append(lines, fmt.Sprintf("%q", fmt.Sprintln(it.ID, it.Status, it.Queue, it.Payload, it.Version, it.Hashes, it.Container, it.Errors, it.Failures,
			it.ProcessingError, it.HoldAt(now), max(0, it.Until.Sub(now)), it.RetainedAt(now), max(0, it.RetainedUntil.Sub(now)))))
	}
	return lines
}

func TestExportRoundTrip(t *testing.T) {
	r := newRig(t)
	r.ok("POST "+items+"/whole:index", `{"mode":"SYNCHRONOUS","item":{`+document+`}}`)
	r.push("z", "docs/a b", "docs%2Fa b", "odd\xff", "odd\xfe", "\x00\x1b[2J\u0085\n\"", "gone")
	for _, c := range []engine.Call{
		{Op: engine.OpPoll, Limit: 2},
		{Op: engine.OpSet, Setting: engine.SettingAcceptedHold, Duration: 3 * time.Hour},
		{Op: engine.OpIndex, ID: "held", Version: "\x00\xff", Payload: "\xff", Queue: "B", Container: "docs/a b", Hashes: engine.Hashes{Content: "c", Data: "d"}},
		{Op: engine.OpIndex, ID: "odd child", Version: "1", Container: "odd\xff"},
		{Op: engine.OpIndex, ID: "deep", Version: "1", Container: strings.Repeat("d/", 700)},
		{Op: engine.OpFail, ID: "deep", Error: &engine.RepositoryError{Message: "too deep"}},
		{Op: engine.OpPush, ID: "failing", Type: engine.PushRepositoryError},
		{Op: engine.OpPush, ID: "failing", Type: engine.PushRepositoryError, Error: &engine.RepositoryError{Type: "DNS_ERROR", HTTPStatus: 502, Message: "no"}},
		{Op: engine.OpDelete, ID: "gone", Version: "9"},
		{Op: engine.OpPush, ID: "gone"},
		{Op: engine.OpPush, ID: "a", Source: "other ü"},
		{Op: engine.OpAdvance, Duration: 1500 * time.Millisecond},
	} {
		do(t, r.engine, c)
	}
	first, copied := export(t, r.engine), newRig(t)
	do(t, copied.engine, importing(first))
	equal(t, "second export", strings.Split(export(t, copied.engine), "\n"), strings.Split(first, "\n"))
	equal(t, "items", state(t, copied.engine), state(t, r.engine))
	equal(t, "document", copied.ok("GET "+items+"/whole", ""), r.ok("GET "+items+"/whole", ""))
	for _, want := range []string{`"hold":"reserved"`, `"hold":"backoff"`, `"hold":"hold"`, `"retainedVersion"`, "datasources/other ü/"} {
		holds(t, first, want)
	}
	if strings.ContainsAny(first, "\x00\x1b\u0085") {
		t.Error("the export holds control characters")
	}
}

func TestADeletedItemKeepsItsVersion(t *testing.T) {
	r, copied := newRig(t), newRig(t)
	r.push("a")
	gone := do(t, r.engine, engine.Call{Op: engine.OpDelete, ID: "a", Version: "9"})
	var line strings.Builder
	must(t, WriteRecord(&line, gone.Changes[0].After, nil, gone.At))
	do(t, copied.engine, importing(line.String()))
	equal(t, "ids", ids(t, copied.engine), "")
	copied.send("POST "+items+"/a:index", indexBody("")).is(t, 400, `retained version "9"`)
}

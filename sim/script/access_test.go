package script

import (
	"strconv"
	"strings"
	"testing"

	"github.com/indexq/indexq/engine"
	"github.com/indexq/indexq/engine/queue"
)

func TestNoExpectationHoldsOfAnUnknownACL(t *testing.T) {
	s := newTestSession(t)
	run(t, s, "restore "+strconv.Quote(`{"name":"datasources/demo/items/a","version":"MQ=="}`))
	for _, check := range []string{"can-read e@x a", "cannot-read e@x a", "reads e@x", "reads e@x a", "finds e@x *"} {
		result := last(try(t, s, "expect "+check))
		if !result.Failed() {
			t.Errorf("expect %s holds", check)
		}
		wantContains(t, result.Message, "never fetched")
	}
	for _, command := range []string{"access e@x a", "readable e@x", "search e@x *"} {
		wantContains(t, strings.Join(last(run(t, s, command)).Text, " "), "never fetched")
	}
}

func TestAValueThatSpellsAKeywordIsSavedAsAValue(t *testing.T) {
	for _, c := range []queue.Call{
		{Op: queue.OpSchema, Payload: "Remove"},
		{Op: queue.OpSchema, Payload: "check"},
		{Op: queue.OpGet, ID: "exact"},
		{Op: queue.OpDelete, ID: "Exact", Version: "1"},
		{Op: queue.OpExpire, ID: "exact"},
	} {
		a := newApp(t, engine.Options{})
		try(t, NewSession(a), Format(c)+"\nexpect count=0")
		must(t, a.Engine.Look(func(v *engine.View) error {
			entry, _, err := v.Entry(1)
			if got := entry.Call; got.Op != c.Op || got.ID != c.ID || got.Payload != c.Payload {
				t.Errorf("%s made the call %+v", Format(c), got)
			}
			return err
		}))
	}
}

package transfer_test

import (
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/indexq/indexq/engine"
	"github.com/indexq/indexq/engine/faults"
	"github.com/indexq/indexq/engine/queue"
	"github.com/indexq/indexq/engine/transfer"
)

func (s store) unfinishedPulls() (warnings []string) {
	must(s.t, s.Engine.Look(func(v *engine.View) (err error) {
		warnings, err = transfer.UnfinishedPulls(v)
		return err
	}))
	return warnings
}

func failing(status, after int) faults.Fault {
	return faults.Fault{Kind: faults.Refusal, Status: status, After: after, Times: 1}
}

func TestAPullGoesOnAfterALate401(t *testing.T) {
	for _, c := range []struct {
		name         string
		second       transfer.Pull
		tokenExpired bool
		requests     uint64
		said         string
	}{
		{name: "the same pull", second: transfer.Pull{Full: true}, requests: 2, said: "stopped after 20 items"},
		{name: "a restart", second: transfer.Pull{Full: true, Restart: true}, requests: 4, said: "already holds 20"},
		{name: "brief items", second: transfer.Pull{}, requests: 1, said: "already holds 20"},
		{name: "an old page token", second: transfer.Pull{Full: true}, tokenExpired: true, requests: 5, said: "starts again"},
	} {
		t.Run(c.name, func(t *testing.T) {
			service, snapshot := newStore(t), newStore(t)
			service.do(importing(numbered(35)))
			service.Debugger.AddFault(failing(http.StatusUnauthorized, 2))
			count, err := transfer.Pull{URL: service.URL, Source: "s", Full: true}.Into(t.Context(), snapshot.Engine)
			holds(t, err, "401")
			equal(t, "items reported and stored", []int{count, len(snapshot.items())}, []int{20, 20})
			holds(t, snapshot.unfinishedPulls(), "data source s has not finished")
			rebuilt := newStore(t)
			rebuilt.do(importing(snapshot.exportFull()))
			holds(t, rebuilt.unfinishedPulls(), "data source s has not finished")

			if c.tokenExpired {
				service.Debugger.AddFault(failing(http.StatusBadRequest, 0))
			}
			before, said, pull := service.Engine.Seq(), "", c.second
			pull.URL = service.URL + "/"
			pull.Source = "datasources/s"
			pull.Warn = func(message string) { said += message }
			count, err = pull.Into(t.Context(), snapshot.Engine)
			must(t, err)
			equal(t, "items reported and stored", []int{count, len(snapshot.items())}, []int{35, 35})
			equal(t, "requests", service.Engine.Seq()-before, c.requests)
			equal(t, "unfinished pulls", snapshot.unfinishedPulls(), nil)
			holds(t, said, c.said)
		})
	}
}

func TestAPullOfNothingIsNoSuccess(t *testing.T) {
	service := newStore(t)
	service.push("a")
	_, err := transfer.Pull{URL: service.URL, Source: "mistyped"}.Into(t.Context(), newStore(t).Engine)
	equal(t, "it is ErrEmpty", errors.Is(err, transfer.ErrEmpty), true)
	holds(t, err, "mistyped")
}

func TestAPullGoesPastEmptyPagesAndUnknownFields(t *testing.T) {
	pages := map[string]string{
		"":  `{"nextPageToken":"1","indexqStore":{"end":true}}`,
		"1": `{"items":[{"name":"datasources/s/items/a","colour":1,"itemType":"HOLOGRAM"}],"nextPageToken":"2"}`,
		"2": `{}`,
	}
	url := serving(t, func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprint(w, pages[r.URL.Query().Get("pageToken")])
	})
	said, snapshot := "", newStore(t)
	pull := transfer.Pull{URL: url, Source: "s", Warn: func(message string) { said += message }}
	count, err := pull.Into(t.Context(), snapshot.Engine)
	must(t, err)
	equal(t, "items", count, 1)
	holds(t, said, `colour, "itemType=HOLOGRAM"`)
	holds(t, snapshot.export(), "HOLOGRAM")
}

func TestASecondPullRemovesWhatTheServiceHasDeleted(t *testing.T) {
	service, snapshot := newStore(t), newStore(t)
	service.push("kept", "deleted")
	pull := transfer.Pull{URL: service.URL, Source: "s"}
	_, err := pull.Into(t.Context(), snapshot.Engine)
	must(t, err)
	snapshot.push("mine")
	service.do(queue.Call{Op: queue.OpDelete, Source: "s", ID: "deleted", AutoVersion: true})
	_, err = pull.Into(t.Context(), snapshot.Engine)
	must(t, err)
	var ids []string
	for _, it := range snapshot.items() {
		ids = append(ids, it.ID)
	}
	slices.Sort(ids)
	equal(t, "the items", strings.Join(ids, " "), "kept mine")
}

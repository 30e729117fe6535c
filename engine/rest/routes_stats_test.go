package rest

import (
	"fmt"
	"testing"
	"time"

	"github.com/indexq/indexq/engine/cloudsearch"
	"github.com/indexq/indexq/engine/queue"
)

func TestStats(t *testing.T) {
	r := newRig(t)
	r.push("a")
	r.ok("POST "+items+"/b:push", `{"item":{"queue":"B"}}`)
	r.ok("POST "+items+"/c:index", indexBody(""))
	do(t, r.engine, queue.Call{Op: queue.OpAdvance, Duration: 24 * time.Hour})
	const today = `"date":{"year":2026,"month":1,"day":6}`
	r.run([]step{
		{
			"GET /v1/stats/index/datasources/s?fromDate.year=2026",
			``,
			200,
			`{"stats":[{` + today + `,"itemCountByStatus":[
			{"statusCode":"NEW_ITEM","count":"2"},{"statusCode":"ACCEPTED","count":"1","indexedItemsCount":"1"}]}],
			"averageIndexedItemCount":"1"}`,
		},
		{"GET /v1/stats/index/datasources/other", ``, 200, `{"stats":[{` + today + `}]}`},
	})
}

func TestStatsByDay(t *testing.T) {
	r := newRig(t)
	nextDay := func() { do(t, r.engine, queue.Call{Op: queue.OpAdvance, Duration: 24 * time.Hour}) }
	r.index("a", "")
	r.index("virtual", `"itemType":"VIRTUAL_CONTAINER_ITEM"`)
	do(t, r.engine, queue.Call{Op: queue.OpIndex, Source: "t", ID: "a", Version: "1"})
	nextDay()
	nextDay()
	do(t, r.engine, queue.Call{Op: queue.OpFail, ID: "a"})

	const source, all = "/v1/stats/index/datasources/s", "/v1/stats/index"
	date := func(name string, day int) string {
		return fmt.Sprintf("&%[1]s.year=2026&%[1]s.month=1&%[1]s.day=%d", name, day)
	}
	for _, c := range []struct{ name, target, want string }{
		{"today", source, "7: ERROR 1/0 ACCEPTED 1/0; average 0"},
		{"a range round the journal", source + "?" + date("fromDate", 1) + date("toDate", 31),
			"5: ACCEPTED 2/1; 6: ACCEPTED 2/1; 7: ERROR 1/0 ACCEPTED 1/0; average 0"},
		{"only an end", source + "?" + date("toDate", 5), "5: ACCEPTED 2/1; average 1"},
		{"the future", source + "?" + date("fromDate", 8), "average 0"},
		{"all data sources", all, "6: ACCEPTED 3/2; average 2"},
		{"all data sources, without today", all + "?" + date("fromDate", 5) + date("toDate", 7),
			"5: ACCEPTED 3/2; 6: ACCEPTED 3/2; average 2"},
	} {
		t.Run(c.name, func(t *testing.T) {
			response := parsed[cloudsearch.IndexStatsResponse](t, r.ok("GET "+c.target, ""))
			got := ""
			for _, day := range response.Stats {
				got += fmt.Sprint(day.Date.Day, ":")
				for _, n := range day.ItemCountByStatus {
					got += fmt.Sprintf(" %s %d/%d", n.StatusCode, n.Count, n.IndexedItemsCount)
				}
				got += "; "
			}
			equal(t, "counts", fmt.Sprint(got, "average ", response.AverageIndexedItemCount), c.want)
		})
	}
	r.run([]step{
		{"GET " + source + "?fromDate.month=13", ``, 400, "fromDate"},
		{"GET " + source + "?toDate.day=x", ``, 400, "toDate.day"},
		{"GET " + source + "?" + date("fromDate", 6) + date("toDate", 5), ``, 400, "after"},
	})
}

package rest

import (
	"testing"
	"time"

	"github.com/indexq/indexq/engine"
)

func TestStats(t *testing.T) {
	r := newRig(t)
	r.push("a")
	r.ok("POST "+items+"/b:push", `{"item":{"queue":"B"}}`)
	r.ok("POST "+items+"/c:index", indexBody(""))
	do(t, r.engine, engine.Call{Op: engine.OpAdvance, Duration: 24 * time.Hour})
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

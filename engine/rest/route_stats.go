package rest

import (
	"github.com/indexq/indexq/engine"
	"github.com/indexq/indexq/engine/cloudsearch"
)

var statsRoute = &route{pattern: "GET /v1/stats/index/datasources/{source}", name: "stats", prepare: prepareStats}

func prepareStats(s *Server, x *exchange) error {
	return s.engine.Look(func(v *engine.View) error {
		today := cloudsearch.IndexStats{Date: cloudsearch.DateOf(v.Now.UTC())}
		for _, status := range engine.Statuses() {
			total := cloudsearch.ItemCountByStatus{StatusCode: cloudsearch.StatusCode(status.String())}
			for _, label := range v.Counts(x.source) {
				total.Count += cloudsearch.Int64(label.ByStatus[status])
			}
			if total.Count > 0 {
				today.ItemCountByStatus = append(today.ItemCountByStatus, total)
			}
		}
		x.answer = cloudsearch.Marshal(cloudsearch.IndexStatsResponse{Stats: []cloudsearch.IndexStats{today}})
		return nil
	})
}

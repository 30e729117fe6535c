package rest

import (
	"cmp"
	"errors"
	"fmt"
	"time"

	"github.com/indexq/indexq/engine"
	"github.com/indexq/indexq/engine/cloudsearch"
)

var (
	statsRoute    = &route{pattern: "GET /v1/stats/index/datasources/{source}", name: "stats", prepare: prepareStats}
	allStatsRoute = &route{pattern: "GET /v1/stats/index", name: "stats", prepare: prepareStats}
)

// maxStatsDays limits an answer to the last days of its range, since the manual clock can be moved on by centuries.
const maxStatsDays = 1000

// prepareStats answers for the last day of the range if it has no beginning. The range ends today at the latest or,
// for all data sources together, yesterday.
func prepareStats(s *Server, x *exchange) error {
	x.call.DocumentRules = engine.Q4
	from, to, err := statsRange(x)
	if err != nil {
		return err
	}
	return s.engine.Look(func(v *engine.View) error {
		last := cloudsearch.DateOf(v.Now.UTC()).Time()
		if x.source == "" {
			last = last.AddDate(0, 0, -1)
		}
		if to != nil && to.Before(last) {
			last = *to
		}
		first := *cmp.Or(from, &last)
		if earliest := last.AddDate(0, 0, 1-maxStatsDays); first.Before(earliest) {
			first = earliest
		}
		days, err := countDays(x.ctx, v, x.source, first, last)
		x.answer = cloudsearch.Marshal(cloudsearch.IndexStatsResponse{
			Stats:                   days,
			AverageIndexedItemCount: averageIndexed(days),
		})
		return err
	})
}

// statsRange returns the start of each day that the request gives.
func statsRange(x *exchange) (from, to *time.Time, err error) {
	query, err := cloudsearch.DecodeQuery[cloudsearch.StatsQuery](x.query)
	from, fromErr := dayOf("fromDate", cloudsearch.Date{Year: query.FromYear, Month: query.FromMonth, Day: query.FromDay})
	to, toErr := dayOf("toDate", cloudsearch.Date{Year: query.ToYear, Month: query.ToMonth, Day: query.ToDay})
	if from != nil && to != nil && from.After(*to) {
		return nil, nil, errors.New("fromDate is after toDate")
	}
	return from, to, cmp.Or(err, fromErr, toErr)
}

// dayOf takes a date that lacks a part as not given.
func dayOf(parameter string, date cloudsearch.Date) (*time.Time, error) {
	const leapYear = 2000
	filled := cloudsearch.Date{Year: cmp.Or(date.Year, leapYear), Month: cmp.Or(date.Month, 1), Day: cmp.Or(date.Day, 1)}
	switch {
	case !filled.Valid():
		return nil, fmt.Errorf("%s: year %d, month %d, day %d is not a date", parameter, date.Year, date.Month, date.Day)
	case filled != date:
		return nil, nil
	}
	return new(date.Time()), nil
}

func averageIndexed(days []cloudsearch.IndexStats) cloudsearch.Int64 {
	var sum cloudsearch.Int64
	for _, day := range days {
		for _, status := range day.ItemCountByStatus {
			sum += status.IndexedItemsCount
		}
	}
	return sum / cloudsearch.Int64(max(len(days), 1))
}

package rest

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/indexq/indexq/engine"
	"github.com/indexq/indexq/engine/cloudsearch"
	"github.com/indexq/indexq/engine/queue"
)

// maxStatsDays limits an answer to the last days of its range, since the manual clock can be moved on by centuries.
const maxStatsDays = 1000

// prepareStats answers for the last day of the range if it has no beginning. The range ends today at the latest or,
// for all data sources together, yesterday.
func prepareStats(s *Server, x *exchange) error {
	x.call.DocumentRules = queue.Q4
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

// countDays counts the items at the end of each day, in UTC, of one data source or, if source is "", of all. It
// starts from the present and takes the journal's calls back, so it leaves out the days before the journal's first.
func countDays(
	ctx context.Context, v *engine.View, source string, first, last time.Time,
) (days []cloudsearch.IndexStats, err error) {
	counts := statusCounts{source: source}
	// The view keeps the error of a failed read, and Entries returns it.
	for _, held := range v.Sources() {
		_ = v.Each(engine.Scan{Source: held}, func(it queue.Item) bool { return counts.add(&it, 1) && ctx.Err() == nil })
	}
	day := last
	// The counts hold for every day that ends after the call at which the walk stands.
	closeDaysSince := func(call queue.Time) {
		for ; !day.Before(first) && day.AddDate(0, 0, 1).After(call.UTC()); day = day.AddDate(0, 0, -1) {
			days = append(days, counts.stats(day))
		}
	}
	closeDaysSince(v.Now)
	err = v.Entries(v.Seq, 0, func(e queue.Entry) bool {
		closeDaysSince(e.At)
		if day.Before(first) {
			return false
		}
		_ = v.EachChange(e, func(c queue.Change) {
			counts.add(&c.After, -1)
			counts.add(&c.Before, 1)
		})
		return ctx.Err() == nil
	})
	slices.Reverse(days)
	return days, cmp.Or(err, ctx.Err())
}

type statusCounts struct {
	source       string
	all, indexed [queue.Accepted + 1]cloudsearch.Int64
}

// add applies rule Q4. It reports whether the item's data source counts.
func (s *statusCounts) add(it *queue.Item, n cloudsearch.Int64) bool {
	if s.source != "" && it.Source != s.source {
		return false
	}
	s.all[it.Status] += n
	if it.ItemType != queue.VirtualContainerItem && it.Status != queue.Error && it.Status != queue.NewItem {
		s.indexed[it.Status] += n
	}
	return true
}

func (s *statusCounts) stats(day time.Time) cloudsearch.IndexStats {
	stats := cloudsearch.IndexStats{Date: cloudsearch.DateOf(day)}
	for _, status := range queue.Statuses() {
		if s.all[status] > 0 {
			stats.ItemCountByStatus = append(stats.ItemCountByStatus, cloudsearch.ItemCountByStatus{
				StatusCode:        cloudsearch.StatusCode(status.String()),
				Count:             s.all[status],
				IndexedItemsCount: s.indexed[status],
			})
		}
	}
	return stats
}

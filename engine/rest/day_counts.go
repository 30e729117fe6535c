package rest

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/indexq/indexq/engine"
	"github.com/indexq/indexq/engine/cloudsearch"
)

// countDays counts the items at the end of each day, in UTC, of one data source or, if source is "", of all. It
// starts from the present and takes the journal's calls back, so it leaves out the days before the journal's first.
func countDays(
	ctx context.Context, v *engine.View, source string, first, last time.Time,
) (days []cloudsearch.IndexStats, err error) {
	counts := statusCounts{source: source}
	if err := counts.addPresent(ctx, v); err != nil {
		return nil, err
	}
	day := last
	// The counts hold for every day that ends after the call at which the walk stands.
	closeDaysSince := func(call engine.Time) {
		for ; !day.Before(first) && day.AddDate(0, 0, 1).After(call.UTC()); day = day.AddDate(0, 0, -1) {
			days = append(days, counts.stats(day))
		}
	}
	closeDaysSince(v.Now)
	walkErr := v.Entries(v.Seq, 0, func(e engine.Entry) bool {
		closeDaysSince(e.At)
		if day.Before(first) {
			return false
		}
		err = v.EachChange(e, func(c engine.Change) {
			counts.add(&c.After, -1)
			counts.add(&c.Before, 1)
		})
		return err == nil && ctx.Err() == nil
	})
	slices.Reverse(days)
	return days, cmp.Or(walkErr, err, ctx.Err())
}

type statusCounts struct {
	source       string
	all, indexed [engine.Accepted + 1]cloudsearch.Int64
}

func (s *statusCounts) addPresent(ctx context.Context, v *engine.View) error {
	for _, source := range v.Sources() {
		if s.source != "" && source != s.source {
			continue
		}
		err := v.Each(engine.Scan{Source: source}, func(it engine.Item) bool {
			s.add(&it, 1)
			return ctx.Err() == nil
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// add applies rule Q4.
func (s *statusCounts) add(it *engine.Item, n cloudsearch.Int64) {
	if s.source != "" && it.Source != s.source {
		return
	}
	s.all[it.Status] += n
	if it.ItemType != engine.VirtualContainerItem && it.Status != engine.Error && it.Status != engine.NewItem {
		s.indexed[it.Status] += n
	}
}

func (s *statusCounts) stats(day time.Time) cloudsearch.IndexStats {
	stats := cloudsearch.IndexStats{Date: cloudsearch.DateOf(day)}
	for _, status := range engine.Statuses() {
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

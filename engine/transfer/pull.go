package transfer

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"time"

	"github.com/indexq/indexq/engine"
)

// Pull reads a data source through items.list. It sends nothing but GETs.
type Pull struct {
	URL, Source string
	Token       string // sent as a bearer token
	// Full asks for whole items, 10 a page, instead of brief ones, 1,000 a page.
	Full bool
	// Progress, if set, hears how many items have come after each page, and of each failure that will be retried.
	Progress func(items int, retrying error)
	// Warn, if set, hears of fields and values that indexq does not know, and of where Into starts.
	Warn func(message string)
	// Restart makes Into begin with the first page, even if an earlier pull is unfinished.
	Restart bool

	after func(time.Duration) <-chan time.Time // time.After, except in tests
}

// page is one answer of items.list.
type page struct {
	records []engine.Record
	next    string // the token of the page after it; empty for the last page
}

// Records yields the items of every page.
func (p Pull) Records(ctx context.Context) iter.Seq2[engine.Record, error] {
	return func(yield func(engine.Record, error) bool) {
		items := 0
		for page, err := range p.pages(ctx, "", 0) {
			if err != nil {
				yield(engine.Record{}, fmt.Errorf("after %d items: %w", items, err))
				return
			}
			for _, record := range page.records {
				if !yield(record, nil) {
					return
				}
			}
			items += len(page.records)
		}
	}
}

// pages yields the page with that token, and those after it. The first page's token is empty. Progress
// counts on from items.
func (p Pull) pages(ctx context.Context, token string, items int) iter.Seq2[page, error] {
	return func(yield func(page, error) bool) {
		reader := newRecordReader(nil)
		reader.onlyPages, reader.exact = true, p.Full
		defer reader.warnOfUnknown(p.warn)
		seen := map[string]bool{}
		for {
			fetched, err := p.fetchWithRetries(ctx, token, reader, func(failure error) { p.report(items, failure) })
			if err == nil && seen[fetched.next] {
				err = errors.New("the server gave the same page token twice")
			}
			if !yield(fetched, err) || err != nil {
				return
			}
			items += len(fetched.records)
			p.report(items, nil)
			if fetched.next == "" {
				return
			}
			token = fetched.next
			seen[token] = true
		}
	}
}

func (p Pull) warn(message string) {
	if p.Warn != nil {
		p.Warn(message)
	}
}

func (p Pull) report(items int, retrying error) {
	if p.Progress != nil {
		p.Progress(items, retrying)
	}
}

package transfer

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"time"

	"github.com/indexq/indexq/engine"
	"github.com/indexq/indexq/engine/cloudsearch"
	"github.com/indexq/indexq/engine/internal/remote"
	"github.com/indexq/indexq/engine/queue"
	"github.com/indexq/indexq/engine/text"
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
	records []queue.Record
	next    string // the token of the page after it; empty for the last page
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

// bookmark says where an unfinished pull goes on. It is stored in one call with the page before it, so the two agree
// wherever the process dies.
type bookmark struct {
	URL   string `json:"url"`
	Full  bool   `json:"full"`
	Token string `json:"pageToken"`
	Items int    `json:"items"` // stored so far
	// After is the last call before the pull began.
	After uint64 `json:"after"`
}

// Into stores each page as it comes, and returns how many items the pull has stored. After a failure, a Pull with the
// same URL, Source and Full goes on where this one stopped. A data source with no items is ErrEmpty.
func (p Pull) Into(ctx context.Context, e *engine.Engine) (items int, err error) {
	start := bookmark{URL: remote.BaseURL(p.URL), Full: p.Full, After: e.Seq()}
	resumed, err := p.startingPoint(e, start)
	if err != nil {
		return 0, err
	}
	reached, err := p.storePages(ctx, e, resumed)
	if reached == resumed && resumed != start && isBadPageToken(err) {
		p.warn(fmt.Sprintf("the saved page token is no longer accepted (%v), so the pull starts again", err))
		reached, err = p.storePages(ctx, e, start)
	}
	if err == nil && reached.Items == 0 {
		return 0, fmt.Errorf("data source %s: %w", text.Brief(p.source()), ErrEmpty)
	}
	if err == nil {
		err = p.removeUnlisted(e, reached.After)
	}
	return reached.Items, err
}

// removeUnlisted removes what an earlier pull or import stored, and the service no longer lists. Other items are the
// user's own work, and stay.
func (p Pull) removeUnlisted(e *engine.Engine, after uint64) error {
	var removals []queue.Record
	others := 0
	err := e.Look(func(v *engine.View) error {
		isImport := map[uint64]bool{}
		return v.Each(engine.Scan{Source: p.source(), Order: engine.AgeOrder}, func(it queue.Item) bool {
			call := it.LastCall()
			if _, known := isImport[call]; !known && call <= after {
				entry, _, _ := v.Entry(call) // Each returns the error
				isImport[call] = entry.Call.Op == queue.OpImport
			}
			if isImport[call] {
				removals = append(removals, queue.Record{Item: queue.Item{Source: it.Source, ID: it.ID}})
			} else if call <= after {
				others++
			}
			return true
		})
	})
	if others > 0 {
		p.warn("the store keeps " + text.Count(others, "item") + " that the service did not list, " +
			"and that no pull or import is known to have stored")
	}
	if err != nil || len(removals) == 0 {
		return err
	}
	p.warn("removing " + text.Count(len(removals), "item") + " that the service no longer lists")
	return storeAll(e, removals)
}

func isBadPageToken(err error) bool {
	answer, ok := errors.AsType[*remote.StatusError](err)
	return ok && (answer.Status == http.StatusBadRequest || answer.Status == http.StatusGone)
}

func (p Pull) bookmarkKey() queue.NamedKey {
	return queue.NamedKey{Kind: queue.NamedPull, Scope: p.source()}
}

// startingPoint returns the stored bookmark if it is of a pull like this one, and start otherwise.
func (p Pull) startingPoint(e *engine.Engine, start bookmark) (bookmark, error) {
	var stored string
	var held int
	err := e.Look(func(v *engine.View) (err error) {
		held = v.Total(p.source())
		stored, err = v.Named(p.bookmarkKey())
		return err
	})
	if err != nil {
		return start, err
	}
	var saved bookmark
	if !p.Restart && json.Unmarshal([]byte(stored), &saved) == nil && saved.URL == start.URL && saved.Full == p.Full {
		p.warn("an earlier pull stopped after " + text.Count(saved.Items, "item") + ", and this one goes on from there")
		return saved, nil
	}
	if held > 0 {
		p.warn("the store already holds " + text.Count(held, "item") + " of this data source, " +
			"which this pull brings up to date")
	}
	return start, nil
}

// storePages returns the bookmark after the last page that it stored.
func (p Pull) storePages(ctx context.Context, e *engine.Engine, at bookmark) (bookmark, error) {
	reader := newRecordReader(nil)
	reader.onlyPages, reader.exact = true, p.Full
	defer reader.warnOfUnknown(p.warn)
	for seen := map[string]bool{}; ; seen[at.Token] = true {
		page, err := p.fetchWithRetries(ctx, at, reader)
		if err != nil {
			return at, err
		}
		if seen[page.next] {
			return at, errors.New("the server gave the same page token twice")
		}
		next, change := at, queue.NamedChange{Key: p.bookmarkKey()}
		next.Token, next.Items = page.next, at.Items+len(page.records)
		if page.next != "" {
			change.After = string(cloudsearch.Marshal(next))
		}
		if err := storeAll(e, append(page.records, queue.Record{Named: &change})); err != nil {
			return at, err
		}
		at = next
		p.report(at.Items, nil)
		if at.Token == "" {
			return at, nil
		}
	}
}

func storeAll(e *engine.Engine, records []queue.Record) error {
	entry, err := e.Do(queue.Call{Op: queue.OpImport, Records: func(yield func(queue.Record, error) bool) {
		for _, record := range records {
			if !yield(record, nil) {
				return
			}
		}
	}})
	if err == nil && entry.Refusal != nil {
		return fmt.Errorf("a page cannot be stored: %w", entry.Refusal)
	}
	return err
}

// UnfinishedPulls returns a sentence for each data source that lacks items because its pull, or the import of
// its pages, has not finished.
func UnfinishedPulls(v *engine.View) (warnings []string, err error) {
	err = v.EachNamed(queue.NamedPull, func(key queue.NamedKey, _ string) {
		warnings = append(warnings, "the pull of data source "+text.Brief(key.Scope)+
			" has not finished, so the store lacks some of its items: run indexq pull again, or import the other pages")
	})
	return warnings, err
}

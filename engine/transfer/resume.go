package transfer

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"

	"github.com/indexq/indexq/engine"
	"github.com/indexq/indexq/engine/cloudsearch"
	"github.com/indexq/indexq/engine/internal/remote"
	"github.com/indexq/indexq/engine/text"
)

// bookmark says where an unfinished pull goes on. It is stored in one call with the page before it, so the two agree
// wherever the process dies.
type bookmark struct {
	URL   string `json:"url"`
	Full  bool   `json:"full"`
	Token string `json:"pageToken"`
	Items int    `json:"items"` // stored so far
}

// Into stores each page as it comes, and returns how many items the pull has stored. After a failure, a Pull with the
// same URL, Source and Full goes on where this one stopped. A data source with no items is ErrEmpty.
func (p Pull) Into(ctx context.Context, e *engine.Engine) (items int, err error) {
	start := bookmark{URL: remote.BaseURL(p.URL), Full: p.Full}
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
	return reached.Items, err
}

func isBadPageToken(err error) bool {
	answer, ok := errors.AsType[*remote.StatusError](err)
	return ok && (answer.Status == http.StatusBadRequest || answer.Status == http.StatusGone)
}

func (p Pull) bookmarkKey() engine.NamedKey {
	return engine.NamedKey{Kind: engine.NamedPull, Scope: p.source()}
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
		p.warn("the store already holds " + text.Count(held, "item") + " of this data source. " +
			"A pull removes none, so any that the service has deleted since will stay")
	}
	return start, nil
}

// storePages returns the bookmark after the last page that it stored.
func (p Pull) storePages(ctx context.Context, e *engine.Engine, at bookmark) (bookmark, error) {
	for page, err := range p.pages(ctx, at.Token, at.Items) {
		if err != nil {
			return at, err
		}
		next := at
		next.Token = page.next
		next.Items += len(page.records)
		change := engine.NamedChange{Key: p.bookmarkKey()}
		if page.next != "" {
			change.After = string(cloudsearch.Marshal(next))
		}
		if err := storeAll(e, append(slices.Clip(page.records), engine.Record{Named: &change})); err != nil {
			return at, err
		}
		at = next
	}
	return at, nil
}

func storeAll(e *engine.Engine, records []engine.Record) error {
	entry, err := e.Do(engine.Call{Op: engine.OpImport, Records: func(yield func(engine.Record, error) bool) {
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

// UnfinishedPulls returns a sentence for each data source that lacks items because its pull has not finished.
func UnfinishedPulls(v *engine.View) (warnings []string, err error) {
	err = v.EachNamed(engine.NamedPull, func(key engine.NamedKey, _ string) {
		warnings = append(warnings, "the pull of data source "+text.Brief(key.Scope)+
			" has not finished, so the store lacks some of its items: run indexq pull again")
	})
	return warnings, err
}

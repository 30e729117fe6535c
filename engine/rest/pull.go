package rest

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"iter"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/indexq/indexq/engine"
)

// Pull reads a data source through items.list. It sends nothing but GETs.
type Pull struct {
	URL, Source string
	Token       string // sent as a bearer token
	// Full asks for whole items, 10 a page, instead of brief ones, 1,000 a page.
	Full bool
	// Progress, if set, hears how many items have come, and of each failure that will be retried.
	Progress func(items int, retrying error)

	pause time.Duration // before the first retry
}

const pullAttempts = 6

// Records yields the items of every page.
func (p Pull) Records(ctx context.Context) iter.Seq2[engine.Record, error] {
	return func(yield func(engine.Record, error) bool) {
		if p.Progress == nil {
			p.Progress = func(int, error) {}
		}
		items, seen := 0, map[string]bool{}
		for token := ""; ; {
			page, next, err := p.page(ctx, token, func(failure error) { p.Progress(items, failure) })
			if err == nil && seen[next] {
				err = errors.New("the server gave the same page token twice")
			}
			if err != nil {
				yield(engine.Record{}, fmt.Errorf("after %d items: %w", items, err))
				return
			}
			for _, record := range page {
				if !yield(record, nil) {
					return
				}
			}
			items += len(page)
			if p.Progress(items, nil); next == "" {
				return
			}
			token, seen[next] = next, true
		}
	}
}

func (p Pull) request(ctx context.Context, pageToken string) (*http.Request, error) {
	query := url.Values{"brief": {strconv.FormatBool(!p.Full)}, "pageSize": {strconv.Itoa(briefPageSize)}}
	if p.Full {
		query.Set("pageSize", strconv.Itoa(pageSize))
	}
	if pageToken != "" {
		query.Set("pageToken", pageToken)
	}
	address := baseURL(p.URL) + "/v1/indexing/datasources/" + url.PathEscape(strings.TrimPrefix(p.Source, "datasources/")) + "/items?" + query.Encode()
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return nil, err
	}
	// A token that was read from a file may end in a line break.
	if token := strings.TrimSpace(p.Token); token != "" {
		if request.URL.Scheme != "https" && !isLocal(request.URL.Hostname()) {
			return nil, errors.New("a token is sent only over https, or to this machine")
		}
		request.Header.Set("Authorization", "Bearer "+token)
	}
	return request, nil
}

func (p Pull) page(ctx context.Context, token string, retrying func(error)) (page []engine.Record, next string, err error) {
	request, err := p.request(ctx, token)
	if err != nil {
		return nil, "", err
	}
	for attempt, pause := 1, cmp.Or(p.pause, time.Second/2); ; attempt, pause = attempt+1, 2*pause {
		page, next, passing, err := fetchPage(request)
		if err == nil || !passing || attempt == pullAttempts {
			return page, next, err
		}
		retrying(err)
		select {
		case <-time.After(pause):
		case <-ctx.Done():
			return nil, "", ctx.Err()
		}
	}
}

// fetchPage also says whether its error may pass.
func fetchPage(request *http.Request) (page []engine.Record, next string, passing bool, err error) {
	client := http.Client{Timeout: transferTimeout, CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
	response, err := client.Do(request)
	if err != nil {
		return nil, "", request.Context().Err() == nil, err
	}
	defer response.Body.Close()
	if status := response.StatusCode; status != http.StatusOK {
		return nil, "", status == http.StatusTooManyRequests || status >= 500 && status != http.StatusNotImplemented, answerError(response)
	}
	body, err := readAll(response.Body, maxBatch)
	if err != nil {
		return nil, "", true, err
	}
	reader := newRecordReader(bytes.NewReader(body), func(r engine.Record) bool {
		page = append(page, r)
		return true
	})
	err = reader.all()
	return page, reader.nextPageToken, false, err
}

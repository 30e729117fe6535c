package transfer

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/indexq/indexq/engine/internal/remote"
	"github.com/indexq/indexq/engine/queue"
	"github.com/indexq/indexq/engine/text"
)

// This file fetches one page of a Pull.

const (
	pullAttempts = 8               // their pauses add up to over a minute, which is how long a quota lasts
	firstPause   = time.Second / 2 // doubles with each attempt
	longestPause = 15 * time.Minute
	pageTimeout  = time.Minute
	maxPage      = 64 << 20
)

// temporaryError is a failure that another attempt may not meet.
type temporaryError struct {
	error
	retryAfter time.Duration // as the server asked
}

func (e temporaryError) Unwrap() error { return e.error }

func (p Pull) source() string { return strings.TrimPrefix(p.Source, "datasources/") }

func (p Pull) request(ctx context.Context, pageToken string) (*http.Request, error) {
	// Each size is the most that Google allows.
	query := url.Values{"brief": {"true"}, "pageSize": {"1000"}}
	if p.Full {
		query = url.Values{"brief": {"false"}, "pageSize": {"10"}}
	}
	if pageToken != "" {
		query.Set("pageToken", pageToken)
	}
	path := "/v1/indexing/datasources/" + url.PathEscape(p.source()) + "/items"
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, remote.BaseURL(p.URL)+path+"?"+query.Encode(), nil)
	if err != nil {
		return nil, err
	}
	// A token that was read from a file may end in a line break.
	if token := strings.TrimSpace(p.Token); token != "" {
		if request.URL.Scheme != "https" && !remote.IsLocal(request.URL.Hostname()) {
			return nil, errors.New("a token is sent only over https, or to this machine")
		}
		request.Header.Set("Authorization", "Bearer "+token)
	}
	return request, nil
}

func (p Pull) fetchWithRetries(ctx context.Context, at bookmark, r *recordReader) (page, error) {
	request, err := p.request(ctx, at.Token)
	if err != nil {
		return page{}, err
	}
	for attempt := 1; ; attempt++ {
		body, err := fetch(request)
		if err == nil {
			return readPage(r, body)
		}
		temporary, isTemporary := errors.AsType[temporaryError](err)
		if !isTemporary || attempt == pullAttempts || ctx.Err() != nil {
			return page{}, err
		}
		pause := max(firstPause<<(attempt-1), temporary.retryAfter)
		if pause > longestPause {
			return page{}, fmt.Errorf("%w, and asked for a pause of %s", err, text.Rough(pause))
		}
		p.report(at.Items, fmt.Errorf("%w (next attempt in %s)", err, text.Duration(pause)))
		if err := p.wait(ctx, pause); err != nil {
			return page{}, err
		}
	}
}

func (p Pull) wait(ctx context.Context, pause time.Duration) error {
	after := time.After
	if p.after != nil {
		after = p.after
	}
	select {
	case <-after(pause):
	case <-ctx.Done():
	}
	return ctx.Err()
}

// pullClient follows no redirect, which could carry the token elsewhere.
var pullClient = http.Client{
	Timeout:       pageTimeout,
	CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
}

func fetch(request *http.Request) ([]byte, error) {
	response, err := pullClient.Do(request)
	if err != nil {
		return nil, temporaryError{error: err}
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return nil, failureOf(response)
	}
	body, err := io.ReadAll(io.LimitReader(response.Body, maxPage+1))
	if err != nil {
		return nil, temporaryError{error: fmt.Errorf("the answer broke off: %w", err)}
	}
	if len(body) > maxPage {
		return nil, fmt.Errorf("the answer is over the limit of %d MiB", maxPage>>20)
	}
	return body, nil
}

func failureOf(response *http.Response) error {
	answer := remote.ReadError(response)
	switch {
	case isTemporary(answer):
		return temporaryError{answer, retryAfter(response.Header)}
	case answer.Status == http.StatusUnauthorized:
		return fmt.Errorf("%w (the token is missing, wrong or expired)", answer)
	}
	return answer
}

// rateLimitReasons are the reasons with which Google's APIs answer 403 for too many requests.
var rateLimitReasons = []string{"rateLimitExceeded", "userRateLimitExceeded", "RATE_LIMIT_EXCEEDED"}

func isTemporary(answer *remote.StatusError) bool {
	switch answer.Status {
	case http.StatusRequestTimeout, http.StatusConflict, http.StatusTooManyRequests:
		return true
	case http.StatusForbidden:
		return slices.Contains(rateLimitReasons, answer.Reason)
	}
	return answer.Status >= http.StatusInternalServerError && answer.Status != http.StatusNotImplemented
}

// retryAfter reads Retry-After, which holds seconds or a date.
func retryAfter(header http.Header) time.Duration {
	value := header.Get("Retry-After")
	if seconds, err := strconv.ParseUint(value, 10, 32); err == nil {
		return time.Duration(seconds) * time.Second
	}
	if date, err := http.ParseTime(value); err == nil {
		return time.Until(date).Truncate(time.Second) + time.Second
	}
	return 0
}

func readPage(reader *recordReader, body []byte) (page, error) {
	var read page
	reader.emit = func(r queue.Record) bool {
		read.records = append(read.records, r)
		return true
	}
	if err := reader.read(bytes.NewReader(body)); err != nil {
		return page{}, fmt.Errorf("the answer is no page of items: %w", err)
	}
	if reader.values == 0 {
		return page{}, errors.New("the server answered 200 with an empty body, which is no page of items")
	}
	read.next = reader.nextPageToken
	return read, nil
}

// Package remote holds what indexq needs as a client of a server, be it Cloud Search or another indexq.
package remote

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/netip"
	"strings"
)

// Loopback is the host that a bare port stands for.
const Loopback = "127.0.0.1"

// BaseURL returns a server's root with no final slash. It also takes what --listen takes: HOST:PORT, or a bare port.
func BaseURL(address string) string {
	port := strings.TrimPrefix(address, ":")
	if port != "" && strings.Trim(port, "0123456789") == "" {
		address = Loopback + ":" + port
	}
	if !strings.Contains(address, "://") {
		address = "http://" + address
	}
	return strings.TrimRight(address, "/")
}

// IsLocal reports whether a host's name or address can only mean this machine.
func IsLocal(host string) bool {
	address, err := netip.ParseAddr(host)
	if err != nil {
		return strings.EqualFold(host, "localhost")
	}
	return address.IsLoopback() || address.IsUnspecified()
}

// StatusError is an answer other than 200.
type StatusError struct {
	Status  int
	Message string
	Reason  string // the first that the answer gives, such as rateLimitExceeded
}

func (e *StatusError) Error() string {
	return fmt.Sprintf("the server answered %d: %s", e.Status, e.Message)
}

// ReadError reads an answer other than 200.
func ReadError(response *http.Response) *StatusError {
	var answer struct {
		Error struct {
			Message         string
			Errors, Details []struct{ Reason string }
		}
	}
	const maxAnswer = 1 << 20
	_ = json.NewDecoder(io.LimitReader(response.Body, maxAnswer)).Decode(&answer) // the status alone will do
	failure := &StatusError{Status: response.StatusCode}
	failure.Message = cmp.Or(answer.Error.Message, http.StatusText(response.StatusCode))
	for _, detail := range append(answer.Error.Errors, answer.Error.Details...) {
		failure.Reason = cmp.Or(failure.Reason, detail.Reason)
	}
	return failure
}

// Call sends a request to the indexq at base. It returns the body of a 200, which the caller closes.
func Call(ctx context.Context, method, base, path string, body io.Reader) (io.ReadCloser, error) {
	request, err := http.NewRequestWithContext(ctx, method, BaseURL(base)+path, body)
	if err != nil || request.URL.Host == "" {
		return nil, fmt.Errorf("%q is not an address such as http://%s:8787", base, Loopback)
	}
	request.Header.Set("Content-Type", "application/json")
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return nil, fmt.Errorf("cannot reach indexq at %s: %w", BaseURL(base), errors.Unwrap(err))
	}
	if response.StatusCode != http.StatusOK {
		defer response.Body.Close()
		return nil, ReadError(response)
	}
	return response.Body, nil
}

package rest

import (
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"maps"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"strings"

	"github.com/indexq/indexq/engine"
)

// Our limits, which count bytes after gunzip.
const (
	maxBody       = 4 << 20
	maxHeader     = 64 << 10
	maxRecord     = 2 * maxBody // an export adds to what was indexed
	maxBatch      = 64 << 20    // also of its answer
	maxBatchParts = 2000
	maxUpload     = 256 << 20
	maxUploadRefs = 10_000
	maxJournalled = 2000 // of a request's URL, body or answer
)

func limited(body io.Reader, limit int64) io.Reader {
	return http.MaxBytesReader(nil, io.NopCloser(body), limit)
}

func readAll(body io.Reader, limit int64) ([]byte, error) {
	content, err := io.ReadAll(limited(body, limit))
	return content, bodyError(err)
}

func bodyError(err error) error {
	if tooLarge, ok := errors.AsType[*http.MaxBytesError](err); ok {
		return fmt.Errorf("the body is over the limit of %d MiB", tooLarge.Limit>>20)
	}
	if err != nil {
		return fmt.Errorf("the body cannot be read: %w", err)
	}
	return nil
}

// drain reads what is left of a body: only then does net/http notice a client leaving.
func drain(r *http.Request) { _, _ = io.Copy(io.Discard, limited(r.Body, maxBody)) }

func unzipped(r *http.Request) (io.Reader, error) {
	if !strings.EqualFold(r.Header.Get("Content-Encoding"), "gzip") {
		return r.Body, nil
	}
	body, err := gzip.NewReader(r.Body)
	if errors.Is(err, io.EOF) {
		return http.NoBody, nil
	}
	return body, bodyError(err)
}

// exchange is one request, or one part of a batch, on its way to the engine.
type exchange struct {
	route
	header http.Header
	query  url.Values
	body   io.Reader

	call   engine.Call
	answer []byte // for an OpRequest; other answers follow from the entry
}

// parse returns a call even for a bad request, so that its refusal is journalled.
func (s *Server) parse(r *http.Request) *exchange {
	x := &exchange{header: r.Header, query: r.URL.Query()}
	method := r.Method
	var err error
	x.body, err = unzipped(r)
	if override := r.Header.Get("X-HTTP-Method-Override"); override != "" && method == http.MethodPost && err == nil {
		method, err = strings.ToUpper(override), x.moveFormToQuery()
	}
	x.call = engine.Call{Op: engine.OpRequest, Wire: wireOf(method, r.URL, x.query)}
	if x.route, x.call.Refuse = findRoute(method, rawPath(r.URL)); x.call.Refuse != nil {
		return x
	}
	x.call.Op, x.call.Source, x.call.Connector = x.op, x.source, x.query.Get("connectorName")
	if err == nil {
		err = x.prepare(s, x)
	}
	x.call.Connector, x.call.Refuse = clipped(x.call.Connector), refusalOf(err)
	if x.call.Wire.Answer == "" {
		x.call.Wire.Answer = excerpt(x.answer)
	}
	return x
}

func refusalOf(err error) *engine.Refusal {
	if refusal, ok := errors.AsType[*engine.Refusal](err); ok || err == nil {
		return refusal
	}
	return &engine.Refusal{Code: engine.InvalidArgument, Message: clipped(err.Error())}
}

// moveFormToQuery undoes what Java's client does to a long GET.
func (x *exchange) moveFormToQuery() error {
	if !strings.HasPrefix(x.header.Get("Content-Type"), "application/x-www-form-urlencoded") {
		return nil
	}
	body, err := readAll(x.body, maxBody)
	form, _ := url.ParseQuery(string(body))
	maps.Copy(x.query, form)
	return err
}

// fromWebPage refuses what a browser sends on behalf of a page: a request from
// another origin, or one that reached loopback under a foreign name.
func fromWebPage(r *http.Request) *engine.Refusal {
	origin, site := r.Header.Get("Origin"), r.Header.Get("Sec-Fetch-Site")
	if origin != "" && origin != "http://"+r.Host || site == "cross-site" || site == "same-site" {
		return engine.Refusef(engine.PermissionDenied, "indexq refuses cross-origin requests")
	}
	local, _ := r.Context().Value(http.LocalAddrContextKey).(*net.TCPAddr)
	// A health check over HTTP/1.0 may name no host. A browser always does.
	if host := (&url.URL{Host: r.Host}).Hostname(); local != nil && local.IP.IsLoopback() && r.Host != "" && !isLocal(host) {
		return engine.Refusef(engine.PermissionDenied, "the Host %.100q is not this machine: use 127.0.0.1 or localhost", host)
	}
	return nil
}

func isLocal(host string) bool {
	address, err := netip.ParseAddr(host)
	return strings.EqualFold(host, "localhost") || err == nil && (address.IsLoopback() || address.IsUnspecified())
}

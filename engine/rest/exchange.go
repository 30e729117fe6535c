package rest

import (
	"bytes"
	"cmp"
	"compress/gzip"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"time"

	"github.com/indexq/indexq/engine/cloudsearch"
	"github.com/indexq/indexq/engine/queue"
)

// incoming is a request, or a part of a batch.
type incoming struct {
	ctx    context.Context // ends when the client leaves
	method string
	url    *url.URL
	header header
	body   io.Reader
	// refusal, if set, is the answer whatever the request holds. It is still read, for the journal.
	refusal *queue.Refusal
}

type header interface{ Get(name string) string }

// exchange is an incoming request on its way to the engine.
type exchange struct {
	incoming
	target
	query url.Values

	call   queue.Call
	answer []byte // for a queue.OpRequest; other answers follow from the journal's entry
}

// parse returns a call even for a bad request, so that its refusal is journalled.
func (s *Server) parse(in incoming) *exchange {
	x := &exchange{incoming: in, query: in.url.Query()}
	method, err := x.open()
	path := rawPath(in.url)
	x.call = queue.Call{Op: queue.OpRequest, Wire: wireOf(method, path, x.query)}

	var noTarget *queue.Refusal
	x.target, noTarget = findRoute(method, path)
	if x.route == nil {
		x.call.Refuse = cmp.Or(in.refusal, noTarget)
		return x
	}
	x.call.Op = x.op
	x.call.Source = x.source
	x.call.Connector = x.query.Get("connectorName")
	x.call.Wire.Route = x.name
	// A route with no op does its work in prepare, which a refused request must not reach.
	if noTarget != nil || in.refusal != nil && x.op == queue.OpRequest {
		x.call.ID = clipped(x.id)
		x.call.Refuse = cmp.Or(in.refusal, noTarget)
		return x
	}
	if err == nil {
		err = x.prepare(s, x)
	}
	x.call.Connector = clipped(x.call.Connector)
	x.call.Refuse = cmp.Or(in.refusal, refusalOf(err))
	if x.call.Wire.Answer == "" {
		x.call.Wire.Answer = excerpt(x.answer)
	}
	return x
}

// open unzips x.body, and returns the method that the client means. Java's client turns a long GET into a POST, with
// the query as a form in the body.
func (x *exchange) open() (method string, err error) {
	method = x.method
	x.body, err = unzipped(x.header, x.body)
	override := x.header.Get("X-Http-Method-Override")
	if err != nil || override == "" || method != http.MethodPost {
		return method, err
	}
	method = strings.ToUpper(override)
	if !strings.HasPrefix(x.header.Get("Content-Type"), "application/x-www-form-urlencoded") {
		return method, nil
	}
	body, err := readAll(x.body, maxBody)
	form, _ := url.ParseQuery(string(body))
	maps.Copy(x.query, form)
	return method, err
}

func refusalOf(err error) *queue.Refusal {
	if err == nil {
		return nil
	}
	if refusal, ok := errors.AsType[*queue.Refusal](err); ok {
		return refusal
	}
	return &queue.Refusal{Code: queue.InvalidArgument, Message: clipped(err.Error())}
}

// message reads the request's body, and keeps its start for the journal.
func message[T any](x *exchange) (request T, err error) {
	body, err := readAll(x.body, maxBody)
	if err != nil {
		return request, err
	}
	x.call.Wire.Body = excerpt(body)
	request, err = cloudsearch.Decode[T](body)
	if err != nil {
		// The journal should show the label and the connector even if they come after the mistake.
		request, _, _ = cloudsearch.DecodeTolerant[T](body)
	}
	return request, err
}

// resolveID gives the call the stored id that the path stands for.
func (s *Server) resolveID(x *exchange) (err error) {
	x.call.ID, err = s.engine.Resolve(x.source, x.id)
	return err
}

func requireMode(mode cloudsearch.Mode) error {
	if mode == "" {
		return errors.New("mode is required: SYNCHRONOUS or ASYNCHRONOUS")
	}
	return nil
}

// Our limits, which count bytes after gunzip.
const (
	maxBody       = 4 << 20
	maxHeader     = 64 << 10
	maxBatch      = 64 << 20 // also of its answer
	maxBatchParts = 1000     // as in Google's guides to batching
	maxUpload     = 256 << 20
	maxUploadRefs = 10_000
	maxJournalled = 2000 // of a request's URL, body or answer
)

func limited(body io.Reader, limit int64) io.Reader {
	return http.MaxBytesReader(nil, io.NopCloser(body), limit)
}

func readAll(body io.Reader, limit int64) ([]byte, error) {
	if part, inMemory := body.(*bytes.Buffer); inMemory && int64(part.Len()) <= limit {
		return part.Next(part.Len()), nil
	}
	content, err := io.ReadAll(limited(body, limit))
	return content, bodyError(err)
}

func bodyError(err error) error {
	if err == nil {
		return nil
	}
	if tooLarge, ok := errors.AsType[*http.MaxBytesError](err); ok {
		return fmt.Errorf("the body is over the limit of %d MiB", tooLarge.Limit>>20)
	}
	return fmt.Errorf("the body cannot be read: %w", err)
}

// drain reads what is left of a body: only then does net/http notice a client leaving.
func drain(r *http.Request) { _, _ = io.Copy(io.Discard, limited(r.Body, maxBody)) }

func unzipped(h header, sent io.Reader) (io.Reader, error) {
	if !strings.EqualFold(h.Get("Content-Encoding"), "gzip") {
		return sent, nil
	}
	body, err := gzip.NewReader(sent)
	if errors.Is(err, io.EOF) {
		return http.NoBody, nil
	}
	return body, bodyError(err)
}

// What the journal keeps of a request: little, and no secrets or content.

// wireOf keeps no header, and only the parameters that hold no secret.
func wireOf(method, path string, query url.Values) *queue.Wire {
	kept := url.Values{}
	for _, name := range [...]string{"version", "mode", "brief", "pageSize", "uploadType"} {
		if values, ok := query[name]; ok {
			kept[name] = values
		}
	}
	if len(kept) > 0 {
		path += "?" + kept.Encode()
	}
	return &queue.Wire{Method: clipped(method), URL: clipped(path), Arrived: time.Now()}
}

func clipped(s string) string {
	if len(s) > maxJournalled {
		return strings.ToValidUTF8(s[:maxJournalled], "") + "…"
	}
	return s
}

var inlineContent = regexp.MustCompile(`"inline_?[cC]ontent"\s*:\s*`)

// excerpt returns the start of a JSON body, even a broken one, less inline content.
func excerpt(body []byte) string {
	if len(body) <= maxJournalled && !bytes.Contains(body, []byte("inline")) {
		return string(body)
	}
	var kept []byte
	for len(kept) <= maxJournalled {
		start := body[:min(len(body), maxJournalled+1)]
		key := inlineContent.FindIndex(start)
		if key == nil {
			kept = append(kept, start...)
			break
		}
		kept = append(append(kept, body[:key[1]]...), `"…"`...)
		value := json.NewDecoder(bytes.NewReader(body[key[1]:]))
		if value.Decode(new(json.RawMessage)) != nil {
			break // there is no telling where the content ends
		}
		body = body[key[1]+int(value.InputOffset()):]
	}
	return clipped(string(kept))
}

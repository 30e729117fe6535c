package rest

import (
	"context"
	"errors"
	"io"
	"maps"
	"net/http"
	"net/url"
	"strings"

	"github.com/indexq/indexq/engine"
	"github.com/indexq/indexq/engine/cloudsearch"
)

// exchange is one request, or one part of a batch, on its way to the engine.
type exchange struct {
	target
	ctx    context.Context // ends when the client leaves
	header http.Header
	query  url.Values
	body   io.Reader

	call   engine.Call
	answer []byte // for an engine.OpRequest; other answers follow from the journal's entry
}

// parse returns a call even for a bad request, so that its refusal is journalled.
func (s *Server) parse(r *http.Request) *exchange {
	x := &exchange{ctx: r.Context(), header: r.Header, query: r.URL.Query()}
	method, err := x.open(r)
	x.call = engine.Call{Op: engine.OpRequest, Wire: wireOf(method, r.URL, x.query)}

	x.target, x.call.Refuse = findRoute(method, rawPath(r.URL))
	if x.route == nil {
		return x
	}
	if x.prepare == nil {
		x.call.Refuse = noRoute(method, rawPath(r.URL))
		return x
	}
	x.call.Op = x.op
	x.call.Source = x.source
	x.call.Connector = x.query.Get("connectorName")
	x.call.Wire.Route = x.name
	if x.call.Refuse != nil {
		x.call.ID = clipped(x.id)
		return x
	}
	if err == nil {
		err = x.prepare(s, x)
	}
	x.call.Connector = clipped(x.call.Connector)
	x.call.Refuse = refusalOf(err)
	if x.call.Wire.Answer == "" {
		x.call.Wire.Answer = excerpt(x.answer)
	}
	return x
}

// open sets x.body, and returns the method that the client means. Java's client turns a long GET into a POST, with
// the query as a form in the body.
func (x *exchange) open(r *http.Request) (method string, err error) {
	x.body, err = unzipped(r)
	override := r.Header.Get("X-Http-Method-Override")
	if err != nil || override == "" || r.Method != http.MethodPost {
		return r.Method, err
	}
	method = strings.ToUpper(override)
	if !strings.HasPrefix(r.Header.Get("Content-Type"), "application/x-www-form-urlencoded") {
		return method, nil
	}
	body, err := readAll(x.body, maxBody)
	form, _ := url.ParseQuery(string(body))
	maps.Copy(x.query, form)
	return method, err
}

func refusalOf(err error) *engine.Refusal {
	if err == nil {
		return nil
	}
	if refusal, ok := errors.AsType[*engine.Refusal](err); ok {
		return refusal
	}
	return &engine.Refusal{Code: engine.InvalidArgument, Message: clipped(err.Error())}
}

// message reads the request's body, and keeps its start for the journal.
func message[T any](x *exchange) (request T, err error) {
	body, err := readAll(x.body, maxBody)
	if err != nil {
		return request, err
	}
	x.call.Wire.Body = excerpt(body)
	return cloudsearch.Decode[T](body)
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

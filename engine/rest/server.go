// Package rest serves Cloud Search's API from an engine.
//
// A request finds its route (routes.go), which reads it into a queue.Call (exchange.go). The debugger may
// hold or spoil the call, the engine stages it, and the answer follows from the journal's entry (answer.go). The
// store is synced once before anything is answered.
package rest

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"time"

	"github.com/indexq/indexq/engine"
	"github.com/indexq/indexq/engine/faults"
	"github.com/indexq/indexq/engine/internal/remote"
	"github.com/indexq/indexq/engine/queue"
)

// Options add to a Server. All may be left out.
type Options struct {
	Debugger *faults.Debugger
	// Run serves the control route. Its error means that the script does not parse.
	Run func(ctx context.Context, script string) (results []json.RawMessage, err error)
	// Log hears of each call, from the goroutine that serves it. The answer waits for it.
	Log func(queue.Entry)
	// Proxy makes the server a CONNECT proxy too, which answers for Google's hosts with this certificate.
	Proxy *Credentials
	// Tunnel lets that proxy pass on connections to other hosts. Without it, it refuses them.
	Tunnel *Tunnel
	// ReverseBatch hears of each batch of several calls, and says whether they run from last to first.
	ReverseBatch func() bool
	// ConnectorState is the folder of a connector's own files, which a copy of the store takes along. It may be missing.
	ConnectorState string
}

// Server is an http.Handler. It checks no credentials.
type Server struct {
	engine   *engine.Engine
	debugger *faults.Debugger
	options  Options
	uploads  *uploads
	polls    pollWatcher
	proxied  *http.Server  // serves what was meant for Google's hosts
	stopped  chan struct{} // closed when Serve returns
	startSeq uint64        // of the last call before this server
	maxBatch int64         // of a batch or a script; tests lower it
	// lateRefusals holds the *queue.Refusal of each late write that had one, by the number of its operation.
	lateRefusals sync.Map
}

// NewServer returns a server for an engine.
func NewServer(e *engine.Engine, o Options) *Server {
	s := &Server{
		engine:   e,
		debugger: cmp.Or(o.Debugger, faults.New()),
		options:  o,
		uploads:  newUploads(),
		maxBatch: maxBatch,
		startSeq: e.Seq(),
		stopped:  make(chan struct{}),
	}
	s.proxied = newHTTPServer(http.HandlerFunc(s.serveProxied))
	return s
}

const (
	headerTimeout   = 10 * time.Second
	transferTimeout = time.Minute // to send a request, and again to read its answer
	idleTimeout     = 10 * time.Minute
	shutdownTimeout = 3 * time.Second
)

func newHTTPServer(handler http.Handler) *http.Server {
	return &http.Server{
		Handler:           handler,
		ErrorLog:          log.New(io.Discard, "", 0),
		MaxHeaderBytes:    maxHeader,
		ReadHeaderTimeout: headerTimeout,
		ReadTimeout:       transferTimeout,
		IdleTimeout:       idleTimeout,
	}
}

// Serve answers on listener until ctx ends. It then refuses held requests, and
// lets those under way finish. Call it once.
func (s *Server) Serve(ctx context.Context, listener net.Listener) error {
	defer close(s.stopped)
	server := newHTTPServer(s)
	ended := make(chan error, 1)
	go func() { ended <- server.Serve(listener) }()
	select {
	case err := <-ended:
		return err
	case <-ctx.Done():
	}
	s.debugger.Close()
	grace, cancel := context.WithTimeout(context.WithoutCancel(ctx), shutdownTimeout)
	defer cancel()
	defer s.debugger.Close() // again, for a late write of a request that was under way
	if errors.Join(server.Shutdown(grace), s.proxied.Shutdown(grace)) != nil {
		return errors.Join(server.Close(), s.proxied.Close())
	}
	return nil
}

func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	var answer reply
	if r.Method == http.MethodConnect {
		refusal := s.serveConnect(w, r)
		if refusal == nil {
			return
		}
		answer = s.refuse(r, refusal)
	} else {
		answer = s.answer(r)
	}
	// One sync covers all the parts of a batch.
	if err := s.engine.Sync(); err != nil {
		answer = storeFailed(err)
	}
	answer.send(w)
}

func (s *Server) answer(r *http.Request) reply {
	s.debugger.RunLateWrites(s.engine.Now())
	if refusal := fromWebPage(r); refusal != nil {
		return s.refuse(r, refusal)
	}
	// These are no calls. They are not journalled, meet no fault, and cannot be part of a batch.
	switch r.Method + " " + r.URL.Path {
	case "POST /batch", "POST /batch/cloudsearch/v1":
		return s.serveBatch(r)
	case r.Method + " /healthz":
		return s.serveHealth()
	case "POST " + controlPath:
		return s.serveControl(r)
	case "GET " + copyPath:
		return s.serveCopy(r)
	}
	x := s.parse(incoming{ctx: r.Context(), method: r.Method, url: r.URL, header: r.Header, body: r.Body})
	drain(r)
	return s.carryOut(x)
}

// refuse journals and answers a request that has not become a call.
func (s *Server) refuse(r *http.Request, refusal *queue.Refusal) reply {
	return s.stageRefused(queue.Call{Op: queue.OpRequest, Wire: wireOf(r.Method, rawPath(r.URL), nil), Refuse: refusal})
}

func (s *Server) stageRefused(c queue.Call) reply {
	entry, err := s.stage(c)
	if err != nil {
		return storeFailed(err)
	}
	return replyTo(&entry, nil)
}

func (s *Server) carryOut(x *exchange) reply {
	effect := s.debugger.Intercept(x.ctx, &x.call, s.engine.Now)
	stage := s.stageWithEffect
	if effect.Late && x.call.Refuse == nil {
		stage = s.stageLate
	}
	entry, err := stage(x.call, effect)
	if err != nil {
		return storeFailed(err)
	}
	s.debugger.Finish(&entry, effect)
	answer := replyTo(&entry, x.answer)
	answer.drop = effect.Drop
	answer.killed = effect.KillBefore || effect.KillAfter
	return answer
}

func (s *Server) stageWithEffect(c queue.Call, effect faults.Effect) (queue.Entry, error) {
	entry, err := s.stage(c)
	if err == nil && effect.FailProcessing && entry.Refusal == nil {
		_, err = s.stage(queue.Call{Op: queue.OpFail, Connector: "fault", Source: c.Source, ID: c.ID})
	}
	return entry, err
}

// stageLate journals the request now, as one that changes nothing, and the write when it is due.
func (s *Server) stageLate(c queue.Call, effect faults.Effect) (queue.Entry, error) {
	request, err := s.stage(queue.Call{
		Op: queue.OpRequest, Connector: c.Connector, Source: c.Source, ID: c.ID, Wire: c.Wire,
	})
	if err != nil {
		return request, err
	}
	due := c.Wire.UnfinishedUntil
	c.Wire = &queue.Wire{Fault: c.Wire.Fault, Note: fmt.Sprint("the late write of call ", request.Seq)}
	s.debugger.Postpone(due, func() {
		// A store that has failed reports that to the next request.
		if write, _ := s.stageWithEffect(c, effect); write.Refusal != nil {
			s.lateRefusals.Store(request.Seq, refusalOnWire(&write))
		}
		_ = s.engine.Sync()
	})
	time.AfterFunc(effect.UnfinishedFor, func() { s.debugger.RunLateWrites(s.engine.Now()) }) // for a wall clock
	return request, nil
}

func (s *Server) stage(c queue.Call) (queue.Entry, error) {
	entry, err := s.engine.Stage(c)
	if err != nil {
		return entry, err
	}
	s.polls.see(&entry)
	if s.options.Log != nil {
		s.options.Log(entry)
	}
	return entry, nil
}

// DefaultAddress is where the server listens unless told otherwise.
const DefaultAddress = remote.Loopback + ":8787"

// Listen opens HOST:PORT, also written as a URL, or a bare PORT on 127.0.0.1. The warning is empty on loopback.
func Listen(address string) (listener net.Listener, warning string, err error) {
	address = strings.TrimSuffix(strings.TrimPrefix(address, "http://"), "/")
	if !strings.Contains(address, ":") {
		address = ":" + address
	}
	host, port, err := net.SplitHostPort(address)
	if err == nil {
		listener, err = net.Listen("tcp", net.JoinHostPort(cmp.Or(host, remote.Loopback), port))
	}
	if err != nil {
		return nil, "", fmt.Errorf("cannot listen: %w", err)
	}
	return listener, exposure(listener.Addr()), nil
}

func exposure(bound net.Addr) (warning string) {
	if address, ok := bound.(*net.TCPAddr); ok && address.IP.IsLoopback() {
		return ""
	}
	return fmt.Sprintf("warning: %s is not loopback, and indexq checks no credentials: "+
		"whoever reaches it can read and delete everything", bound)
}

// fromWebPage refuses what a browser sends on behalf of a page: a request from
// another origin, or one that reached loopback under a foreign name.
func fromWebPage(r *http.Request) *queue.Refusal {
	origin := r.Header.Get("Origin")
	site := r.Header.Get("Sec-Fetch-Site")
	if origin != "" && origin != "http://"+r.Host || site == "cross-site" || site == "same-site" {
		return queue.Refusef(queue.PermissionDenied, "indexq refuses cross-origin requests")
	}
	local, _ := r.Context().Value(http.LocalAddrContextKey).(*net.TCPAddr)
	// A health check over HTTP/1.0 may name no host. A browser always does.
	if local == nil || !local.IP.IsLoopback() || r.Host == "" || r.TLS != nil && isProxied(r.Host) {
		return nil
	}
	if host := (&url.URL{Host: r.Host}).Hostname(); !remote.IsLocal(host) {
		const message = "the Host %.100q is not this machine: use 127.0.0.1 or localhost"
		return queue.Refusef(queue.PermissionDenied, message, host)
	}
	return nil
}

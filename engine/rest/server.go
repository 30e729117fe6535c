// Package rest serves Cloud Search's indexing API from an engine, and lets a
// Debugger hold or spoil its requests. It also reads and writes items as JSON.
package rest

import (
	"cmp"
	"context"
	"encoding/json"
	"io"
	"log"
	"net"
	"net/http"
	"sync/atomic"
	"time"

	"github.com/indexq/indexq/engine"
	"github.com/indexq/indexq/engine/debugger"
)

// Options add to a Server. All may be left out.
type Options struct {
	Debugger *debugger.Debugger
	// Run serves the control route. Its error means that the script does not parse.
	Run func(ctx context.Context, script string) (results []json.RawMessage, err error)
	// Log hears of each call, from the goroutine that serves it.
	Log func(engine.Entry)
}

// Server is an http.Handler. It checks no credentials.
type Server struct {
	engine   *engine.Engine
	debugger *debugger.Debugger
	options  Options
	uploads  uploads
	maxBatch int64        // of a batch or a script; tests lower it
	spins    atomic.Int64 // polls in a row that returned only what had just been accepted
}

// NewServer returns a server for an engine.
func NewServer(e *engine.Engine, o Options) *Server {
	return &Server{engine: e, debugger: cmp.Or(o.Debugger, debugger.New()), options: o,
		maxBatch: maxBatch, uploads: uploads{uploaded: map[string]bool{}}}
}

const (
	headerTimeout   = 10 * time.Second
	transferTimeout = time.Minute
	shutdownTimeout = 3 * time.Second
)

// Serve answers on listener until ctx ends. It then releases held requests, and
// lets those under way finish.
func (s *Server) Serve(ctx context.Context, listener net.Listener) error {
	server := &http.Server{
		Handler: s, ErrorLog: log.New(io.Discard, "", 0), MaxHeaderBytes: maxHeader,
		ReadHeaderTimeout: headerTimeout, ReadTimeout: transferTimeout, IdleTimeout: 10 * time.Minute,
	}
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
	if server.Shutdown(grace) != nil {
		return server.Close()
	}
	return nil
}

func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	contentType := "application/json; charset=UTF-8"
	var answer reply
	switch path, refusal := r.URL.Path, fromWebPage(r); {
	case refusal != nil:
		answer = s.refuse(r, refusal)
	case path == "/healthz":
		if answer = (reply{status: http.StatusOK, body: []byte("{}")}); s.engine.Err() != nil {
			answer = storeFailed(s.engine.Err())
		}
	case path == controlPath && r.Method == http.MethodPost:
		answer = s.control(r)
	case (path == "/batch" || path == "/batch/cloudsearch/v1") && r.Method == http.MethodPost:
		var boundary string
		if answer, boundary = s.batch(r); boundary != "" {
			contentType = "multipart/mixed; boundary=" + boundary
		}
	default:
		x := s.parse(r)
		drain(r)
		answer = s.carryOut(r.Context(), x)
	}
	// One sync covers all the parts of a batch.
	if err := s.engine.Sync(); err != nil {
		answer, contentType = storeFailed(err), "application/json"
	}
	if answer.drop {
		panic(http.ErrAbortHandler)
	}
	// The deadline starts here, because a breakpoint may hold a request for hours.
	_ = http.NewResponseController(w).SetWriteDeadline(time.Now().Add(transferTimeout))
	w.Header().Set("Content-Type", contentType)
	w.WriteHeader(answer.status)
	_, _ = w.Write(answer.body) // a client that has left needs no answer
}

func (s *Server) refuse(r *http.Request, refusal *engine.Refusal) reply {
	return s.stage(engine.Call{Op: engine.OpRequest, Wire: wireOf(r.Method, r.URL, nil), Refuse: refusal}, nil, debugger.Effect{})
}

func (s *Server) carryOut(ctx context.Context, x *exchange) reply {
	var spoil debugger.Effect
	if x.call.Source != "" {
		spoil = s.debugger.Intercept(ctx, &x.call, s.engine.Now)
	}
	if spoil.UnfinishedFor > 0 {
		x.call.Wire.Answer = unfinished
	}
	return s.stage(x.call, x.answer, spoil)
}

func (s *Server) stage(c engine.Call, prepared []byte, spoil debugger.Effect) reply {
	entry, err := s.engine.Stage(c)
	if err != nil {
		return storeFailed(err)
	}
	s.watch(entry)
	s.debugger.Finish(&entry, spoil)
	if entry.Refusal == nil && spoil.FailProcessing {
		failure, err := s.engine.Stage(engine.Call{Op: engine.OpFail, Connector: "fault", Source: c.Source, ID: c.ID})
		if err != nil {
			return storeFailed(err)
		}
		s.watch(failure)
	}
	answer := replyTo(entry, prepared)
	answer.drop = spoil.Drop
	return answer
}

func (s *Server) watch(e engine.Entry) {
	if e.Call.Op == engine.OpPoll {
		const recently = 30 * time.Second
		if e.Count > 0 && e.Changes[0].Before.Status == engine.Accepted && e.At.Sub(e.Changes[e.Count-1].Before.Since) < recently &&
			e.Settings[engine.SettingAcceptedHold] == 0 && e.Call.Statuses.Selects(engine.NewItem) {
			s.spins.Add(1)
		} else {
			s.spins.Store(0)
		}
	}
	if s.options.Log != nil {
		s.options.Log(e)
	}
}

// Hint returns advice for a connector that cannot finish as things are, or "".
func (s *Server) Hint() string {
	if s.spins.Load() < 5 {
		return ""
	}
	return "A connector keeps polling the ACCEPTED items that it has just answered, and may never get an empty poll. " +
		"Start with --accepted-hold 4h, or run: set accepted-hold 4h (rule L7)."
}

// Package resttest gives a Go connector's test a Cloud Search of its own, in
// the manner of net/http/httptest.
package resttest

import (
	"net/http/httptest"
	"time"

	"github.com/indexq/indexq/engine"
	"github.com/indexq/indexq/engine/doctor"
	"github.com/indexq/indexq/engine/faults"
	"github.com/indexq/indexq/engine/queue"
	"github.com/indexq/indexq/engine/rest"
)

// Server serves an empty store in memory, on loopback and on a manual clock.
// Like httptest, it panics where a test could only give up.
type Server struct {
	// URL is the root to give to a client, without a final slash.
	URL    string
	Engine *engine.Engine
	// Debugger injects faults.
	Debugger *faults.Debugger

	doctor *doctor.Doctor
	http   *httptest.Server
}

// NewServer starts a server. Close it when the test ends.
func NewServer() *Server {
	e, err := engine.Open(engine.Options{})
	check(err)
	s := &Server{Engine: e, Debugger: faults.New(), doctor: doctor.New(e)}
	s.http = httptest.NewServer(rest.NewServer(e, rest.Options{Debugger: s.Debugger}))
	s.URL = s.http.URL
	return s
}

// Advance moves the clock on.
func (s *Server) Advance(d time.Duration) {
	entry, err := s.Engine.Do(queue.Call{Op: queue.OpAdvance, Duration: d})
	check(err)
	if entry.Refusal != nil {
		check(entry.Refusal)
	}
}

// Verdict judges the calls so far. Test its OK, which is also false if the connector never reached the server, and
// print its Lines.
func (s *Server) Verdict() doctor.Verdict {
	verdict, err := s.doctor.Verdict()
	check(err)
	return verdict
}

// Findings returns the mistakes that the calls so far reveal. Verdict also says what was examined.
func (s *Server) Findings() []doctor.Finding { return s.Verdict().Findings }

// Close stops the server and drops its store.
func (s *Server) Close() {
	s.Debugger.Close()
	s.http.Close()
	check(s.Engine.Close())
}

func check(err error) {
	if err != nil {
		panic("resttest: " + err.Error())
	}
}

package harness

import (
	"context"
	"net"
	"sync/atomic"
	"time"

	"github.com/indexq/indexq/engine/queue"
	"github.com/indexq/indexq/engine/rest"
	"github.com/indexq/indexq/sim/app"
	"github.com/indexq/indexq/sim/script"
)

// server serves one store on a free port of loopback, to one run of a connector at a time.
type server struct {
	app      *app.App
	rest     *rest.Server
	url      string
	listener *countingListener
	current  atomic.Pointer[traffic] // of the run that is under way, or of the last one
	// onEntry, if set before the first run, hears of every call to the store. Its calls may overlap.
	onEntry func(queue.Entry)
	// onBatch, if set, hears of each batch of several calls, whose order is then reversed.
	onBatch atomic.Pointer[func()]
	stop    context.CancelFunc
	stopped chan error
}

func (w *workspace) serve(a *app.App) (*server, error) {
	listener, _, err := rest.Listen(anyLocalPort)
	if err != nil {
		return nil, err
	}
	return w.serveOn(a, listener), nil
}

const anyLocalPort = "127.0.0.1:0"

func (w *workspace) serveOn(a *app.App, listener net.Listener) *server {
	s := &server{
		app:      a,
		url:      "http://" + listener.Addr().String(),
		listener: &countingListener{Listener: listener},
		stopped:  make(chan error, 1),
	}
	s.current.Store(newTraffic(nil))
	s.rest = script.NewServer(a, rest.Options{
		Proxy:        w.credentials,
		Tunnel:       w.tunnel,
		Log:          s.log,
		ReverseBatch: s.reverseBatch,
	})
	var ctx context.Context
	ctx, s.stop = context.WithCancel(context.Background())
	go func() { s.stopped <- s.rest.Serve(ctx, s.listener) }()
	return s
}

func (s *server) log(e queue.Entry) {
	if s.onEntry != nil {
		s.onEntry(e)
	}
	s.current.Load().add(e)
}

func (s *server) reverseBatch() bool {
	s.current.Load().look(func(t *tally) { t.sentBatch = true })
	onBatch := s.onBatch.Load()
	if onBatch != nil {
		(*onBatch)()
	}
	return onBatch != nil
}

func (s *server) close() error {
	s.stop()
	return <-s.stopped
}

// drain waits until the calls of a connector that has ended have been carried out, so that none falls into the next
// run. The server closes a connection once it has read to its end.
func (s *server) drain() {
	const limit = time.Second // a process that left the group may keep a connection open
	for start := time.Now(); s.listener.open.Load() > 0 && time.Since(start) < limit; {
		time.Sleep(200 * time.Microsecond)
	}
}

// countingListener knows how many of its connections are open, and whether two have ever awaited an answer at once.
type countingListener struct {
	net.Listener
	open, waiting atomic.Int64
	overlapped    atomic.Bool
}

func (l *countingListener) Accept() (net.Conn, error) {
	conn, err := l.Listener.Accept()
	if err != nil {
		return nil, err
	}
	l.open.Add(1)
	return &countedConn{Conn: conn, listener: l}, nil
}

type countedConn struct {
	net.Conn
	listener        *countingListener
	waiting, closed atomic.Bool
}

func (c *countedConn) Read(p []byte) (int, error) {
	n, err := c.Conn.Read(p)
	if n > 0 && !c.waiting.Swap(true) && c.listener.waiting.Add(1) > 1 {
		c.listener.overlapped.Store(true)
	}
	return n, err
}

func (c *countedConn) Write(p []byte) (int, error) {
	c.stopWaiting()
	return c.Conn.Write(p)
}

func (c *countedConn) stopWaiting() {
	if c.waiting.Swap(false) {
		c.listener.waiting.Add(-1)
	}
}

func (c *countedConn) Close() error {
	c.stopWaiting()
	err := c.Conn.Close()
	if !c.closed.Swap(true) {
		c.listener.open.Add(-1)
	}
	return err
}

package harness

import (
	"cmp"
	"context"
	"errors"
	"net"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"sync/atomic"
	"time"

	"github.com/indexq/indexq/engine/queue"
	"github.com/indexq/indexq/engine/rest"
	"github.com/indexq/indexq/sim/app"
	"github.com/indexq/indexq/sim/harness/internal/process"
	"github.com/indexq/indexq/sim/script"
)

// server serves one store on loopback, to one run of a connector at a time.
type server struct {
	workspace *workspace
	app       *app.App
	rest      *rest.Server
	listener  *countingListener
	// command is the connector, with the arguments and variables that lead it here.
	command process.Command
	current atomic.Pointer[run] // nil between runs
	// onEntry hears of every call to the store. Its calls may overlap.
	onEntry func(queue.Entry)
	close   func() error
}

// serve takes over the listener, or picks a free port if that is nil. The connector's key and settings go to dir.
func (w *workspace) serve(a *app.App, listener net.Listener, o Options, dir, stateDir string) (s *server, err error) {
	if listener == nil {
		listener, _, err = rest.Listen(anyLocalPort)
		if err != nil {
			return nil, err
		}
	}
	s = &server{workspace: w, app: a, listener: &countingListener{Listener: listener}, onEntry: func(queue.Entry) {}}
	if err := s.prepareCommand(o, dir, stateDir); err != nil {
		return nil, errors.Join(err, listener.Close())
	}
	s.rest = script.NewServer(a,
		rest.Options{Proxy: w.credentials, Tunnel: w.tunnel, Log: s.log, ReverseBatch: s.reverseBatch})
	ctx, stop := context.WithCancel(context.Background())
	stopped := make(chan error, 1)
	go func() { stopped <- s.rest.Serve(ctx, s.listener) }()
	s.close = func() error {
		stop()
		return <-stopped
	}
	return s, nil
}

const anyLocalPort = "127.0.0.1:0"

func (s *server) prepareCommand(o Options, dir, stateDir string) error {
	w, address := s.workspace, &url.URL{Scheme: "http", Host: s.listener.Addr().String()}
	key, config := filepath.Join(dir, "key.json"), filepath.Join(dir, "connector-config.properties")
	s.command.Env = append(throughProxy(address, w.trust),
		"INDEXQ_URL="+address.String(),
		"INDEXQ_SOURCE="+script.FirstSource,
		"INDEXQ_KEY="+key,
		"INDEXQ_STATE="+stateDir,
		"INDEXQ_SDK_CONFIG="+config,
		"INDEXQ_CA_CERTS="+w.trust.PEM,
	)
	if !o.KeepCredentials {
		s.command.Env = append(s.command.Env, withoutCredentials(key, filepath.Join(dir, "gcloud"))...)
	}
	s.command.Args = slices.Clone(o.Command)
	properties := sdkProperties(address, key, stateDir, o.Idle == 0)
	if o.SDK { // as arguments they override the connector's own configuration, its real key among it
		for _, property := range properties {
			s.command.Args = append(s.command.Args, "-D"+property)
		}
	}
	return cmp.Or(
		os.MkdirAll(dir, 0o700),
		os.MkdirAll(stateDir, 0o700),
		os.Chmod(stateDir, 0o700), // an earlier release left it open to all
		w.credentials.WriteKey(key, address.String()),
		os.WriteFile(config, propertiesFile(properties), 0o600),
	)
}

func (s *server) log(e queue.Entry) {
	s.onEntry(e)
	if r := s.current.Load(); r != nil {
		r.beforeAnswer(e)
	}
}

func (s *server) reverseBatch() bool {
	r := s.current.Load()
	if r == nil {
		return false
	}
	r.look(func(t *tally) { t.sentBatch = true })
	if r.spec.onReversedBatch != nil {
		r.spec.onReversedBatch()
	}
	return r.spec.onReversedBatch != nil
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

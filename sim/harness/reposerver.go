package harness

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"maps"
	"math/rand/v2"
	"net"
	"net/http"
	"net/http/httputil"
	"net/url"
	"path"
	"regexp"
	"slices"
	"strconv"
	"sync"
	"sync/atomic"
	"time"

	"github.com/indexq/indexq/engine/faults"
	"github.com/indexq/indexq/engine/text"
	"github.com/indexq/indexq/sim/harness/internal/process"
)

// repoServer is the user's server for the repository, with a proxy in front of it that brings about its faults.
type repoServer struct {
	// url is the proxy's, for the connector. directURL has no faults, and is for the user's other commands.
	url, directURL string
	process        *process.Process
	output         output
	proxy          *http.Server
	transport      *http.Transport

	mu        sync.Mutex
	requests  []request // of the run under way
	seen      map[request]int
	intercept func(request) *fault // as in armedRun
}

// request is one request to the repository. The query is left out, since it may hold a time or a token.
type request struct {
	method, path string
	// before counts the run's earlier requests with this method and path.
	before int
}

func (r request) String() string {
	if r.before == 0 {
		return fmt.Sprintf("the first request %s %s to the repository", r.method, text.Safe(r.path))
	}
	return fmt.Sprintf("request number %d for %s %s to the repository", r.before+1, r.method, text.Safe(r.path))
}

// lastPort lies below the ports that systems hand out by themselves, so no listener of ours takes one between its
// choice and the start of the user's server.
var lastPort atomic.Int32

func freePort() (int, error) {
	const first, count = 20_000, 10_000
	lastPort.CompareAndSwap(0, rand.Int32N(count))
	for range count {
		port := first + int(lastPort.Add(1))%count
		if listener, err := net.Listen("tcp", fmt.Sprint("127.0.0.1:", port)); err == nil {
			return port, listener.Close()
		}
	}
	return 0, errors.New("there is no free port for --repo-server")
}

// startRepoServer returns once the server takes connections.
func startRepoServer(ctx context.Context, session *session) (*repoServer, error) {
	port, err := freePort()
	if err != nil {
		return nil, err
	}
	target := &url.URL{Scheme: "http", Host: fmt.Sprint("127.0.0.1:", port)}
	s := &repoServer{directURL: target.String(), transport: &http.Transport{DisableCompression: true}}
	s.process, err = session.workspace.Supervisor.Start(process.Command{
		Args:   process.Shell(session.options.RepoServer),
		Env:    append(session.commandEnv(), fmt.Sprint("INDEXQ_REPO_PORT=", port)),
		Output: &s.output,
	})
	if err != nil {
		return nil, fmt.Errorf("--repo-server: %w", err)
	}
	var listener net.Listener
	err = s.awaitPort(ctx, target.Host, session.options.TimeLimit)
	if err == nil {
		listener, err = net.Listen("tcp", anyLocalPort)
	}
	if err != nil {
		s.process.Kill()
		return nil, err
	}
	s.url = "http://" + listener.Addr().String()
	s.proxy = &http.Server{Handler: s.handler(target), ErrorLog: log.New(io.Discard, "", 0)}
	go s.proxy.Serve(listener) //nolint:errcheck // it ends when close is called
	return s, nil
}

func (s *repoServer) awaitPort(ctx context.Context, address string, limit time.Duration) error {
	for start := time.Now(); s.failure() == nil && pause(ctx, 5*time.Millisecond); {
		if conn, err := net.Dial("tcp", address); err == nil {
			return conn.Close()
		}
		if time.Since(start) > limit {
			message := "--repo-server did not listen on 127.0.0.1:$INDEXQ_REPO_PORT within " + text.Duration(limit)
			return &CommandError{Message: message, Output: s.output.lines(outputLines)}
		}
	}
	return cmp.Or(s.failure(), ctx.Err())
}

// failure is nil for as long as the server runs.
func (s *repoServer) failure() error {
	select {
	case <-s.process.Done():
		message := fmt.Sprintf("--repo-server %s, and should serve until it is stopped", s.process.Wait())
		return &CommandError{Message: message, Output: s.output.lines(outputLines)}
	default:
		return nil
	}
}

func (s *repoServer) close() {
	_ = s.proxy.Close()
	s.transport.CloseIdleConnections()
	s.process.Kill()
}

func (s *repoServer) handler(target *url.URL) http.HandlerFunc {
	forward := httputil.ReverseProxy{
		// The Host header stays the proxy's, so that links which the server builds from it lead through the proxy.
		Rewrite: func(r *httputil.ProxyRequest) {
			r.Out.URL.Scheme, r.Out.URL.Host, r.Out.URL.RawQuery = target.Scheme, target.Host, r.In.URL.RawQuery
		},
		Transport: s.transport,
		ErrorLog:  log.New(io.Discard, "", 0),
	}
	return func(w http.ResponseWriter, r *http.Request) {
		switch f := s.note(r); {
		case f == nil:
			forward.ServeHTTP(w, r)
		case f.kind == faults.RepoCut:
			cutBody(w, r, forward)
		case f.kind == faults.RepoReset:
			resetConnection(w)
		default:
			w.Header().Set("Content-Type", "application/json")
			w.WriteHeader(f.status)
			fmt.Fprintf(w, `{"error":{"code":%d,"message":"%s (injected by indexq)"}}`, f.status, http.StatusText(f.status))
		}
	}
}

// note records a request, and returns the fault that hits it, or nil.
func (s *repoServer) note(r *http.Request) *fault {
	first := request{method: r.Method, path: r.URL.EscapedPath()}
	s.mu.Lock()
	req, intercept := request{first.method, first.path, s.seen[first]}, s.intercept
	if s.seen != nil {
		s.seen[first]++
		s.requests = append(s.requests, req)
	}
	s.mu.Unlock()
	if intercept == nil {
		return nil
	}
	return intercept(req)
}

func (s *repoServer) beginRun(intercept func(request) *fault) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.requests, s.seen, s.intercept = nil, map[request]int{}, intercept
}

func (s *repoServer) endRun() []request {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.seen, s.intercept = nil, nil
	return s.requests
}

// cutBody sends half of the answer. Its length is announced whole, so a careful client can tell.
func cutBody(w http.ResponseWriter, r *http.Request, forward httputil.ReverseProxy) {
	forward.FlushInterval = -1
	forward.ModifyResponse = func(response *http.Response) error {
		body, err := io.ReadAll(response.Body)
		response.Header.Set("Content-Length", strconv.Itoa(len(body)))
		closeErr := response.Body.Close()
		response.Body = io.NopCloser(bytes.NewReader(body[:len(body)/2])) // the server then closes the connection
		return cmp.Or(err, closeErr)
	}
	forward.ServeHTTP(w, r)
}

func resetConnection(w http.ResponseWriter) {
	conn, _, err := http.NewResponseController(w).Hijack()
	if err != nil {
		return
	}
	if tcp, ok := conn.(*net.TCPConn); ok {
		_ = tcp.SetLinger(0) // which makes Close send a reset
	}
	_ = conn.Close()
}

// idInPath matches the parts of a path that name one thing of many: each has a digit, a dot or an escape.
var idInPath = regexp.MustCompile(`(/[^/]*[\d.%][^/]*)+`)

// groupRequests sorts requests into kinds, which differ in more than ids. Kinds and requests come in a fixed order.
func groupRequests(requests []request) (groups [][]request) {
	const mostNames = 4 // more names than this below one path are ids too
	kindOf := func(r request) string { return r.method + idInPath.ReplaceAllString(r.path, "/*") }
	siblings := map[string][]string{}
	for _, r := range requests {
		parent := path.Dir(kindOf(r))
		if len(siblings[parent]) <= mostNames {
			siblings[parent] = sortedSet(append(siblings[parent], kindOf(r)))
		}
	}
	byKind := map[string][]request{}
	for _, r := range requests {
		kind := kindOf(r)
		if len(siblings[path.Dir(kind)]) > mostNames {
			kind = path.Dir(kind) + "/*"
		}
		byKind[kind] = append(byKind[kind], r)
	}
	for _, kind := range slices.Sorted(maps.Keys(byKind)) {
		groups = append(groups, slices.SortedFunc(slices.Values(byKind[kind]), func(a, b request) int {
			return cmp.Or(cmp.Compare(a.path, b.path), cmp.Compare(a.before, b.before))
		}))
	}
	return groups
}

package rest

import (
	"bytes"
	"context"
	"crypto/tls"
	"errors"
	"io"
	"net"
	"net/http"
	"net/http/httputil"
	"net/netip"
	"net/url"
	"os"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/indexq/indexq/engine/queue"
)

// The server can pose as a CONNECT proxy, for clients that cannot be told another address for Google. It ends a
// connection to Google's hosts itself, and serves what comes through it like any other request. It opens a connection
// of its own only if it has a Tunnel, and never to Cloud Search.

const tokenHost = "oauth2.googleapis.com"

// ProxiedHosts are those that the proxy answers for.
var ProxiedHosts = []string{"cloudsearch.googleapis.com", tokenHost}

func hostName(hostAndPort string) string {
	return strings.ToLower(strings.TrimSuffix((&url.URL{Host: hostAndPort}).Hostname(), "."))
}

func isProxied(hostAndPort string) bool {
	port := (&url.URL{Host: hostAndPort}).Port()
	return (port == "" || port == "443") && slices.Contains(ProxiedHosts, hostName(hostAndPort))
}

// cloudSearchHost also matches the service's other names, such as cloudsearch.mtls.googleapis.com.
var cloudSearchHost = regexp.MustCompile(`cloudsearch.*\.google(apis)?\.com$`)

func (s *Server) mayForward(r *http.Request) bool {
	client, err := netip.ParseAddrPort(r.RemoteAddr)
	return s.options.Tunnel != nil && err == nil && client.Addr().IsLoopback()
}

// serveConnect takes over the connection, or returns why it does not.
func (s *Server) serveConnect(w http.ResponseWriter, r *http.Request) *queue.Refusal {
	switch {
	case s.options.Proxy == nil:
		const message = "this server is not a proxy: start it with --proxy DIR, or use indexq exec"
		return queue.Refusef(queue.Unimplemented, message)
	case r.TLS == nil && isProxied(r.Host):
		s.answerForGoogle(acceptConnect(w), r)
	case r.TLS == nil && s.mayForward(r) && !cloudSearchHost.MatchString(hostName(r.Host)):
		s.forward(w, r)
	default:
		const message = "indexq's proxy answers for %s, and forwards nothing to %.100q"
		return queue.Refusef(queue.PermissionDenied, message, strings.Join(ProxiedHosts, " and "), r.Host)
	}
	return nil
}

const distrustAdvice = "The client probably does not trust indexq's certificate. " +
	"A JVM needs the boot class path that indexq gives it and, with google-api-client 2.9.0 or later, " +
	"must be the command itself, as in `indexq exec -- java ...`, and not be started by a script. " +
	"Other clients need the authorities in SSL_CERT_FILE, or INDEXQ_URL as their endpoint."

// answerForGoogle serves the connection of a CONNECT, and journals a handshake that fails.
func (s *Server) answerForGoogle(plain net.Conn, connect *http.Request) {
	connection := tls.Server(plain, &tls.Config{Certificates: []tls.Certificate{s.options.Proxy.certificate}})
	ctx, cancel := context.WithTimeout(context.WithoutCancel(connect.Context()), headerTimeout)
	defer cancel()
	err := connection.HandshakeContext(ctx)
	if err == nil {
		// Serve returns as soon as it has taken the connection, and goes on serving it.
		_ = s.proxied.Serve(&singleListener{connection: connection})
		return
	}
	defer connection.Close()
	if ctx.Err() != nil || clientLeft(err) {
		return
	}
	refusal := queue.Refusef(queue.Unauthenticated, "the TLS handshake for %s failed (%.200v). %s",
		hostName(connect.Host), err, distrustAdvice)
	s.stageRefused(queue.Call{Op: queue.OpRequest, Wire: wireOf(connect.Method, connect.Host, nil), Refuse: refusal})
	_ = s.engine.Sync() // a store that has failed reports that to the next request
}

// clientLeft tells a client that ended, perhaps while it opened a spare connection, from one that objected.
func clientLeft(err error) bool {
	_, broken := errors.AsType[*os.SyscallError](err)
	return broken || errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF)
}

// acceptConnect answers a CONNECT, and returns its connection.
func acceptConnect(w http.ResponseWriter) net.Conn {
	connection, buffer, err := http.NewResponseController(w).Hijack()
	if err != nil {
		panic(http.ErrAbortHandler)
	}
	// If the client has left, the next read fails and closes the connection.
	_, _ = io.WriteString(connection, "HTTP/1.1 200 OK\r\n\r\n")
	early := io.LimitReader(buffer, int64(buffer.Reader.Buffered()))
	return bufferedConn{connection, io.MultiReader(early, connection)}
}

// serveProxied serves a request that a client meant for Google.
func (s *Server) serveProxied(w http.ResponseWriter, r *http.Request) {
	if !s.mayForward(r) || s.options.Tunnel.RealTokens == nil || hostName(r.Host) != tokenHost {
		s.ServeHTTP(w, r)
		return
	}
	body, err := readAll(r.Body, maxBody)
	r.Body = io.NopCloser(bytes.NewReader(body))
	if err != nil || claimsIn(body).Iss == throwawayAccount {
		s.ServeHTTP(w, r)
		return
	}
	google := httputil.ReverseProxy{
		Rewrite:   func(r *httputil.ProxyRequest) { r.SetURL(&url.URL{Scheme: "https", Host: tokenHost}) },
		Transport: s.options.Tunnel.RealTokens,
		ErrorLog:  s.proxied.ErrorLog,
	}
	google.ServeHTTP(w, r)
}

// bufferedConn first gives what was read ahead, since data may follow a CONNECT or its answer at once.
type bufferedConn struct {
	net.Conn
	reader io.Reader
}

func (c bufferedConn) Read(p []byte) (int, error) { return c.reader.Read(p) }

// singleListener gives out one connection.
type singleListener struct {
	connection net.Conn
	taken      atomic.Bool
}

func (l *singleListener) Accept() (net.Conn, error) {
	if l.taken.Swap(true) {
		return nil, net.ErrClosed
	}
	return l.connection, nil
}

// Close closes the connection if nobody has taken it.
func (l *singleListener) Close() error {
	if l.taken.Swap(true) {
		return nil
	}
	return l.connection.Close()
}

func (l *singleListener) Addr() net.Addr { return l.connection.LocalAddr() }

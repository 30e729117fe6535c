package rest

import (
	"crypto/tls"
	"io"
	"net"
	"net/http"
	"slices"
	"strings"

	"github.com/indexq/indexq/engine"
)

// The server can pose as a CONNECT proxy, for clients that cannot be told another address for Google. It ends each
// tunnel itself, and serves what comes through it like any other request. It never opens a connection.

var proxiedHosts = []string{"cloudsearch.googleapis.com", "oauth2.googleapis.com"}

func isProxied(hostAndPort string) bool {
	return slices.Contains(proxiedHosts, strings.ToLower(strings.TrimSuffix(hostAndPort, ":443")))
}

// checkTunnel returns why a CONNECT is refused, if it is.
func (s *Server) checkTunnel(r *http.Request) *engine.Refusal {
	switch {
	case s.options.Proxy == nil:
		const message = "this server is not a proxy: start it with --proxy DIR, or use indexq exec"
		return engine.Refusef(engine.Unimplemented, message)
	case !isProxied(r.Host) || r.TLS != nil:
		const message = "indexq's proxy answers for %s, and forwards nothing: reach %.100q without it"
		return engine.Refusef(engine.PermissionDenied, message, strings.Join(proxiedHosts, " and "), r.Host)
	}
	return nil
}

// openTunnel hands the connection over to s.tunnels.
func (s *Server) openTunnel(w http.ResponseWriter) {
	connection, buffer, err := http.NewResponseController(w).Hijack()
	if err != nil {
		panic(http.ErrAbortHandler)
	}
	// If the client has left, the handshake fails and closes the connection.
	_, _ = io.WriteString(connection, "HTTP/1.1 200 OK\r\n\r\n")
	early := io.LimitReader(buffer, int64(buffer.Reader.Buffered()))
	config := &tls.Config{Certificates: []tls.Certificate{s.options.Proxy.certificate}}
	tunnel := tls.Server(bufferedConn{connection, io.MultiReader(early, connection)}, config)
	// Serve returns as soon as it has taken the connection, and goes on serving it.
	_ = s.tunnels.Serve(newSingleListener(tunnel))
}

// bufferedConn first gives what was read ahead, since a client need not wait for the answer to its CONNECT.
type bufferedConn struct {
	net.Conn
	reader io.Reader
}

func (c bufferedConn) Read(p []byte) (int, error) { return c.reader.Read(p) }

// singleListener gives out one connection.
type singleListener struct {
	waiting chan net.Conn
	address net.Addr
}

func newSingleListener(connection net.Conn) singleListener {
	waiting := make(chan net.Conn, 1)
	waiting <- connection
	close(waiting)
	return singleListener{waiting, connection.LocalAddr()}
}

func (l singleListener) Accept() (net.Conn, error) {
	if connection, ok := <-l.waiting; ok {
		return connection, nil
	}
	return nil, net.ErrClosed
}

// Close closes the connection if nobody has taken it.
func (l singleListener) Close() error {
	if connection, ok := <-l.waiting; ok {
		return connection.Close()
	}
	return nil
}

func (l singleListener) Addr() net.Addr { return l.address }

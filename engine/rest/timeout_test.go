package rest

import (
	"bufio"
	"errors"
	"io"
	"net"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/indexq/indexq/engine/filter"
)

// These tests run on the fake clock of testing/synctest, over connections in memory.

// pipeListener hands out one end of a pipe, and then waits like any listener.
type pipeListener struct {
	connections chan net.Conn
	close       func()
}

func (l pipeListener) Accept() (net.Conn, error) {
	if connection, ok := <-l.connections; ok {
		return connection, nil
	}
	return nil, net.ErrClosed
}

func (l pipeListener) Close() error {
	l.close()
	return nil
}

func (pipeListener) Addr() net.Addr { return &net.TCPAddr{} }

// watchedConn reports when the server closes it.
type watchedConn struct {
	net.Conn
	onClose func()
}

func (c watchedConn) Close() error {
	c.onClose()
	return c.Conn.Close()
}

// connectInMemory starts a server. The channel is closed when the server closes the client's connection.
func connectInMemory(t *testing.T, o Options) (s *Server, client net.Conn, closed <-chan struct{}) {
	s = NewServer(newStore(t), o)
	client, serverEnd := net.Pipe()
	ended, connections := make(chan struct{}), make(chan net.Conn, 1)
	connections <- watchedConn{serverEnd, sync.OnceFunc(func() { close(ended) })}
	served := make(chan error)
	go func() {
		served <- s.Serve(t.Context(), pipeListener{connections, sync.OnceFunc(func() { close(connections) })})
	}()
	t.Cleanup(func() { must(t, errors.Join(client.Close(), <-served)) })
	return s, client, ended
}

const pushHeader = "POST " + items + "/a:push HTTP/1.1\r\nHost: localhost\r\nContent-Length: 2\r\n\r\n"

func TestSlowClientsAreCutOff(t *testing.T) {
	credentials, err := sharedCredentials()
	must(t, err)
	for _, c := range []struct {
		name, sent string
		reads      bool
		want       time.Duration
		ids        string
	}{
		{"sends nothing", "", true, 10 * time.Second, ""},
		{"stops in the header", "POST " + items, true, 10 * time.Second, ""},
		{"stops in the body", pushHeader + "{", true, time.Minute, ""},
		{"never reads the answer", pushHeader + "{}", false, time.Minute, "a"},
		{"never reads a copy", "GET " + copyPath + " HTTP/1.1\r\nHost: localhost\r\n\r\n", false, time.Minute, ""},
		{"stays idle", pushHeader + "{}", true, 10 * time.Minute, "a"},
		{"leaves a tunnel silent", "CONNECT oauth2.googleapis.com:443 HTTP/1.1\r\n\r\n", true, 10 * time.Second, ""},
	} {
		t.Run(c.name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				s, client, closed := connectInMemory(t, Options{Proxy: credentials})
				start := time.Now()
				_, err := io.WriteString(client, c.sent)
				must(t, err)
				if c.reads {
					_, err = io.Copy(io.Discard, client)
					must(t, err)
				}
				<-closed
				equal(t, "time until the connection closed", time.Since(start).Truncate(time.Second), c.want)
				equal(t, "ids", ids(t, s.engine), c.ids)
			})
		})
	}
}

func TestAHeldRequestOutlastsEveryTimeout(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s, client, _ := connectInMemory(t, Options{})
		s.debugger.AddBreakpoint(filter.Filter{})
		_, err := io.WriteString(client, pushHeader+"{}")
		must(t, err)
		<-time.After(time.Hour)
		_, err = s.debugger.Release(0, nil, false)
		must(t, err)
		line, _ := bufio.NewReader(client).ReadString('\n')
		holds(t, line, "200 OK")
	})
}

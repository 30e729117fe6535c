package harness

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"regexp"
	"slices"
	"strings"

	"github.com/armon/go-socks5"

	"github.com/indexq/indexq/engine/rest"
	"github.com/indexq/indexq/sim/harness/internal/process"
)

// The SDK's Uploader tool turns the HTTP proxy off for its token and its uploads. Its sockets still obey the JVM's
// SOCKS proxy, so it gets one that leads to indexq and nowhere else. No other JVM does: that would cut it off from a
// database.

var uploaderName = regexp.MustCompile(`cloudsearch\.sdk\.indexing\.util\.Uploader$|cloudsearch-uploader.*\.jar$`)

func isUploader(command []string) bool {
	return isJava(command) && slices.ContainsFunc(command, uploaderName.MatchString)
}

// startUploader serves SOCKS for as long as the command runs.
func (w *workspace) startUploader(c process.Command) (*process.Process, error) {
	proxy := toProxy(strings.TrimPrefix(valuesOf(c.Env)["INDEXQ_URL"], "http://"))
	socks, err := socks5.New(&socks5.Config{Resolver: proxy, Dial: proxy.dial, Logger: log.New(io.Discard, "", 0)})
	if err != nil {
		return nil, err
	}
	listener, _, err := rest.Listen(anyLocalPort)
	if err != nil {
		return nil, err
	}
	host, port, _ := strings.Cut(listener.Addr().String(), ":")
	c.Args = slices.Concat(c.Args[:1], []string{"-DsocksProxyHost=" + host, "-DsocksProxyPort=" + port}, c.Args[1:])
	p, err := w.Supervisor.Start(c)
	if err != nil {
		return nil, errors.Join(err, listener.Close())
	}
	go socks.Serve(listener) //nolint:errcheck // it ends when the listener is closed
	go func() {
		p.Wait()
		_ = listener.Close()
	}()
	return p, nil
}

// toProxy leads connections to the proxy at this address.
type toProxy string

// Resolve looks nothing up, since dial ignores the host.
func (toProxy) Resolve(ctx context.Context, _ string) (context.Context, net.IP, error) {
	return ctx, nil, nil
}

// dial takes any HTTPS connection to be for Google, since the client may name its host only by an address. The proxy
// has one certificate for all its hosts, which no other host's client accepts.
func (proxy toProxy) dial(_ context.Context, network, address string) (net.Conn, error) {
	if !strings.HasSuffix(address, ":443") {
		return nil, errors.New("only HTTPS is served")
	}
	conn, err := net.Dial(network, string(proxy))
	if err != nil {
		return nil, err
	}
	fmt.Fprintf(conn, "CONNECT %s:443 HTTP/1.1\r\nHost: %[1]s:443\r\n\r\n", rest.ProxiedHosts[0])
	// The reader cannot take too much: in TLS the client speaks first.
	answer, err := http.ReadResponse(bufio.NewReader(conn), nil) //nolint:bodyclose // the body is the tunnel
	if err != nil || answer.StatusCode != http.StatusOK {
		return nil, errors.Join(errors.New("the proxy refused"), err, conn.Close())
	}
	return conn, nil
}

package rest

import (
	"bufio"
	"cmp"
	"context"
	"crypto/tls"
	"encoding/base64"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"os"
	"time"

	"golang.org/x/net/http/httpproxy"
	"golang.org/x/net/proxy"
)

// Tunnel lets the clients of the proxy reach the hosts that it does not answer for. It serves loopback only.
type Tunnel struct {
	// Dial connects to a HOST:PORT.
	Dial func(ctx context.Context, network, address string) (net.Conn, error)
	// RealTokens, if set, carries the requests for a token that the throwaway key did not sign to Google.
	RealTokens http.RoundTripper
}

// NewTunnel returns a tunnel that goes through the proxy that this process's environment names, if it names one.
func NewTunnel(realTokens bool) *Tunnel {
	config := httpproxy.FromEnvironment()
	config.HTTPSProxy = cmp.Or(config.HTTPSProxy, os.Getenv("ALL_PROXY"), os.Getenv("all_proxy"))
	t := &Tunnel{Dial: upstream{proxyFor: config.ProxyFunc(), dial: new(net.Dialer).DialContext}.DialContext}
	if realTokens {
		t.RealTokens = &http.Transport{DialContext: t.Dial, DisableKeepAlives: true}
	}
	return t
}

const dialTimeout = 30 * time.Second

// forward joins the client to the host that its CONNECT names. That is no call, so nothing is journalled.
func (s *Server) forward(w http.ResponseWriter, r *http.Request) {
	ctx, cancel := context.WithTimeout(r.Context(), dialTimeout)
	defer cancel()
	host, err := s.options.Tunnel.Dial(ctx, "tcp", r.Host)
	if err != nil {
		http.Error(w, fmt.Sprintf("indexq's proxy cannot reach %.100q: %v", r.Host, err), http.StatusBadGateway)
		return
	}
	defer host.Close()
	client := acceptConnect(w)
	defer client.Close()
	ended := make(chan struct{}, 2)
	pipe := func(to, from net.Conn) {
		_, _ = io.Copy(to, from) // both ends see a failure as a closed connection
		ended <- struct{}{}
	}
	go pipe(host, client)
	go pipe(client, host)
	select {
	case <-ended:
	case <-s.stopped:
	}
}

// upstream dials as the connector would have without indexq: through the user's proxy, unless a host is exempt.
type upstream struct {
	proxyFor func(*url.URL) (*url.URL, error)
	dial     func(ctx context.Context, network, address string) (net.Conn, error)
}

func (u upstream) DialContext(ctx context.Context, network, address string) (net.Conn, error) {
	via, err := u.proxyFor(&url.URL{Scheme: "https", Host: address})
	switch {
	case err != nil:
		return nil, err
	case via == nil:
		return u.dial(ctx, network, address)
	case via.Scheme == "http" || via.Scheme == "https":
		return u.connect(ctx, via, address)
	}
	socks, err := proxy.FromURL(via, proxy.Direct)
	if err != nil {
		return nil, err
	}
	return socks.(proxy.ContextDialer).DialContext(ctx, network, address)
}

// connect asks an HTTP proxy for a tunnel. Package http does that only for requests of its own.
func (u upstream) connect(ctx context.Context, via *url.URL, address string) (net.Conn, error) {
	connection, err := u.dial(ctx, "tcp", net.JoinHostPort(via.Hostname(), cmp.Or(via.Port(), via.Scheme)))
	if err != nil {
		return nil, err
	}
	if via.Scheme == "https" {
		connection = tls.Client(connection, &tls.Config{ServerName: via.Hostname()})
	}
	defer context.AfterFunc(ctx, func() { _ = connection.Close() })()
	request := &http.Request{Method: http.MethodConnect, URL: &url.URL{Opaque: address}, Host: address}
	if via.User != nil {
		password, _ := via.User.Password()
		login := base64.StdEncoding.EncodeToString([]byte(via.User.Username() + ":" + password))
		request.Header = http.Header{"Proxy-Authorization": {"Basic " + login}}
	}
	reader := bufio.NewReader(connection)
	var response *http.Response
	err = request.Write(connection)
	if err == nil {
		response, err = http.ReadResponse(reader, request)
	}
	if err == nil && response.StatusCode != http.StatusOK {
		err = fmt.Errorf("the proxy %s answered %s", via.Host, response.Status)
	}
	if err != nil {
		_ = connection.Close()
		return nil, err
	}
	return bufferedConn{connection, reader}, nil
}

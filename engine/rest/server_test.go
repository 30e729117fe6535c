package rest

import (
	"bufio"
	"context"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/indexq/indexq/engine/faults"
)

func TestShutdownReleasesWhatWaits(t *testing.T) {
	listener, _, err := Listen("0")
	must(t, err)
	r := &rig{
		NewServer(newStore(t), Options{}),
		t,
		"http://" + listener.Addr().String(),
		&http.Client{Transport: &http.Transport{}},
	}
	r.push("a")
	r.debugger.AddBreakpoint(selecting(t, "op=sweep"))
	r.debugger.AddFault(faults.Fault{Kind: faults.Delay, For: time.Hour})
	serving, stop := context.WithCancel(t.Context())
	served := make(chan error, 1)
	go func() { served <- r.Serve(serving, listener) }()

	held := r.start(t.Context(), sweep, "")
	r.held()
	delayed := r.start(t.Context(), "POST "+items+"/b:push", "")
	await(func() bool { return r.debugger.State().Faults[0].Hits == 1 })
	stop()
	(<-held).is(t, 503, "stopping")
	(<-delayed).is(t, 503, "stopping")
	must(t, <-served)
	equal(t, "ids", ids(t, r.engine), "a")
}

func TestServeReportsABrokenListener(t *testing.T) {
	listener, _, err := Listen("0")
	must(t, err)
	must(t, listener.Close())
	holds(t, NewServer(newStore(t), Options{}).Serve(t.Context(), listener), "closed")
}

func TestAClosedStoreIsUnavailable(t *testing.T) {
	r := newRig(t)
	must(t, r.engine.Close())
	for _, line := range []string{"POST " + items + "/a:push", "GET " + items, "GET " + items + "/a%2Fb"} {
		r.send(line, "").is(t, 503, "the store is closed")
	}
}

func TestListenDefaultsToLoopback(t *testing.T) {
	for _, address := range []string{"0", ":0", "127.0.0.1:0"} {
		listener, warning, err := Listen(address)
		must(t, err)
		holds(t, listener.Addr(), "127.0.0.1:")
		equal(t, "warning", warning, "")
		_, _, err = Listen(listener.Addr().String())
		holds(t, err, "cannot listen")
		must(t, listener.Close())
	}
	_, _, err := Listen("1:2:3")
	holds(t, err, "cannot listen")
}

func TestWarningBeyondLoopback(t *testing.T) {
	for ip, warns := range map[string]bool{
		"127.0.0.2": false, "::1": false, "0.0.0.0": true, "::": true, "192.0.2.1": true,
	} {
		equal(t, ip, exposure(&net.TCPAddr{IP: net.ParseIP(ip)}) != "", warns)
	}
	holds(t, exposure(&net.TCPAddr{IP: net.IPv4zero, Port: 1}),
		"0.0.0.0:1 is not loopback, and indexq checks no credentials")
}

func TestWebPagesAreRefused(t *testing.T) {
	r := newRigWith(t, Options{Run: echo})
	for _, header := range []string{
		"Origin: http://page.invalid", "Origin: null", "Origin: http://127.0.0.1:1",
		"Sec-Fetch-Site: cross-site", "Sec-Fetch-Site: same-site",
		"Host: page.invalid", "Host: localhost.page.invalid:80", "Host: 192.0.2.1",
	} {
		t.Run(header, func(t *testing.T) {
			for _, line := range []string{
				"POST " + items + "/a:push", "OPTIONS " + items + "/a:push", "GET " + items,
				"POST /batch", "POST " + controlPath, "GET /healthz",
			} {
				got := r.send(line, "{}", header)
				got.is(t, 403, "PERMISSION_DENIED")
				equal(t, "CORS header", got.header.Get("Access-Control-Allow-Origin"), "")
			}
		})
	}
	equal(t, "ids", ids(t, r.engine), "")
	for _, header := range []string{
		"Origin: " + r.url, "Sec-Fetch-Site: none",
		"Host: LocalHost:1", "Host: [::1]:1", "Host: 127.0.0.1", "Host: 0.0.0.0:1",
	} {
		r.send("GET "+items, "", header).is(t, 200, `{}`)
	}
}

func TestAnyHostWillDoBeyondLoopback(t *testing.T) {
	arrived := context.WithValue(t.Context(), http.LocalAddrContextKey, &net.TCPAddr{IP: net.IPv4(192, 0, 2, 1)})
	request := httptest.NewRequestWithContext(arrived, "GET", "http://indexq:8787/healthz", nil)
	equal(t, "refusal", fromWebPage(request), nil)
}

func TestAHealthCheckNeedsNoHost(t *testing.T) {
	connection, err := net.Dial("tcp", strings.TrimPrefix(newRig(t).url, "http://"))
	must(t, err)
	defer connection.Close()
	_, err = io.WriteString(connection, "GET /healthz HTTP/1.0\r\n\r\n")
	must(t, err)
	line, _ := bufio.NewReader(connection).ReadString('\n')
	holds(t, line, "200 OK")
}

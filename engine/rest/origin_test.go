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
)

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

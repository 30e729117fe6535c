package rest

import (
	"net"
	"net/http"
	"net/url"

	"github.com/indexq/indexq/engine"
	"github.com/indexq/indexq/engine/internal/remote"
)

// fromWebPage refuses what a browser sends on behalf of a page: a request from
// another origin, or one that reached loopback under a foreign name.
func fromWebPage(r *http.Request) *engine.Refusal {
	origin := r.Header.Get("Origin")
	site := r.Header.Get("Sec-Fetch-Site")
	if origin != "" && origin != "http://"+r.Host || site == "cross-site" || site == "same-site" {
		return engine.Refusef(engine.PermissionDenied, "indexq refuses cross-origin requests")
	}
	local, _ := r.Context().Value(http.LocalAddrContextKey).(*net.TCPAddr)
	// A health check over HTTP/1.0 may name no host. A browser always does.
	if local == nil || !local.IP.IsLoopback() || r.Host == "" || r.TLS != nil && isProxied(r.Host) {
		return nil
	}
	if host := (&url.URL{Host: r.Host}).Hostname(); !remote.IsLocal(host) {
		const message = "the Host %.100q is not this machine: use 127.0.0.1 or localhost"
		return engine.Refusef(engine.PermissionDenied, message, host)
	}
	return nil
}

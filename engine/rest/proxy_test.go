package rest

import (
	"archive/zip"
	"bytes"
	"context"
	"crypto/tls"
	"crypto/x509"
	"io/fs"
	"net"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"slices"
	"sync"
	"testing"

	"github.com/pavlo-v-chernykh/keystore-go/v4"
	"software.sslmate.com/src/go-pkcs12"

	"github.com/indexq/indexq/engine/queue"
)

// Every client here can dial only the test's own server, whatever host it asks for.

var sharedCredentials = sync.OnceValues(NewCredentials)

func newProxy(t *testing.T) (*rig, Trust) {
	credentials, err := sharedCredentials()
	must(t, err)
	trust, err := credentials.WriteTrust(t.TempDir())
	must(t, err)
	return newRigWith(t, Options{Proxy: credentials}), trust
}

// through returns a rig that asks for root through r as its proxy, and trusts the authorities in a PEM file.
func (r *rig) through(root, pemPath string) *rig {
	authorities, err := os.ReadFile(pemPath)
	must(r.t, err)
	pool := x509.NewCertPool()
	pool.AppendCertsFromPEM(authorities)
	proxy, err := url.Parse(r.url)
	must(r.t, err)
	transport := &http.Transport{
		Proxy:           http.ProxyURL(proxy),
		TLSClientConfig: &tls.Config{RootCAs: pool},
		DialContext: func(ctx context.Context, _, _ string) (net.Conn, error) {
			return new(net.Dialer).DialContext(ctx, "tcp", proxy.Host)
		},
	}
	r.t.Cleanup(transport.CloseIdleConnections)
	return &rig{r.Server, r.t, root, &http.Client{Transport: transport}}
}

func TestTheProxyAnswersForGoogle(t *testing.T) {
	r, trust := newProxy(t)
	holds(t, r.through("https://oauth2.googleapis.com", trust.PEM).ok("POST /token", ""), "access_token")
	api := r.through("https://cloudsearch.googleapis.com", trust.PEM)
	api.send("POST "+items+"/a:push", "").is(t, 200, fresh("a"))
	batch := batchOf("POST https://cloudsearch.googleapis.com" + items + "/b:push")
	api.send("POST /batch", batch, mixed).parts(t)[0].is(t, 200, fresh("b"))
	api.send("GET "+items, "", "Origin: https://page.invalid").is(t, 403, "cross-origin")
	api.send("GET "+items, "", "Host: page.invalid").is(t, 403, "not this machine")
	r.send("GET "+items, "", "Host: cloudsearch.googleapis.com").is(t, 403, "not this machine")
	equal(t, "ids", ids(t, r.engine), "a b")
}

func TestTheProxyForwardsNothing(t *testing.T) {
	r, trust := newProxy(t)
	other := httptest.NewTLSServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {
		t.Error("a request was forwarded")
	}))
	defer other.Close()
	for name, root := range map[string]string{
		"a server that is there": other.URL,
		"another host":           "https://repository.invalid",
		"a longer name":          "https://cloudsearch.googleapis.com.invalid",
		"another port":           "https://cloudsearch.googleapis.com:444",
	} {
		t.Run(name, func(t *testing.T) {
			holds(t, r.through(root, trust.PEM).send("GET /healthz", "").body, "Forbidden")
			holds(t, r.last().Refusal, "forwards nothing")
		})
	}
}

func TestAServerIsNoProxyUnlessAsked(t *testing.T) {
	_, trust := newProxy(t)
	holds(t, newRig(t).through("https://oauth2.googleapis.com", trust.PEM).send("POST /token", "").body, "Not Implemented")
}

func TestOnlyTheRunsOwnFilesTrustTheProxy(t *testing.T) {
	credentials, err := sharedCredentials()
	must(t, err)
	logged := make(chan queue.Entry, 1)
	r := newRigWith(t, Options{Proxy: credentials, Log: func(e queue.Entry) { logged <- e }})
	other, err := NewCredentials()
	must(t, err)
	trust, err := other.WriteTrust(t.TempDir())
	must(t, err)
	holds(t, r.through("https://oauth2.googleapis.com", trust.PEM).send("POST /token", "").body, "unknown authority")
	holds(t, (<-logged).Refusal, "the TLS handshake for oauth2.googleapis.com failed")
}

func TestTheKeyStoresHoldOurAuthorityAndThePublicOnes(t *testing.T) {
	r, trust := newProxy(t)
	read := func(extension string) []byte {
		jar, err := zip.OpenReader(trust.BootClassPath)
		must(t, err)
		defer jar.Close()
		content, err := fs.ReadFile(jar, "com/google/api/client/googleapis/google"+extension)
		must(t, err)
		return content
	}
	authorities, err := pkcs12.DecodeTrustStore(read(".p12"), "notasecret")
	must(t, err)
	equal(t, "ours is in the PKCS#12 file", slices.ContainsFunc(authorities, r.options.Proxy.authority.Equal), true)
	equal(t, "public ones are too", len(authorities) > 50, true)
	store := keystore.New()
	must(t, store.Load(bytes.NewReader(read(".jks")), []byte("notasecret")))
	equal(t, "entries in the JKS file", len(store.Aliases()), len(authorities))
	caCerts, err := os.ReadFile(trust.CACerts)
	must(t, err)
	store = keystore.New()
	must(t, store.Load(bytes.NewReader(caCerts), []byte("changeit")))
	equal(t, "entries in cacerts", len(store.Aliases()), len(authorities))
}

func TestShutdownReachesTunnels(t *testing.T) {
	r, trust := newProxy(t)
	listener, _, err := Listen("0")
	must(t, err)
	r.url = "http://" + listener.Addr().String()
	serving, stop := context.WithCancel(t.Context())
	served := make(chan error, 1)
	go func() { served <- r.Serve(serving, listener) }()
	api := r.through("https://cloudsearch.googleapis.com", trust.PEM)
	api.ok("GET /healthz", "")
	stop()
	must(t, <-served)
	equal(t, "status after the shutdown", api.send("GET /healthz", "").status, 0)
}

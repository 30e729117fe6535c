package rest

import (
	"context"
	"encoding/base64"
	"encoding/pem"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// Every tunnel here can dial only the test's own servers.

// repository is a server whose certificate is for example.com, and the file of its authority.
func repository(t *testing.T) (server *httptest.Server, pemPath string) {
	server = httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.WriteString(w, "the repository at "+r.Host)
	}))
	t.Cleanup(server.Close)
	pemPath = filepath.Join(t.TempDir(), "repository.pem")
	authority := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw})
	must(t, os.WriteFile(pemPath, authority, 0o600))
	return server, pemPath
}

// dialOnly connects to the server when asked for address, and refuses all else.
func dialOnly(address, serverURL string) func(context.Context, string, string) (net.Conn, error) {
	return func(ctx context.Context, network, asked string) (net.Conn, error) {
		if asked != address {
			return nil, fmt.Errorf("no route to %s", asked)
		}
		_, host, _ := strings.Cut(serverURL, "://")
		return new(net.Dialer).DialContext(ctx, network, host)
	}
}

func newTunnelled(t *testing.T, tunnel *Tunnel) (*rig, Trust) {
	r, trust := newProxy(t)
	return newRigWith(t, Options{Proxy: r.options.Proxy, Tunnel: tunnel}), trust
}

func TestOtherHostsAreTunnelledUntouched(t *testing.T) {
	server, authority := repository(t)
	r, _ := newTunnelled(t, &Tunnel{Dial: dialOnly("example.com:443", server.URL)})
	holds(t, r.through("https://example.com", authority).ok("GET /", ""), "the repository at example.com")
	holds(t, r.through("https://gone.invalid", authority).send("GET /", "").body, "Bad Gateway")
	equal(t, "calls journalled", r.engine.Seq(), 0)
}

func TestTheTunnelNeverLeadsToCloudSearchOrServesOtherMachines(t *testing.T) {
	r, trust := newTunnelled(t, &Tunnel{Dial: func(_ context.Context, _, address string) (net.Conn, error) {
		t.Errorf("%s was dialled", address)
		return nil, net.ErrClosed
	}})
	for _, host := range []string{"cloudsearch.googleapis.com", "CloudSearch.googleapis.com.:443"} {
		r.through("https://"+host, trust.PEM).ok("GET /healthz", "")
	}
	for _, host := range []string{
		"cloudsearch.googleapis.com:80", "cloudsearch.mtls.googleapis.com", "content-cloudsearch.googleapis.com",
		"cloudsearch.clients6.google.com",
	} {
		holds(t, r.through("https://"+host, trust.PEM).send("GET /", "").body, "Forbidden")
	}
	answer, request := httptest.NewRecorder(), httptest.NewRequest(http.MethodConnect, "example.com:443", nil)
	request.RemoteAddr = "192.0.2.1:1234"
	r.ServeHTTP(answer, request)
	equal(t, "the status for another machine", answer.Code, http.StatusForbidden)
}

func TestTheTunnelGoesThroughTheUsersProxy(t *testing.T) {
	server, authority := repository(t)
	forwarder, _ := newTunnelled(t, &Tunnel{Dial: dialOnly("example.com:443", server.URL)})
	users := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Proxy-Authorization") != "Basic "+base64.StdEncoding.EncodeToString([]byte("ann:secret")) {
			w.WriteHeader(http.StatusProxyAuthRequired)
			return
		}
		forwarder.ServeHTTP(w, r)
	}))
	defer users.Close()
	for login, want := range map[string]string{"ann:secret": "the repository", "ann:wrong": "Bad Gateway"} {
		via := upstream{
			proxyFor: func(*url.URL) (*url.URL, error) { return url.Parse("http://" + login + "@proxy.invalid:3128") },
			dial:     dialOnly("proxy.invalid:3128", users.URL),
		}
		r, _ := newTunnelled(t, &Tunnel{Dial: via.DialContext})
		holds(t, r.through("https://example.com", authority).send("GET /", "").body, want)
	}
}

type transportFunc func(*http.Request) (*http.Response, error)

func (f transportFunc) RoundTrip(r *http.Request) (*http.Response, error) { return f(r) }

func TestKeptCredentialsGetRealTokensAndStillNotCloudSearch(t *testing.T) {
	google := transportFunc(func(r *http.Request) (*http.Response, error) {
		echo := io.MultiReader(strings.NewReader("from "+r.URL.String()+" for "), r.Body)
		return &http.Response{StatusCode: http.StatusOK, Body: io.NopCloser(echo)}, nil
	})
	signedBy := func(account string) string {
		return "assertion=h." + base64.RawURLEncoding.EncodeToString([]byte(`{"iss":"`+account+`"}`)) + ".s"
	}
	r, trust := newTunnelled(t, &Tunnel{RealTokens: google})
	tokens := r.through("https://oauth2.googleapis.com", trust.PEM)
	holds(t, tokens.ok("POST /token", signedBy(throwawayAccount)), `"access_token":"indexq"`)
	for _, body := range []string{signedBy("real@example.com"), "grant_type=refresh_token"} {
		equal(t, "the answer", tokens.ok("POST /token", body), "from https://oauth2.googleapis.com/token for "+body)
	}
	r.through("https://cloudsearch.googleapis.com", trust.PEM).send("POST "+items+"/a:push", "").is(t, 200, fresh("a"))

	r, trust = newTunnelled(t, &Tunnel{})
	tokens = r.through("https://oauth2.googleapis.com", trust.PEM)
	holds(t, tokens.ok("POST /token", signedBy("real@example.com")), `"access_token":"indexq"`)
}

func TestTheUsersOwnAuthoritiesStayTrusted(t *testing.T) {
	server, authority := repository(t)
	t.Setenv("REQUESTS_CA_BUNDLE", authority)
	credentials, err := NewCredentials()
	must(t, err)
	trust, err := credentials.WriteTrust(t.TempDir())
	must(t, err)
	r := newRigWith(t, Options{Proxy: credentials, Tunnel: &Tunnel{Dial: dialOnly("example.com:443", server.URL)}})
	holds(t, r.through("https://example.com", trust.PEM).ok("GET /", ""), "the repository")
}

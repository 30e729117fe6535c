//go:build unix

package harness

import (
	"context"
	"fmt"
	"net"
	"net/http"
	"os"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/indexq/indexq/engine"
	"github.com/indexq/indexq/sim/app"
)

// environmentOf returns the variables that a connector sees.
func environmentOf(t *testing.T, o Options) map[string]string {
	var output strings.Builder
	o.Command, o.Output = []string{"env"}, &output
	runExec(t, t.Context(), "", o)
	env := map[string]string{}
	for line := range strings.Lines(output.String()) {
		name, value, _ := strings.Cut(strings.TrimSuffix(line, "\n"), "=")
		env[name] = value
	}
	return env
}

func TestAConnectorGetsNoRealCredentialsUnlessAsked(t *testing.T) {
	secrets := []string{
		"GOOGLE_APPLICATION_CREDENTIALS", "google_application_credentials", "GOOGLE_OAUTH_ACCESS_TOKEN", "GOOGLE_API_KEY",
		"CLOUDSDK_CONFIG", "CLOUDSDK_AUTH_ACCESS_TOKEN_FILE", "GCLOUD_KEYFILE_JSON", "INDEXQ_TOKEN", "GCE_METADATA_HOST",
	}
	others := []string{"GOOGLE_CLOUD_PROJECT", "WIKI_TOKEN"}
	for _, name := range append(others, secrets...) {
		t.Setenv(name, "real")
	}
	guarded, kept := environmentOf(t, Options{}), environmentOf(t, Options{KeepCredentials: true})
	for _, name := range secrets {
		if guarded[name] == "real" || kept[name] != "real" {
			t.Errorf("%s is %q by default, and %q when kept", name, guarded[name], kept[name])
		}
	}
	for _, name := range others {
		if guarded[name] != "real" {
			t.Errorf("%s was changed to %q", name, guarded[name])
		}
	}
	if got := guarded["GOOGLE_APPLICATION_CREDENTIALS"]; got != guarded["INDEXQ_KEY"] {
		t.Errorf("the default credentials are %q, want the throwaway key", got)
	}
	if got := kept["https_proxy"]; got != kept["INDEXQ_URL"] {
		t.Errorf("with the credentials kept the proxy is %q, want indexq", got)
	}
}

func TestNoProxyCannotExemptGoogle(t *testing.T) {
	t.Setenv("no_proxy", "wiki.corp,* .googleapis.com, *.GoogleAPIs.com:443,com,apis.com,*google*,::1,10.0.0.0/8")
	env := environmentOf(t, Options{})
	const want = "wiki.corp,::1,10.0.0.0/8,localhost,127.0.0.1"
	if env["no_proxy"] != want || env["NO_PROXY"] != want {
		t.Errorf("got %q and %q, want %q", env["no_proxy"], env["NO_PROXY"], want)
	}
}

func TestTheConnectorsStateIsPrivate(t *testing.T) {
	store := t.TempDir()
	state := app.ConnectorState(store)
	must(t, app.With(t.Context(), engine.Options{Dir: store}, "", func(ctx context.Context, a *app.App) error {
		must(t, os.Mkdir(state, 0o755))
		_, err := Exec(ctx, a, Options{Command: []string{"true"}})
		return err
	}))
	info, err := os.Stat(state)
	must(t, err)
	if got := info.Mode().Perm(); got != 0o700 {
		t.Errorf("got the mode %v, want it private", got)
	}
}

func TestAClientThatObeysTheProxyVariablesNeedsNoEndpoint(t *testing.T) {
	if runtime.GOOS == "darwin" {
		t.Skip("Go does not read SSL_CERT_FILE on macOS")
	}
	if os.Getenv("BE_CLIENT") != "" {
		pushToGooglesAddress(t)
		return
	}
	t.Setenv("BE_CLIENT", "1")
	t.Setenv("NO_PROXY", "*")
	var output strings.Builder
	client := []string{os.Args[0], "-test.run=^" + t.Name() + "$"}
	o := Options{Command: client, Output: &output, TimeLimit: time.Minute}
	report := runExec(t, t.Context(), "", o)
	if report.Exit != 0 || report.CallsByKind["push"] != 1 {
		t.Errorf("want one push, got:\n%s\n%s", printed(report), &output)
	}
}

// pushToGooglesAddress can dial nothing but indexq, whatever the variables say.
func pushToGooglesAddress(t *testing.T) {
	client := http.Client{Transport: &http.Transport{
		Proxy: http.ProxyFromEnvironment,
		DialContext: func(ctx context.Context, network, address string) (net.Conn, error) {
			if "http://"+address != os.Getenv("INDEXQ_URL") {
				return nil, fmt.Errorf("the client went round the proxy, to %s", address)
			}
			return new(net.Dialer).DialContext(ctx, network, address)
		},
	}}
	response, err := client.Post("https://cloudsearch.googleapis.com/v1/indexing/datasources/s/items/a:push", "", nil)
	must(t, err)
	must(t, response.Body.Close())
}

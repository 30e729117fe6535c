// Package harness runs somebody's connector against indexq and judges it. [Exec] runs it once, [Test] runs it through
// seeded histories of repository changes and faults, and [Attach] lets a person start and stop it.
package harness

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"unicode/utf16"

	"github.com/indexq/indexq/engine/rest"
	"github.com/indexq/indexq/sim/harness/internal/process"
	"github.com/indexq/indexq/sim/script"
)

// workspace is the temporary folder, the processes and the throwaway credentials of one use of the harness.
type workspace struct {
	*process.Supervisor
	credentials *rest.Credentials
	trust       rest.Trust
}

func newWorkspace() (*workspace, error) {
	credentials, err := rest.NewCredentials()
	if err != nil {
		return nil, err
	}
	supervisor, err := process.NewSupervisor()
	if err != nil {
		return nil, err
	}
	trust, err := credentials.WriteTrust(filepath.Join(supervisor.Dir, "trust"))
	if err != nil {
		return nil, errors.Join(err, supervisor.Close())
	}
	return &workspace{supervisor, credentials, trust}, nil
}

// environment writes into dir the files with which a connector reaches the server at base, and returns its variables.
//
// It sets no variable such as https_proxy. The proxy forwards nothing, so that would cut a connector off from its own
// repository.
func (w *workspace) environment(dir, base, stateDir string) ([]string, error) {
	address, err := url.Parse(base)
	if err != nil {
		return nil, err
	}
	key, config := filepath.Join(dir, "key.json"), filepath.Join(dir, "connector-config.properties")
	err = cmp.Or(
		os.MkdirAll(dir, 0o755),
		os.MkdirAll(stateDir, 0o755),
		w.credentials.WriteKey(key, base),
		os.WriteFile(config, sdkConfig(address, key, stateDir), 0o644),
	)
	env := []string{
		"INDEXQ_URL=" + base,
		"INDEXQ_SOURCE=" + script.FirstSource,
		"INDEXQ_KEY=" + key,
		"INDEXQ_STATE=" + stateDir,
		"INDEXQ_SDK_CONFIG=" + config,
		"INDEXQ_CA_CERTS=" + w.trust.PEM,
		"JAVA_TOOL_OPTIONS=" + strings.TrimSpace(
			fmt.Sprintf(`%s "-Xbootclasspath/a:%s"`, os.Getenv("JAVA_TOOL_OPTIONS"), w.trust.BootClassPath)),
	}
	return append(env, exemptFromProxy(address.Hostname())...), err
}

// exemptFromProxy keeps calls to indexq away from a proxy that the user's environment names.
func exemptFromProxy(host string) []string {
	if cmp.Or(os.Getenv("http_proxy"), os.Getenv("HTTP_PROXY"), os.Getenv("all_proxy"), os.Getenv("ALL_PROXY")) == "" {
		return nil
	}
	hosts := cmp.Or(os.Getenv("no_proxy"), os.Getenv("NO_PROXY"))
	if hosts == "*" {
		return nil
	}
	hosts = strings.TrimPrefix(hosts+","+host, ",")
	return []string{"no_proxy=" + hosts, "NO_PROXY=" + hosts}
}

// sdkConfig returns the properties with which Google's Connector SDK reaches the server through its proxy.
func sdkConfig(address *url.URL, key, stateDir string) []byte {
	return fmt.Appendf(nil, `api.sourceId=%s
api.serviceAccountPrivateKeyFile=%s
transport.proxy.hostname=%s
transport.proxy.port=%s
connector.checkpointDirectory=%s
connector.runOnce=true
batch.maxBatchDelaySeconds=1
`, script.FirstSource, propertyValue(key), address.Hostname(), address.Port(), propertyValue(stateDir))
}

// propertyValue escapes a path for a Java properties file, which is not read as UTF-8.
func propertyValue(path string) string {
	var escaped strings.Builder
	for _, unit := range utf16.Encode([]rune(path)) {
		if unit < ' ' || unit > '~' || unit == '\\' {
			fmt.Fprintf(&escaped, `\u%04x`, unit)
		} else {
			escaped.WriteByte(byte(unit))
		}
	}
	return escaped.String()
}

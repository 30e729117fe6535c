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
	"sync"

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

// processCredentials are made once, since that is slow.
var processCredentials = sync.OnceValues(rest.NewCredentials)

func newWorkspace() (*workspace, error) {
	credentials, err := processCredentials()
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

// connection is what a connector is given to reach a server.
type connection struct {
	env []string
	sdk []property
}

// connect writes into dir the files with which a connector reaches the server at base.
//
// It sets no variable such as https_proxy. The proxy forwards nothing, so that would cut a connector off from its own
// repository.
func (w *workspace) connect(dir, base, stateDir string, runOnce bool) (connection, error) {
	address, err := url.Parse(base)
	if err != nil {
		return connection{}, err
	}
	key, config := filepath.Join(dir, "key.json"), filepath.Join(dir, "connector-config.properties")
	sdk := sdkProperties(address, key, stateDir, runOnce)
	err = cmp.Or(
		os.MkdirAll(dir, 0o755),
		os.MkdirAll(stateDir, 0o755),
		w.credentials.WriteKey(key, base),
		os.WriteFile(config, propertiesFile(sdk), 0o644),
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
	return connection{env: append(env, exemptFromProxy(address.Hostname())...), sdk: sdk}, err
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

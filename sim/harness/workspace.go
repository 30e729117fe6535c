// Package harness runs somebody's connector against indexq and judges it. [Exec] runs it once, [Test] runs it through
// seeded histories of repository changes and faults, and [Attach] lets a person run, test and debug it.
package harness

import (
	"cmp"
	"errors"
	"net/url"
	"os"
	"path/filepath"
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
	tunnel      *rest.Tunnel
	// keepCredentials leaves the user's Google credentials in a command's environment.
	keepCredentials bool
	java            javaSetUp
}

// processCredentials are made once, since that is slow.
var processCredentials = sync.OnceValues(rest.NewCredentials)

func newWorkspace(keepCredentials bool) (*workspace, error) {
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
	return &workspace{
		Supervisor:      supervisor,
		credentials:     credentials,
		trust:           trust,
		tunnel:          rest.NewTunnel(keepCredentials),
		keepCredentials: keepCredentials,
	}, nil
}

// Start starts a connector.
func (w *workspace) Start(c process.Command) (*process.Process, error) {
	c.Args = w.withJavaOptions(expandVariables(c.Args, c.Env))
	if isUploader(c.Args) {
		return w.startUploader(c)
	}
	return w.Supervisor.Start(c)
}

// connection is what a connector is given to reach a server.
type connection struct {
	env []string
	sdk []property
}

// connect writes into dir the files with which a connector reaches the server at base.
func (w *workspace) connect(dir, base, stateDir string, runOnce bool) (connection, error) {
	address, err := url.Parse(base)
	if err != nil {
		return connection{}, err
	}
	key, config := filepath.Join(dir, "key.json"), filepath.Join(dir, "connector-config.properties")
	sdk := sdkProperties(address, key, stateDir, runOnce)
	err = cmp.Or(
		os.MkdirAll(dir, 0o700),
		os.MkdirAll(stateDir, 0o700),
		os.Chmod(stateDir, 0o700), // an earlier release left it open to all
		w.credentials.WriteKey(key, base),
		os.WriteFile(config, propertiesFile(sdk), 0o600),
	)
	env := []string{
		"INDEXQ_URL=" + base,
		"INDEXQ_SOURCE=" + script.FirstSource,
		"INDEXQ_KEY=" + key,
		"INDEXQ_STATE=" + stateDir,
		"INDEXQ_SDK_CONFIG=" + config,
		"INDEXQ_CA_CERTS=" + w.trust.PEM,
	}
	env = append(env, throughProxy(address, w.trust)...)
	if !w.keepCredentials {
		env = append(env, withoutCredentials(key, filepath.Join(dir, "gcloud"))...)
	}
	return connection{env: env, sdk: sdk}, err
}

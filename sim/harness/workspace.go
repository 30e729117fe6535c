// Package harness runs somebody's connector against indexq and judges it. [Exec] runs it once, [Test] runs it through
// seeded histories of repository changes and faults, and [Attach] lets a person run, test and debug it.
package harness

import (
	"errors"
	"path/filepath"
	"sync"

	"github.com/indexq/indexq/engine/rest"
	"github.com/indexq/indexq/sim/harness/internal/process"
)

// workspace is the temporary folder, the processes and the throwaway credentials of one use of the harness.
type workspace struct {
	*process.Supervisor
	credentials *rest.Credentials
	trust       rest.Trust
	tunnel      *rest.Tunnel
	java        javaSetUp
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
	tunnel := rest.NewTunnel(keepCredentials)
	return &workspace{Supervisor: supervisor, credentials: credentials, trust: trust, tunnel: tunnel}, nil
}

// Start starts a connector.
func (w *workspace) Start(c process.Command) (*process.Process, error) {
	c.Args = w.withJavaOptions(expandVariables(c.Args, c.Env))
	if isUploader(c.Args) {
		return w.startUploader(c)
	}
	return w.Supervisor.Start(c)
}

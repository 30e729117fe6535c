// Package harness runs somebody's connector against indexq and judges it. [Exec] runs it once, [Test] runs it through
// seeded histories of repository changes and faults, and [Attach] lets a person start and stop it.
package harness

import (
	"io"
	"os"
	"path/filepath"

	"github.com/indexq/indexq/engine/rest"
	"github.com/indexq/indexq/sim/harness/internal/process"
	"github.com/indexq/indexq/sim/script"
)

// workspace is the temporary folder and the processes of one use of the harness.
type workspace struct {
	*process.Supervisor
}

func newWorkspace() (*workspace, error) {
	supervisor, err := process.NewSupervisor()
	return &workspace{supervisor}, err
}

// environment writes the files with which a connector reaches the server at url into dir, and returns its variables.
func (w *workspace) environment(dir, url, stateDir string) ([]string, error) {
	if err := os.MkdirAll(stateDir, 0o755); err != nil {
		return nil, err
	}
	key := filepath.Join(dir, "key.json")
	err := rest.Connect(io.Discard, "curl", url, key)
	return []string{
		"INDEXQ_URL=" + url,
		"INDEXQ_SOURCE=" + script.FirstSource,
		"INDEXQ_KEY=" + key,
		"INDEXQ_STATE=" + stateDir,
	}, err
}

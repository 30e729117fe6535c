package harness

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/indexq/indexq/engine/cloudsearch"
	"github.com/indexq/indexq/sim/harness/internal/process"
	"github.com/indexq/indexq/sim/repo"
)

// session is one repository as it goes through its rounds. Several branches can follow it, each with a store of its
// own. They take turns, and all see the repository and INDEXQ_STATE at the same paths, which a connector may put into
// ids and documents.
type session struct {
	*tester
	dir        string
	history    history // its steps are those of the first branch
	paced      bool
	onLongWait func() // lets another seed start

	repository repository
	repoServer *repoServer // or nil
	round      int         // that the repository is in; -1 before the first
	truths     []*truth
	items      itemCache
	branches   []*branch // that are open
	folders    int       // how many it has made for branches
	current    *branch   // whose step is under way
	lastRunEnd time.Time
}

// begin starts a session with an empty repository, and returns a branch that has the history's steps before it. Close
// the session after use.
func (t *tester) begin(ctx context.Context, h history, paced bool) (b *branch, err error) {
	s := &session{tester: t, history: h, paced: paced, onLongWait: func() {}, round: -1, items: itemCache{}}
	s.dir = filepath.Join(t.workspace.Dir, fmt.Sprint("seed-", h.seed))
	s.repository = usersRepository{s}
	if t.options.Change == "" {
		s.repository = &builtInFolder{writer: repo.NewWriter(s.repositoryDir()), changes: h.changes, files: &fileTruth{}}
	}
	err = os.MkdirAll(s.repositoryDir(), 0o755)
	if err == nil && t.options.RepoServer != "" {
		s.repoServer, err = startRepoServer(ctx, s)
	}
	if err == nil {
		b, err = s.newBranch(ctx)
	}
	if err != nil {
		return nil, errors.Join(err, s.close())
	}
	b.remaining, s.current = h.steps, b
	return b, nil
}

func (s *session) close() (err error) {
	for len(s.branches) > 0 {
		err = errors.Join(err, s.branches[0].close())
	}
	if s.repoServer != nil {
		s.repoServer.close()
	}
	return errors.Join(err, process.RemoveAll(s.dir))
}

func (s *session) repositoryDir() string { return filepath.Join(s.dir, "repo") }
func (s *session) stateDir() string      { return filepath.Join(s.dir, "state") }

func (s *session) newFolderName() string {
	s.folders++
	return filepath.Join(s.dir, fmt.Sprint("branch-", s.folders))
}

// roundEnv holds the variables that the connector and the user's other commands share.
func (s *session) roundEnv() []string {
	return []string{
		"INDEXQ_REPO=" + s.repositoryDir(),
		fmt.Sprint("INDEXQ_SEED=", s.history.seed),
		fmt.Sprint("INDEXQ_ROUND=", max(s.round, 0)),
	}
}

// commandEnv holds the variables of the user's commands other than the connector.
func (s *session) commandEnv() []string {
	env := s.roundEnv()
	if s.current != nil {
		env = append(env, s.current.server.command.Env...)
	}
	if s.repoServer != nil {
		env = append(env, "INDEXQ_REPO_URL="+s.repoServer.directURL)
	}
	return env
}

func (s *session) when() string {
	return fmt.Sprintf("in round %d of seed %d", s.round, s.history.seed)
}

func (s *session) displayID(id string) string {
	return strings.ReplaceAll(cloudsearch.DisplayID(id), s.repositoryDir(), "$INDEXQ_REPO")
}

// buildReference gives the present round its reference, unless it has one. That cannot wait until it is needed: the
// repository may have moved on by then.
func (s *session) buildReference(ctx context.Context) error {
	t := s.truths[s.round]
	if t.referenceRun != nil {
		return nil
	}
	return s.withNewBranch(ctx, func(b *branch) error { return b.runAsReference(ctx) })
}

func (s *session) withNewBranch(ctx context.Context, use func(*branch) error) error {
	b, err := s.newBranch(ctx)
	if err != nil {
		return err
	}
	return errors.Join(use(b), b.close())
}

// In real life hours lie between two runs. Here several fit into one second, which breaks a correct connector that
// takes a version, a label or a file's time in whole seconds. A session that is paced starts each run, and each
// change, in a later second than the run before it ended.
func (s *session) pace(ctx context.Context, after time.Time) error {
	if !s.paced || after.IsZero() {
		return nil
	}
	s.onLongWait()
	return s.options.awaitNextSecond(ctx, after)
}

// awaitNextSecond returns in a later second of real time, even by the coarse clock that gives files their times.
func awaitNextSecond(ctx context.Context, after time.Time) error {
	const coarseTick = 15 * time.Millisecond
	pause(ctx, time.Until(after.Truncate(time.Second).Add(time.Second+coarseTick)))
	return ctx.Err()
}

// play plays a whole history from nothing, up to its first failure.
func (t *tester) play(ctx context.Context, h history, paced bool) (*playback, error) {
	b, err := t.begin(ctx, h, paced)
	if err != nil {
		return nil, err
	}
	return b.playback, errors.Join(b.playToEnd(ctx), b.session.close())
}

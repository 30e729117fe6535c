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
	seed       int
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

// newSession leaves the repository empty. Close the session after use.
func (t *tester) newSession(ctx context.Context, h history, paced bool, onLongWait func()) (*session, error) {
	s := &session{tester: t, seed: h.seed, paced: paced, onLongWait: onLongWait, round: -1, items: itemCache{}}
	if err := os.MkdirAll(s.repositoryDir(), 0o755); err != nil {
		return nil, err
	}
	sh := shell{t.workspace.Supervisor, h.seed, t.options.TimeLimit, s.commandEnv}
	s.repository = changedByCommand{sh, t.options.Change}
	if t.options.Change == "" {
		s.repository = &builtInFolder{writer: repo.NewWriter(s.repositoryDir()), changes: h.changes}
	}
	if t.options.List != "" {
		s.repository = listedByCommand{s.repository, sh, t.options.List, t.options.IDColumn}
	}
	var err error
	if t.options.RepoServer != "" {
		s.repoServer, err = startRepoServer(ctx, sh, t.options.RepoServer)
	}
	return s, err
}

func (s *session) close() (err error) {
	for len(s.branches) > 0 {
		err = errors.Join(err, s.branches[0].close())
	}
	if s.repoServer != nil {
		s.repoServer.close()
	}
	return errors.Join(err, process.RemoveAll(s.dir()))
}

func (s *session) dir() string           { return filepath.Join(s.workspace.Dir, fmt.Sprint("seed-", s.seed)) }
func (s *session) repositoryDir() string { return filepath.Join(s.dir(), "repo") }
func (s *session) stateDir() string      { return filepath.Join(s.dir(), "state") }

func (s *session) newFolderName() string {
	s.folders++
	return filepath.Join(s.dir(), fmt.Sprint("branch-", s.folders))
}

// roundEnv holds the variables that the connector and the user's other commands share.
func (s *session) roundEnv(round int) []string {
	return []string{
		"INDEXQ_REPO=" + s.repositoryDir(),
		fmt.Sprint("INDEXQ_SEED=", s.seed),
		fmt.Sprint("INDEXQ_ROUND=", round),
	}
}

// commandEnv holds the variables of the user's commands other than the connector.
func (s *session) commandEnv(round int) []string {
	env := s.roundEnv(round)
	if s.current != nil {
		env = append(env, s.current.connection.env...)
	}
	if s.repoServer != nil {
		env = append(env, "INDEXQ_REPO_URL="+s.repoServer.directURL)
	}
	return env
}

func (s *session) displayID(id string) string {
	return strings.ReplaceAll(cloudsearch.DisplayID(id), s.repositoryDir(), "$INDEXQ_REPO")
}

// changeRepository brings the repository to its next round.
func (s *session) changeRepository(ctx context.Context) error {
	if err := s.pace(ctx, s.lastRunEnd); err != nil {
		return err
	}
	s.round++
	if err := s.repository.change(ctx, s.round); err != nil {
		return err
	}
	t, err := s.repository.truth(ctx, s.round)
	if err != nil {
		return err
	}
	if s.round > 0 && t.listing == nil && t.files != nil && len(t.files.changes) == 0 {
		same := *s.truths[s.round-1]
		same.files = t.files
		t = &same
	}
	s.truths = append(s.truths, t)
	return nil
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
	select {
	case <-time.After(time.Until(after.Truncate(time.Second).Add(time.Second + coarseTick))):
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

// outcome is what came of a history.
type outcome struct {
	history   history // as far as it was played, with the faults that fired
	trace     trace
	violation *violation // nil if all was well
	record    record     // of the violation
}

// play plays a whole history from nothing, up to its first violation.
func (t *tester) play(ctx context.Context, h history, paced bool) (result *outcome, err error) {
	s, err := t.newSession(ctx, h, paced, func() {})
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, s.close()) }()
	b, err := s.newBranch(ctx)
	if err != nil {
		return nil, err
	}
	return b.playToEnd(ctx, h)
}

// playToEnd plays a history on a new branch, up to its first violation.
func (b *branch) playToEnd(ctx context.Context, h history) (*outcome, error) {
	b.remaining = h.steps
	for len(b.remaining) > 0 && b.violation == nil {
		if err := b.playStep(ctx); err != nil {
			return nil, err
		}
	}
	return b.outcome(ctx, h)
}

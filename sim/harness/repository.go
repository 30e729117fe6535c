package harness

import (
	"bytes"
	"context"
	"fmt"
	"time"

	"github.com/indexq/indexq/engine/cloudsearch"
	"github.com/indexq/indexq/engine/text"
	"github.com/indexq/indexq/sim/diff"
	"github.com/indexq/indexq/sim/harness/internal/process"
	"github.com/indexq/indexq/sim/repo"
)

// repository is what the connector reads. It only ever goes forward, since the user's may live in a database.
type repository interface {
	// change makes the changes of a round, which follows the last one.
	change(ctx context.Context, round int) error
	// truth says what the index should hold now. Its reference is left to the caller.
	truth(ctx context.Context, round int) (*truth, error)
}

// builtInFolder is the repository that indexq writes itself.
type builtInFolder struct {
	writer  *repo.Writer
	changes [][]repo.Change
	files   *fileTruth
}

func (f *builtInFolder) change(_ context.Context, round int) error {
	var applied []appliedChange
	for i, c := range f.changes[round] {
		now := time.Now()
		if round == 0 { // these files are old, and no two have one time
			now = now.Add(-48*time.Hour + time.Duration(i)*time.Minute)
		}
		before := f.writer.Tree[c.ID]
		numbers, err := f.writer.Apply(c, now)
		if err != nil {
			return fmt.Errorf("cannot change INDEXQ_REPO, which the connector must only read: %w", err)
		}
		if len(numbers) > 0 {
			applied = append(applied, appliedChange{c, numbers, before.Mode})
		}
	}
	f.files = f.files.next(f.writer.Tree, applied)
	return nil
}

func (f *builtInFolder) truth(context.Context, int) (*truth, error) {
	return &truth{files: f.files}, nil
}

// changedByCommand is the user's repository, which the command given as Change makes.
type changedByCommand struct {
	shell shell
	line  string
}

func (c changedByCommand) change(ctx context.Context, round int) error {
	return c.shell.run(ctx, "--change", c.line, round, nil)
}

func (changedByCommand) truth(context.Context, int) (*truth, error) { return &truth{}, nil }

// listedByCommand adds to a repository's truth what the command given as List prints.
type listedByCommand struct {
	repository
	shell          shell
	line, idColumn string
}

// listing is what that command printed.
type listing struct {
	entries []diff.Entry
	ids     map[string]bool // each as listed, and decoded
	hidden  map[string]bool // the decoded ids whose list of readers is empty
	unread  map[string]bool
	summary diff.Summary // of its last comparison
}

func (l *listing) holds(id string) bool { return l.ids[id] || l.ids[cloudsearch.DisplayID(id)] }

// The limits of a listing, which a test keeps in memory.
const (
	maxListingBytes = 64 << 20
	maxListedIDs    = 500_000
)

func (l listedByCommand) truth(ctx context.Context, round int) (*truth, error) {
	t, err := l.repository.truth(ctx, round)
	if err != nil {
		return nil, err
	}
	printed := newBoundedBuffer(maxListingBytes)
	if err := l.shell.run(ctx, "--list", l.line, round, printed); err != nil {
		return nil, err
	}
	t.listing = &listing{ids: map[string]bool{}, hidden: map[string]bool{}}
	options := diff.ListingOptions{IDColumn: l.idColumn, MaxEntries: maxListedIDs}
	file, err := diff.ReadListing(bytes.NewReader(printed.content), options)
	if err == nil {
		t.listing.entries, err = diff.Collect(file.Entries)
	}
	if err != nil {
		return nil, &CommandError{
			Message: fmt.Sprintf("--list did not print a listing in round %d of seed %d: %v", round, l.shell.seed, err),
			Output:  lastLines(printed.content, outputLines),
		}
	}
	t.listing.unread = file.Unread
	for _, entry := range t.listing.entries {
		t.listing.ids[entry.ID] = true
		t.listing.ids[cloudsearch.DisplayID(entry.ID)] = true
		if readers, given := entry.Fields[diff.ReadersField]; given && readers == "" {
			t.listing.hidden[cloudsearch.DisplayID(entry.ID)] = true
		}
	}
	return t, nil
}

// CommandError says that one of the user's commands other than the connector failed. It is never a verdict.
type CommandError struct {
	Message string
	// Output holds the last lines that the command printed, made safe for a terminal.
	Output []string
}

func (e *CommandError) Error() string { return e.Message }

// shell runs the user's shell commands for one history.
type shell struct {
	supervisor *process.Supervisor
	seed       int
	timeLimit  time.Duration
	env        func(round int) []string
}

// run runs a line to its end. stdout may be nil.
func (s shell) run(ctx context.Context, flag, line string, round int, stdout *boundedBuffer) error {
	var output tail
	var overflow <-chan struct{}
	command := process.Command{Args: process.Shell(line), Env: s.env(round), Output: &output}
	if stdout != nil {
		command.Stdout, overflow = stdout, stdout.overflow
	}
	p, err := s.supervisor.Start(command)
	if err != nil {
		return fmt.Errorf("%s: %w", flag, err)
	}
	var problem string
	select {
	case <-p.Done():
		if p.Wait().Status != 0 {
			problem = p.Wait().String()
		}
	case <-overflow:
	case <-time.After(s.timeLimit):
		problem = "passed the time limit of " + text.Duration(s.timeLimit)
	case <-ctx.Done():
		p.Stop()
		return ctx.Err()
	}
	p.Kill()
	var printed []string
	switch {
	case stdout != nil && stdout.overflowed:
		problem = fmt.Sprintf("printed more than the limit of %d MiB", stdout.limit>>20)
	case problem == "":
		return nil
	case stdout != nil:
		printed = lastLines(stdout.content, outputLines)
	}
	return &CommandError{
		Message: fmt.Sprintf("%s %s in round %d of seed %d", flag, problem, round, s.seed),
		Output:  append(printed, output.lines(outputLines)...),
	}
}

// boundedBuffer keeps what a command prints, up to a limit.
type boundedBuffer struct {
	content    []byte
	limit      int
	overflowed bool
	overflow   chan struct{} // closed at the limit
}

func newBoundedBuffer(limit int) *boundedBuffer {
	return &boundedBuffer{limit: limit, overflow: make(chan struct{})}
}

func (b *boundedBuffer) Write(p []byte) (int, error) {
	switch {
	case b.overflowed:
	case len(b.content)+len(p) > b.limit:
		b.overflowed = true
		close(b.overflow)
	default:
		b.content = append(b.content, p...)
	}
	return len(p), nil
}

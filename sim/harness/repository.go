package harness

import (
	"bytes"
	"context"
	"errors"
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
	// change makes the changes of the next round, and says what the index should then hold, but for the reference.
	change(ctx context.Context, round int) (*truth, error)
}

// builtInFolder is the repository that indexq writes itself.
type builtInFolder struct {
	writer  *repo.Writer
	changes [][]repo.Change
	files   *fileTruth
}

func (f *builtInFolder) change(_ context.Context, round int) (*truth, error) {
	var applied []appliedChange
	for i, c := range f.changes[round] {
		now := time.Now()
		if round == 0 { // these files are old, and no two have one time
			now = now.Add(-48*time.Hour + time.Duration(i)*time.Minute)
		}
		before := f.writer.Tree[c.ID]
		numbers, err := f.writer.Apply(c, now)
		if err != nil {
			return nil, fmt.Errorf("cannot change INDEXQ_REPO, which the connector must only read: %w", err)
		}
		if len(numbers) > 0 {
			applied = append(applied, appliedChange{c, numbers, before.Mode})
		}
	}
	f.files = f.files.next(f.writer.Tree, applied)
	return &truth{files: f.files}, nil
}

// changedByCommand is the user's repository, which the command given as Change makes.
type changedByCommand struct{ session *session }

func (c changedByCommand) change(ctx context.Context, _ int) (*truth, error) {
	return &truth{}, c.session.runCommand(ctx, "--change", c.session.options.Change, nil)
}

// listedByCommand adds to a repository's truth what the command given as List prints.
type listedByCommand struct {
	repository
	session *session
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

func (l listedByCommand) change(ctx context.Context, round int) (*truth, error) {
	t, err := l.repository.change(ctx, round)
	if err != nil {
		return nil, err
	}
	s, printed := l.session, &printedListing{}
	if err := s.runCommand(ctx, "--list", s.options.List, printed); err != nil {
		return nil, err
	}
	options := diff.ListingOptions{IDColumn: s.options.IDColumn, MaxEntries: maxListedIDs}
	file, err := diff.ReadListing(bytes.NewReader(printed.content), options)
	t.listing = &listing{ids: map[string]bool{}, hidden: map[string]bool{}, unread: file.Unread}
	if err == nil {
		t.listing.entries, err = diff.Collect(file.Entries)
	}
	if err != nil {
		message := fmt.Sprintf("--list did not print a listing %s: %v", s.when(), err)
		return nil, &CommandError{Message: message, Output: lastLines(printed.content)}
	}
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

// runCommand runs one of the user's shell commands to its end. stdout may be nil.
func (s *session) runCommand(ctx context.Context, flag, line string, stdout *printedListing) error {
	timeLimit := errors.New("passed the time limit of " + text.Duration(s.options.TimeLimit))
	limited, passLimit := context.WithCancelCause(ctx)
	defer passLimit(nil)
	defer time.AfterFunc(s.options.TimeLimit, func() { passLimit(timeLimit) }).Stop()
	var output output
	command := process.Command{Args: process.Shell(line), Env: s.commandEnv(), Output: &output}
	if stdout != nil {
		command.Stdout, stdout.passLimit = stdout, passLimit
	}
	p, err := s.workspace.Supervisor.Start(command)
	if err != nil {
		return fmt.Errorf("%s: %w", flag, err)
	}
	select {
	case <-p.Done():
	case <-limited.Done():
	}
	if ctx.Err() != nil {
		p.Stop()
		return ctx.Err()
	}
	exit := p.Kill()
	problem, printed := exit.String(), output.lines(outputLines)
	if limited.Err() != nil {
		problem = context.Cause(limited).Error()
	} else if exit.Status == 0 {
		return nil
	}
	if stdout != nil && len(stdout.content) <= maxListingBytes {
		printed = append(lastLines(stdout.content), printed...)
	}
	return &CommandError{Message: fmt.Sprintf("%s %s %s", flag, problem, s.when()), Output: printed}
}

// printedListing keeps what a command prints, up to just over the limit.
type printedListing struct {
	content   []byte
	passLimit context.CancelCauseFunc
}

func (l *printedListing) Write(p []byte) (int, error) {
	l.content = append(l.content, p[:min(len(p), maxListingBytes+1-len(l.content))]...)
	if len(l.content) > maxListingBytes {
		l.passLimit(fmt.Errorf("printed more than the limit of %d MiB", maxListingBytes>>20))
	}
	return len(p), nil
}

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
	// change makes the changes of the next round. It returns what the files then hold, or nil if it does not know.
	change(ctx context.Context, round int) (*fileTruth, error)
}

// builtInFolder is the repository that indexq writes itself.
type builtInFolder struct {
	writer  *repo.Writer
	changes [][]repo.Change
	files   *fileTruth
}

func (f *builtInFolder) change(_ context.Context, round int) (*fileTruth, error) {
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
			applied = append(applied, appliedChange{c, round, numbers, before.Mode})
		}
	}
	f.files = f.files.next(f.writer.Tree, applied)
	return f.files, nil
}

// usersRepository is the one that the command given as Change makes.
type usersRepository struct{ session *session }

func (u usersRepository) change(ctx context.Context, _ int) (*fileTruth, error) {
	return nil, u.session.runCommand(ctx, "--change", u.session.options.Change, nil)
}

// changeRepository brings the repository to its next round, and notes what the index should then hold.
func (s *session) changeRepository(ctx context.Context) (err error) {
	if err := s.pace(ctx, s.lastRunEnd); err != nil {
		return err
	}
	s.round++
	t := &truth{}
	t.files, err = s.repository.change(ctx, s.round)
	switch {
	case err != nil:
	case s.options.List != "":
		t.listing, err = s.list(ctx)
	case s.round > 0 && t.files != nil && len(t.files.changes) == 0: // the reference still holds
		same := *s.truths[s.round-1]
		same.files = t.files
		t = &same
	}
	if err == nil {
		s.truths = append(s.truths, t)
	}
	return err
}

// listing is what the command given as List printed.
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

func (s *session) list(ctx context.Context) (*listing, error) {
	var printed printedListing
	if err := s.runCommand(ctx, "--list", s.options.List, &printed); err != nil {
		return nil, err
	}
	l := &listing{ids: map[string]bool{}, hidden: map[string]bool{}}
	file := diff.ListingFile{
		Content: bytes.NewReader(printed.content), IDColumn: s.options.IDColumn, MaxEntries: maxListedIDs,
	}
	err := file.Read(func(entry diff.Entry) error {
		decoded := cloudsearch.DisplayID(entry.ID)
		l.entries = append(l.entries, entry)
		l.ids[entry.ID], l.ids[decoded] = true, true
		if readers, given := entry.Fields[diff.ReadersField]; given && readers == "" {
			l.hidden[decoded] = true
		}
		return nil
	})
	if err != nil {
		message := fmt.Sprintf("--list did not print a listing %s: %v", s.when(), err)
		return nil, &CommandError{Message: message, Output: lastLines(printed.content)}
	}
	l.unread = file.Unread
	return l, nil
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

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
)

// changeRepository brings the repository to its next round, and notes what the index should then hold. It only ever
// goes forward, since the user's may live in a database.
func (s *session) changeRepository(ctx context.Context) (err error) {
	if err := s.pace(ctx, s.lastRunEnd); err != nil {
		return err
	}
	s.round++
	t := &truth{}
	if s.folder != nil {
		t.files, err = s.changeFolder()
	} else {
		err = s.runCommand(ctx, "--change", s.options.Change, nil)
	}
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

func (s *session) changeFolder() (*fileTruth, error) {
	var applied []appliedChange
	for i, c := range s.history.changes[s.round] {
		now := time.Now()
		if s.round == 0 { // these files are old, and no two have one time
			now = now.Add(-48*time.Hour + time.Duration(i)*time.Minute)
		}
		before := s.folder.Tree[c.ID]
		numbers, err := s.folder.Apply(c, now)
		if err != nil {
			return nil, fmt.Errorf("cannot change INDEXQ_REPO, which the connector must only read: %w", err)
		}
		if len(numbers) > 0 {
			applied = append(applied, appliedChange{c, s.round, numbers, before.Mode})
		}
	}
	earlier := &fileTruth{}
	if s.round > 0 {
		earlier = s.truths[s.round-1].files
	}
	return earlier.next(s.folder.Tree, applied), nil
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

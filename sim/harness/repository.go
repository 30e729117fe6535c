package harness

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"time"

	"github.com/indexq/indexq/engine/text"
	"github.com/indexq/indexq/sim/diff"
	"github.com/indexq/indexq/sim/harness/internal/process"
)

// CommandError says that the command given as Change or List failed. It is never a verdict on the connector.
type CommandError struct {
	Message string
	// Output holds the last lines that the command printed, made safe for a terminal.
	Output []string
}

func (e *CommandError) Error() string { return e.Message }

// changeRepository makes the changes of one round.
func (s *seedTest) changeRepository(ctx context.Context, env []string, round int) error {
	if s.options.Change != "" {
		return s.shell(ctx, "--change", s.options.Change, env, round, nil)
	}
	modified := time.Now()
	if round == 0 {
		modified = modified.Add(-24 * time.Hour)
	}
	for _, change := range s.fileChanges[round] {
		if err := change.apply(s.repositoryDir(), modified); err != nil {
			return fmt.Errorf("cannot change INDEXQ_REPO, which the connector must only read: %w", err)
		}
	}
	return nil
}

// list returns what the List command prints.
func (s *seedTest) list(ctx context.Context, env []string, round int) ([]diff.Entry, error) {
	var listing bytes.Buffer
	if err := s.shell(ctx, "--list", s.options.List, env, round, &listing); err != nil {
		return nil, err
	}
	var printed tail
	_, _ = printed.Write(listing.Bytes())
	var entries []diff.Entry
	file, err := diff.ReadListing(&listing, diff.ListingOptions{})
	if err == nil {
		entries, err = diff.Collect(file.Entries)
	}
	if err != nil {
		return nil, &CommandError{
			Message: fmt.Sprintf("--list did not print a listing in round %d of seed %d: %v", round, s.seed, err),
			Output:  printed.lines(outputLines),
		}
	}
	return entries, nil
}

func (s *seedTest) shell(ctx context.Context, flag, line string, env []string, round int, stdout io.Writer) error {
	var output, printed tail
	command := process.Command{Args: process.Shell(line), Env: s.withRound(env, round), Output: &output}
	if stdout != nil {
		command.Stdout = io.MultiWriter(stdout, &printed)
	}
	p, err := s.workspace.Start(command)
	if err != nil {
		return fmt.Errorf("%s: %w", flag, err)
	}
	var problem string
	select {
	case <-p.Done():
		if p.Wait().Status == 0 {
			return nil
		}
		problem = p.Wait().String()
	case <-time.After(s.options.TimeLimit):
		p.Kill()
		problem = "passed the time limit of " + text.Duration(s.options.TimeLimit)
	case <-ctx.Done():
		p.Stop()
		return ctx.Err()
	}
	return &CommandError{
		Message: fmt.Sprintf("%s %s in round %d of seed %d", flag, problem, round, s.seed),
		Output:  append(printed.lines(outputLines), output.lines(outputLines)...),
	}
}

package script

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/indexq/indexq/engine"
	"github.com/indexq/indexq/engine/text"
	"github.com/indexq/indexq/sim/internal/repo"
)

// WithWorld opens a store and a repository, which is the sample if folder is
// empty, and closes them after use. If the store fails, the context ends, and
// that failure is the result even if use is stuck on the disk.
func WithWorld(ctx context.Context, store engine.Options, folder string, use func(context.Context, *World) error) error {
	var repository *repo.Folder
	if folder != "" {
		if info, err := os.Stat(folder); err != nil || !info.IsDir() {
			return fmt.Errorf("cannot use the repository %q: %w", folder, cmp.Or(errors.Unwrap(err), errors.New("it is not a folder")))
		}
		repository = &repo.Folder{Path: folder, Store: store.Dir}
	}
	e, err := engine.Open(store)
	if err != nil {
		return err
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	done := make(chan error, 1)
	go func() { done <- use(ctx, NewWorld(e, repository)) }()
	select {
	case err = <-done:
		return cmp.Or(e.Close(), err)
	case <-e.Failed():
	}
	cancel()
	select {
	case <-done:
	case <-time.After(5 * time.Second): // enough to restore a terminal
	}
	return e.Err()
}

// ParseFile reads the script at a path, where - is standard input.
func ParseFile(path string) ([]Command, error) {
	file, name, err := text.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	commands, err := Parse(file)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	return commands, nil
}

// Prepare runs commands that set a world up, beyond undo. The first that does not succeed is an error.
func (s *Session) Prepare(ctx context.Context, commands []Command) error {
	defer func() { s.undo, s.redo = nil, nil }()
	for i, c := range commands {
		result, err := s.Run(ctx, c)
		expected := !result.Failed() && i+1 < len(commands) && expectsRefusal(commands[i+1].Text)
		if err == nil && !result.OK && !expected {
			err = fmt.Errorf("%s: %s", c.Text, result.Message)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

package script

import (
	"context"
	"fmt"

	"github.com/indexq/indexq/engine/text"
)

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

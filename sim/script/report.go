package script

import (
	"context"
	"fmt"
	"io"
	"strings"

	"github.com/indexq/indexq/engine/text"
)

// Report prints the results of a script, and counts what went wrong.
type Report struct {
	Out, Problems io.Writer
	JSON          bool

	failed, uncovered int
	coverable         bool // the newest refusal awaits its expect
}

// Add prints a result.
func (r *Report) Add(result Result) error {
	switch {
	case result.Failed():
		r.failed++
		fmt.Fprintf(r.Problems, "line %d: %s: %s\n", result.Line, text.Safe(result.Command), text.Safe(result.Message))
	case !result.OK:
		r.uncovered, r.coverable = r.uncovered+1, true
	case r.coverable && expectsRefusal(result.Command):
		r.uncovered, r.coverable = r.uncovered-1, false
	}
	if r.JSON {
		return text.WriteJSON(r.Out, result)
	}
	lines := result.Lines()
	if result.Evidence != "" {
		lines = append(lines, "["+text.Safe(result.Evidence)+"]")
	}
	_, err := fmt.Fprintln(r.Out, strings.Join(append([]string{"> " + text.Safe(result.Command)}, lines...), "\n  "))
	return err
}

func expectsRefusal(command string) bool {
	return strings.HasPrefix(strings.ToLower(command), "expect refused ")
}

// Close prints the counts, and reports whether every expectation held.
func (r *Report) Close() (passed bool) {
	if r.uncovered > 0 {
		fmt.Fprintf(r.Problems, "%s not covered by an expect\n", text.Count(r.uncovered, "refusal"))
	}
	if r.failed > 0 {
		fmt.Fprintf(r.Problems, "%s failed\n", text.Count(r.failed, "expectation"))
	}
	return r.failed == 0
}

// RunAll runs commands until they end, ctx ends, the store fails or each returns an error.
func (s *Session) RunAll(ctx context.Context, commands []Command, each func(Result) error) error {
	for _, c := range commands {
		if err := ctx.Err(); err != nil {
			return err
		}
		result, err := s.Run(ctx, c)
		if err == nil {
			err = each(result)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

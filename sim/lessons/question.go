package lessons

import (
	"context"
	"fmt"
	"strings"

	"github.com/indexq/indexq/sim/script"
)

// question is an ask with its choices.
type question struct {
	line    int
	choices []*script.Cue
	right   []int // indexes into choices
}

// findRightChoices asks the engine, not the lesson, which choices are right.
func (q *question) findRightChoices(ctx context.Context, s *script.Session) error {
	for i, choice := range q.choices {
		holds, err := s.Holds(ctx, choice)
		if err != nil {
			return err
		}
		if holds {
			q.right = append(q.right, i)
		}
	}
	return nil
}

func (q *question) answer() string {
	if len(q.right) == 0 {
		return "None of the choices came true."
	}
	var texts []string
	for _, i := range q.right {
		texts = append(texts, q.choices[i].Text)
	}
	return fmt.Sprintf("The answer: %s.", strings.Join(texts, "; or: "))
}

package diff

import (
	"errors"
	"slices"
	"strings"
	"testing"
)

func TestShrink(t *testing.T) {
	tests := []struct {
		name, steps, want string
		fails             func(steps string) bool
		replace           func(before, cut, after []byte) []byte
	}{
		{name: "no step is needed", steps: "a", want: "", fails: func(string) bool { return true }},
		{
			name: "two distant steps are needed", steps: "abcdefghijk", want: "bj",
			fails: func(s string) bool { return strings.Contains(s, "b") && strings.Contains(s, "j") },
		},
		{
			name: "a step can go only after a later one", steps: "abc", want: "b",
			fails: func(s string) bool { return s == "abc" || s == "ab" || s == "b" },
		},
		{
			name: "a run is replaced", steps: "aabb", want: "Xbb",
			fails:   func(s string) bool { return s == "aabb" || s == "Xbb" },
			replace: func(before, _, after []byte) []byte { return slices.Concat(before, []byte("X"), after) },
		},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			fails := func(steps []byte) (bool, error) { return test.fails(string(steps)), nil }
			got, err := Shrinker[byte]{Fails: fails, Replace: test.replace}.Shrink([]byte(test.steps))
			if string(got) != test.want || err != nil {
				t.Errorf("got %q, %v; want %q", got, err, test.want)
			}
		})
	}
}

func TestShrinkKeepsItsProgressAfterAnError(t *testing.T) {
	stop := errors.New("stop")
	got, err := Shrinker[byte]{Fails: func(steps []byte) (bool, error) {
		if len(steps) < 2 {
			return false, stop
		}
		return true, nil
	}}.Shrink([]byte("abcd"))
	if string(got) != "cd" || !errors.Is(err, stop) {
		t.Errorf("got %q, %v; want cd and the error", got, err)
	}
}

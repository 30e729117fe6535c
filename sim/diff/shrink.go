package diff

import "slices"

// Shrinker cuts a failing sequence of steps down to those that the failure needs.
type Shrinker[Step any] struct {
	// Fails reports whether the steps still show the failure. An error ends the search.
	Fails func(steps []Step) (bool, error)
	// Replace may offer a shorter sequence to try when the failure does not show without cut, or return nil.
	// It is optional.
	Replace func(before, cut, after []Step) []Step
}

// Shrink takes steps that fail, and removes ever shorter runs of them, until no single step can go.
// The result may be empty. With an error it is the shortest failing sequence so far.
func (s Shrinker[Step]) Shrink(steps []Step) ([]Step, error) {
	for size := max(1, len(steps)/2); size > 0; {
		lengthBefore := len(steps)
		for start := 0; start < len(steps); {
			shorter, found, err := s.cut(steps, start, min(start+size, len(steps)))
			switch {
			case err != nil:
				return steps, err
			case found:
				steps = shorter
			default:
				start += size
			}
		}
		if size > 1 || len(steps) == lengthBefore {
			size /= 2
		}
	}
	return steps, nil
}

func (s Shrinker[Step]) cut(steps []Step, start, end int) (shorter []Step, fails bool, err error) {
	shorter = slices.Concat(steps[:start], steps[end:])
	fails, err = s.Fails(shorter)
	if fails || err != nil || s.Replace == nil {
		return shorter, fails, err
	}
	shorter = s.Replace(steps[:start], steps[start:end], steps[end:])
	if shorter == nil || len(shorter) >= len(steps) {
		return nil, false, nil
	}
	fails, err = s.Fails(shorter)
	return shorter, fails, err
}

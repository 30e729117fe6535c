package ui

import "sync"

const (
	// memoBytes is the size at which a memo starts afresh. It is enough for many frames.
	memoBytes = 1 << 20
	// memoEntryBytes is roughly what an entry takes besides its text.
	memoEntryBytes = 128
)

// memo remembers what a pure function made of texts. A frame repeats most of the one before, and styling, measuring
// and wrapping it all again would be most of its cost: scrolling through 1,000 items takes about 1.7 ms a key without
// it and 0.7 ms with it. The function that it returns is safe for concurrent use.
func memo[Option comparable, Result any](compute func(string, Option) Result) func(string, Option) Result {
	type question struct {
		text   string
		option Option
	}
	var mu sync.Mutex
	results, bytes := map[question]Result{}, 0
	return func(text string, option Option) Result {
		mu.Lock()
		result, known := results[question{text, option}]
		mu.Unlock()
		if known {
			return result
		}
		result = compute(text, option) // without the lock, so that a long text in a job does not hold up a frame
		mu.Lock()
		defer mu.Unlock()
		if bytes > memoBytes {
			clear(results)
			bytes = 0
		}
		results[question{text, option}] = result
		bytes += len(text) + memoEntryBytes
		return result
	}
}

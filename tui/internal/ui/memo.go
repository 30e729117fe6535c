package ui

import "sync"

// memo remembers what a pure function made of texts. A frame repeats most of the one before, and styling, measuring
// and wrapping it all again would be most of its cost: scrolling through 1,000 items takes
// about 1.7 ms a key without it and 0.7 ms with it. It is safe for concurrent use.
type memo[Option comparable, Result any] struct {
	compute func(string, Option) Result

	mu      sync.Mutex
	results map[memoKey[Option]]Result
	bytes   int
}

type memoKey[Option comparable] struct {
	text   string
	option Option
}

const (
	// memoBytes is the size at which a memo starts afresh. It is enough for many frames.
	memoBytes = 1 << 20
	// memoEntryBytes is roughly what an entry takes besides its text.
	memoEntryBytes = 128
)

func newMemo[Option comparable, Result any](compute func(string, Option) Result) *memo[Option, Result] {
	return &memo[Option, Result]{compute: compute, results: map[memoKey[Option]]Result{}}
}

func (m *memo[Option, Result]) get(text string, option Option) Result {
	key := memoKey[Option]{text, option}
	m.mu.Lock()
	result, known := m.results[key]
	m.mu.Unlock()
	if !known {
		// Without the lock, so that a long text in a job does not hold up a frame.
		result = m.compute(text, option)
		m.put(key, result)
	}
	return result
}

func (m *memo[Option, Result]) put(key memoKey[Option], result Result) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.bytes > memoBytes {
		clear(m.results)
		m.bytes = 0
	}
	m.results[key] = result
	m.bytes += len(key.text) + memoEntryBytes
}

package store

import (
	"github.com/cockroachdb/pebble/v2"
	"github.com/cockroachdb/pebble/v2/bloom"
)

func pebbleOptions(h *health, durable bool) *pebble.Options {
	options := &pebble.Options{
		// Pinned, so that a newer Pebble does not rewrite a store unasked.
		FormatMajorVersion: pebble.FormatColumnarBlocks,
		MemTableSize:       32 << 20,
		CacheSize:          192 << 20,
		// By default every second flush is merged into the tables below, which rewrites all ids.
		L0CompactionThreshold: 12,
		L0StopWritesThreshold: 40,
		Logger:                pebbleLogger{h},
		EventListener: &pebble.EventListener{
			BackgroundError: h.fail,
			DataCorruption:  func(info pebble.DataCorruptionInfo) { h.fail(info.Details) },
		},
	}
	if !durable {
		// The files are in memory already, and the cache holds the memtables too.
		options.MemTableSize, options.CacheSize = 6<<20, 20<<20
		// A compaction holds its tables twice, so there are none for a further level or for tombstones alone.
		options.LBaseMaxBytes = 512 << 20
		options.Experimental.TombstoneDenseCompactionThreshold = -1
	}
	options.Levels[0].FilterPolicy = bloom.FilterPolicy(10)
	options.Experimental.SpanPolicyFunc = endOfTable
	return options
}

// callsPerTable is how many journal entries a table holds at most.
const callsPerTable = 1 << 13

// endOfTable keeps the documents, and each stretch of the journal, in tables of their own. They are written once
// and in rising order, so a compaction of the ids or the lines then has no reason to rewrite them.
func endOfTable(first []byte) (pebble.SpanPolicy, []byte, error) {
	if len(first) == len(journalKey(0)) && first[0] == spaceJournal {
		return pebble.SpanPolicy{}, journalKey((numberAtEnd(first)/callsPerTable + 1) * callsPerTable), nil
	}
	for _, space := range [...]byte{spaceDocument + 1, spaceJournal} {
		if string(first) < string(space) {
			return pebble.SpanPolicy{}, key{space}, nil
		}
	}
	return pebble.SpanPolicy{}, nil, nil
}

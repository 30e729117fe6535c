package transfer

import (
	"context"
	"iter"

	"github.com/indexq/indexq/engine"
)

// ReadAhead reads records on a goroutine of its own, while the caller stores the earlier ones. When ctx ends it yields
// an error at once, even if the input, such as a pipe, is silent. The goroutine then ends with its current read.
func ReadAhead(ctx context.Context, records iter.Seq2[engine.Record, error]) iter.Seq2[engine.Record, error] {
	return func(yield func(engine.Record, error) bool) {
		ctx, stop := context.WithCancel(ctx)
		defer stop()
		const recordsAhead = 16 // few, because one may have 50 MB
		results := make(chan readResult, recordsAhead)
		go sendAll(ctx, records, results)
		for {
			var next readResult
			more := true
			select {
			case next, more = <-results:
			case <-ctx.Done():
			}
			// The end of ctx also closes results, which must not pass for the end of the input.
			if ctx.Err() != nil {
				yield(engine.Record{}, context.Cause(ctx))
				return
			}
			if !more || !yield(next.record, next.err) {
				return
			}
		}
	}
}

type readResult struct {
	record engine.Record
	err    error
}

func sendAll(ctx context.Context, records iter.Seq2[engine.Record, error], results chan<- readResult) {
	defer close(results)
	for record, err := range records {
		select {
		case results <- readResult{record, err}:
		case <-ctx.Done():
			return
		}
	}
}

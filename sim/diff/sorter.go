package diff

import (
	"cmp"
	"context"
	"iter"
	"os"
	"strings"

	"github.com/lanrat/extsort"
)

// sorter sorts rows of strings, column by column, in bounded memory. Add every row, read them once, and close it.
type sorter struct {
	ctx    context.Context
	cancel context.CancelFunc
	input  chan string
	output <-chan string
	errors <-chan error
	// stopped is closed when the sort takes no more input.
	stopped chan struct{}
}

// A row is joined with zero bytes, which sort first. These keep them out of the columns without changing the order.
var (
	escapeColumn   = strings.NewReplacer("\x00", "\x01\x01", "\x01", "\x01\x02")
	unescapeColumn = strings.NewReplacer("\x01\x01", "\x00", "\x01\x02", "\x01")
)

func newSorter(ctx context.Context) *sorter {
	const rowsInMemory = 25_000 // for each of the few chunks that are under way
	s := &sorter{input: make(chan string, 1000), stopped: make(chan struct{})}
	s.ctx, s.cancel = context.WithCancel(ctx)
	config := extsort.DefaultConfig()
	config.ChunkSize = rowsInMemory
	config.TempFilesDir = os.TempDir()
	sort, output, errors := extsort.Strings(s.input, config)
	s.output, s.errors = output, errors
	go func() {
		defer close(s.stopped)
		sort.Sort(s.ctx)
	}()
	return s
}

func (s *sorter) add(columns ...string) error {
	size := len(columns)
	for _, column := range columns {
		size += len(column)
	}
	var row strings.Builder
	row.Grow(size)
	for i, column := range columns {
		if i > 0 {
			row.WriteByte(0)
		}
		row.WriteString(escapeColumn.Replace(column))
	}
	if len(s.input) < cap(s.input) {
		s.input <- row.String() // there is no other sender, so this cannot block, and it costs far less than a select
		return nil
	}
	select {
	case s.input <- row.String():
		return nil
	case <-s.stopped:
		return cmp.Or(<-s.errors, s.ctx.Err())
	}
}

func (s *sorter) rows() iter.Seq2[[]string, error] {
	return func(yield func([]string, error) bool) {
		close(s.input)
		for row := range s.output {
			columns := strings.Split(row, "\x00")
			if strings.Contains(row, "\x01") {
				for i := range columns {
					columns[i] = unescapeColumn.Replace(columns[i])
				}
			}
			if !yield(columns, nil) {
				return
			}
		}
		if err := cmp.Or(<-s.errors, s.ctx.Err()); err != nil {
			yield(nil, err)
		}
	}
}

// close returns when the temporary file is gone.
func (s *sorter) close() {
	s.cancel()
	for range s.output {
	}
}

package transfer_test

import (
	"context"
	"io"
	"strings"
	"testing"

	"github.com/indexq/indexq/engine/queue"
	"github.com/indexq/indexq/engine/transfer"
)

func TestReadAheadKeepsOrderAndErrors(t *testing.T) {
	direct, ahead := newStore(t), newStore(t)
	direct.do(importing(numbered(100)))
	c := importing(numbered(100))
	c.Records = transfer.ReadAhead(t.Context(), c.Records)
	ahead.do(c)
	equal(t, "export", ahead.export(), direct.export())

	c.Records = transfer.ReadAhead(t.Context(), importing(numbered(100)+"?").Records)
	entry, err := ahead.Engine.Do(c)
	must(t, err)
	holds(t, entry.Refusal, "record 101")
}

func TestCancellingAnImportFromASilentPipeTakesItBack(t *testing.T) {
	silent, writer := io.Pipe()
	defer writer.Close()
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	go func() {
		_, _ = io.Copy(writer, strings.NewReader(numbered(3000)))
		cancel()
	}()
	s := newStore(t)
	entry, err := s.Engine.Do(queue.Call{
		Op:      queue.OpImport,
		Records: transfer.ReadAhead(ctx, transfer.Import{}.Records(silent)),
	})
	must(t, err)
	holds(t, entry.Refusal, "canceled")
	equal(t, "export", s.export(), "")
}

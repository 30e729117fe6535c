package rest

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/indexq/indexq/engine/cloudsearch"
	"github.com/indexq/indexq/engine/internal/convert"
	"github.com/indexq/indexq/engine/queue"
)

func TestPolledItemsEqualTheirMessages(t *testing.T) {
	texts := []string{"", "", "a", "docs/a b", `"\`, "<&>\u2028", "\x00\x1b\n", "odd\xff", "ü❤️"}
	for seed := range uint64(200) {
		random := rand.New(rand.NewPCG(seed, 0))
		pick := func() string { return texts[random.IntN(len(texts))] }
		changes := make([]queue.Change, random.IntN(4))
		var want cloudsearch.ListItemsResponse
		for i := range changes {
			changes[i].After = queue.Item{
				Source:  pick(),
				ID:      pick(),
				Queue:   "q" + pick(),
				Status:  queue.Statuses()[random.IntN(len(queue.Statuses()))],
				Version: pick(),
				Payload: pick(),
				Hashes:  queue.Hashes{Content: pick(), Metadata: pick(), Data: pick()},
				Errors:  make([]queue.RepositoryError, random.IntN(5)/4),
			}
			want.Items = append(want.Items, convert.Queued(&changes[i].After))
		}
		got := polledItems(changes)
		equal(t, fmt.Sprint("seed ", seed), parsed[any](t, string(got)), parsed[any](t, string(cloudsearch.Marshal(want))))
	}
}

func TestOperationsEqualTheirMessages(t *testing.T) {
	for _, done := range []bool{false, true} {
		operation := cloudsearch.Operation{Name: "operations/212", Done: done}
		if done {
			operation.Response = &cloudsearch.OperationResponse{Type: "type.googleapis.com/google.protobuf.Empty"}
		}
		want := cloudsearch.Marshal(operation)
		equal(t, fmt.Sprint("done=", done), string(operationOf(212, done)), string(want))
	}
}

package rest

import (
	"encoding/json"
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/anishathalye/porcupine"

	"github.com/indexq/indexq/engine/cloudsearch"
)

var seeds = flag.Int("seeds", 4, "how many random runs to make")

// move is a call of the model: push, modify, index or poll.
type move struct {
	op, id string
	n      int // a version, or a limit
}

type modelItem struct {
	id, status string
	version    int
	reserved   bool
}

// play is the queue with one label and no clock. Its state is the line, front first.
func play(line []modelItem, m move) (after []modelItem, answer string) {
	line = slices.Clone(line)
	if m.op == "poll" {
		var polled []string
		for _, status := range []string{"MODIFIED", "NEW_ITEM", "ACCEPTED"} {
			for i, it := range line {
				if it.status == status && !it.reserved && len(polled) < m.n {
					line[i].reserved, polled = true, append(polled, it.id+":"+status)
				}
			}
		}
		return line, strings.Join(polled, " ")
	}
	it, i := modelItem{
		id:     m.id,
		status: "NEW_ITEM",
	}, slices.IndexFunc(
		line,
		func(it modelItem) bool { return it.id == m.id },
	)
	if i >= 0 {
		it = line[i]
	}
	switch {
	case m.op == "index" && m.n <= it.version:
		return line, "FAILED_PRECONDITION"
	case m.op == "index":
		it, answer = modelItem{id: m.id, status: "ACCEPTED", version: m.n}, "done"
	case i < 0:
		answer = "NEW_ITEM"
	case m.op == "modify" && it.status != "MODIFIED":
		it.status, answer = "MODIFIED", "MODIFIED"
	default:
		return line, it.status
	}
	return append(slices.DeleteFunc(line, func(old modelItem) bool { return old.id == m.id }), it), answer
}

var queueModel = porcupine.Model{
	Init: func() any { return []modelItem{} },
	Step: func(state, input, output any) (bool, any) {
		after, answer := play(state.([]modelItem), input.(move))
		return answer == output, after
	},
	Equal: func(a, b any) bool { return slices.Equal(a.([]modelItem), b.([]modelItem)) },
}

// play makes the move over HTTP, and words the answer as the model does.
func (r *rig) play(m move) string {
	line, body := "POST "+items+"/"+m.id+":push", `{}`
	switch m.op {
	case "modify":
		body = `{"item":{"type":"MODIFIED"}}`
	case "index":
		line, body = "POST "+items+"/"+m.id+":index", fmt.Sprintf(
			`{"mode":"SYNCHRONOUS","item":{"acl":{},"version":%s}}`,
			cloudsearch.Marshal(fmt.Appendf(nil, "%04d", m.n)),
		)
	case "poll":
		line, body = "POST "+items+":poll", fmt.Sprintf(`{"limit":%d}`, m.n)
	}
	var got struct {
		errorResponse
		cloudsearch.ListItemsResponse
		Status cloudsearch.ItemStatus
		Done   bool
	}
	if answer := r.send(line, body); json.Unmarshal([]byte(answer.body), &got) != nil {
		return answer.body
	}
	if got.Done {
		return "done"
	}
	var polled []string
	for _, it := range got.Items {
		polled = append(polled, strings.TrimPrefix(it.Name, "datasources/s/items/")+":"+string(it.Status.Code))
	}
	return got.Error.Status + string(got.Status.Code) + strings.Join(polled, " ")
}

// race lets clients make random moves at once. A counter orders calls and returns.
func race(seed int, play func(client int, m move) string) []porcupine.Operation {
	const clients, moves = 4, 40
	history := make([]porcupine.Operation, clients*moves)
	var ticks atomic.Int64
	var running sync.WaitGroup
	for client := range clients {
		running.Go(func() {
			random := rand.New(rand.NewPCG(uint64(seed), uint64(client)))
			for i := range moves {
				m := move{
					[]string{"push", "modify", "index", "poll"}[random.IntN(4)],
					fmt.Sprint(random.IntN(5)),
					1 + random.IntN(3),
				}
				if m.op == "index" {
					m.n += i
				}
				called := ticks.Add(1)
				answer := play(client, m)
				history[client*moves+i] = porcupine.Operation{
					ClientId: client,
					Input:    m,
					Call:     called,
					Output:   answer,
					Return:   ticks.Add(1),
				}
			}
		})
	}
	running.Wait()
	return history
}

func TestLinearizable(t *testing.T) {
	for seed := range *seeds {
		t.Run(fmt.Sprintf("seed=%d", seed), func(t *testing.T) {
			r := newRig(t)
			if history := race(
				seed,
				func(_ int, m move) string { return r.play(m) },
			); !porcupine.CheckOperations(
				queueModel,
				history,
			) {
				t.Errorf(
					"no order explains %v\nrepeat with: go test ./engine/rest -run '%s$' -seeds %d -count 100",
					history,
					t.Name(),
					seed+1,
				)
			}
		})
	}
}

func TestTheCheckerCanFail(t *testing.T) {
	for second, want := range map[string]bool{"": true, "a:NEW_ITEM": false} {
		equal(t, "a second poller that gets "+second, porcupine.CheckOperations(queueModel, []porcupine.Operation{
			{Input: move{"push", "a", 0}, Output: "NEW_ITEM", Call: 1, Return: 2},
			{Input: move{"poll", "", 1}, Output: "a:NEW_ITEM", Call: 3, Return: 5},
			{Input: move{"poll", "", 1}, Output: second, Call: 4, Return: 6, ClientId: 1},
		}), want)
	}
	replicas := []*rig{newRig(t), newRig(t)}
	if porcupine.CheckOperations(
		queueModel,
		race(0, func(client int, m move) string { return replicas[client%2].play(m) }),
	) {
		t.Error("two stores that share nothing passed for one")
	}
}

func TestNoItemGoesToTwoPollers(t *testing.T) {
	const total, pollers = 300, 8
	r := newRig(t)
	fillWith(t, r.engine, total)
	got := make([][]string, pollers)
	var running sync.WaitGroup
	for i := range pollers {
		running.Go(func() {
			for range total / pollers / 2 { // together they ask for more than there is
				got[i] = append(got[i], strings.Fields(r.play(move{op: "poll", n: 3}))...)
			}
		})
	}
	running.Wait()
	all := slices.Sorted(slices.Values(slices.Concat(got...)))
	equal(t, "items handed out", len(all), total)
	equal(t, "different items", len(slices.Compact(all)), total)
}

package rest

import (
	"fmt"
	"testing"

	"github.com/indexq/indexq/engine/queue"
)

func TestErrorShape(t *testing.T) {
	got := newRig(t).send("POST "+items+":poll", `{"x":1}`)
	equal(t, "type", got.header.Get("Content-Type"), "application/json; charset=UTF-8")
	equal(t, "body", got.body, `{"error":{"code":400,"message":"unknown field \"x\"","status":"INVALID_ARGUMENT",`+
		`"errors":[{"message":"unknown field \"x\"","domain":"global","reason":"badRequest"}]}}`)
}

func TestEveryCodeHasAStatus(t *testing.T) {
	var statuses []int
	for code := queue.InvalidArgument; code.Valid(); code++ {
		statuses = append(statuses, refused(queue.Refusef(code, "no"), 0).status)
	}
	equal(t, "statuses", statuses, []int{400, 404, 400, 403, 429, 499, 500, 501, 503, 401, 409, 502, 504, 500})
}

func TestTheJournalGivesTheAnswerAgain(t *testing.T) {
	r := newRig(t)
	for _, line := range []string{"POST " + items + "/a:push", "GET " + items + "/a", "POST " + items + ":poll",
		"GET " + items, "POST " + items + ":deleteQueueItems", "GET " + items + "/a", "GET /nowhere"} {
		t.Run(line, func(t *testing.T) {
			got := r.send(line, "")
			equal(t, line, fmt.Sprint(Answer(r.last())), fmt.Sprint(got.status, got.body))
		})
	}
	r.push("typed")
	status, _ := Answer(r.last())
	equal(t, "status of a command", status, 0)
}

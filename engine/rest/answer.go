package rest

import (
	"cmp"
	"io"
	"net/http"
	"strconv"
	"time"

	"github.com/indexq/indexq/engine/cloudsearch"
	"github.com/indexq/indexq/engine/faults"
	"github.com/indexq/indexq/engine/queue"
)

const jsonType = "application/json; charset=UTF-8"

// reply is the answer to a request or to a part of a batch.
type reply struct {
	status      int
	body        []byte
	stream      func(io.Writer) error // if set, writes the body
	contentType string                // empty for JSON
	drop        bool                  // close the connection instead of answering
	killed      bool                  // a fault has killed the client, so the rest of its batch does not run
}

func (r reply) send(w http.ResponseWriter) {
	if r.drop {
		panic(http.ErrAbortHandler)
	}
	w.Header().Set("Content-Type", cmp.Or(r.contentType, jsonType))
	if r.stream == nil {
		w.Header().Set("Content-Length", strconv.Itoa(len(r.body))) // which spares a long answer its chunks
	}
	w.WriteHeader(r.status)
	if r.stream == nil {
		_, _ = deadlineWriter{w}.Write(r.body) // a client that has left needs no answer
	} else if r.stream(deadlineWriter{w}) != nil {
		panic(http.ErrAbortHandler) // the client must not take a part for the whole
	}
}

// deadlineWriter gives a client transferTimeout for each write. A deadline for the whole request would not do,
// because a breakpoint may hold it for hours, and a stream may be of any length.
type deadlineWriter struct{ http.ResponseWriter }

func (w deadlineWriter) Write(p []byte) (int, error) {
	_ = http.NewResponseController(w.ResponseWriter).SetWriteDeadline(time.Now().Add(transferTimeout))
	return w.ResponseWriter.Write(p)
}

type errorResponse struct {
	Error errorStatus `json:"error"`
}

// errorStatus is also the error of an operation, which has only a code and a message.
type errorStatus struct {
	Code    int           `json:"code"`
	Message string        `json:"message"`
	Status  string        `json:"status,omitempty"`
	Errors  []errorDetail `json:"errors,omitempty"`
}

type errorDetail struct {
	Message string `json:"message"`
	Domain  string `json:"domain"`
	Reason  string `json:"reason"`
}

// refused writes a refusal in Google's form. A status of 0 is that of the refusal's code.
func refused(r *queue.Refusal, status int) reply {
	usual, reason := r.Code.OverHTTP()
	body := errorStatus{cmp.Or(status, usual), r.Message, r.Code.String(), []errorDetail{{r.Message, "global", reason}}}
	return reply{status: body.Code, body: cloudsearch.Marshal(errorResponse{body})}
}

func storeFailed(err error) reply { return refused(queue.Refusef(queue.Unavailable, "%v", err), 0) }

// Answer returns the status and the body with which a journalled request was
// answered, less any document. For a call that was no request, they are 0 and "".
func Answer(e queue.Entry) (status int, body string) {
	if !e.Call.OverHTTP() {
		return 0, ""
	}
	r := replyTo(&e, []byte(e.Call.Wire.Answer))
	return r.status, string(r.body)
}

// replyTo works out the answer from the journal's entry, so that the journal need not keep it.
func replyTo(e *queue.Entry, prepared []byte) reply {
	wire := e.Call.Wire
	r, done := reply{status: http.StatusOK}, wire.UnfinishedUntil == 0
	switch op := e.Call.Op; {
	case e.Refusal != nil && !faults.FailedByOperation(e):
		return refused(refusalOnWire(e), wire.Status)
	case op == queue.OpRequest && (done || wire.Route == routeOperation): // any other is a late write
		r.body = prepared
	case op == queue.OpPush:
		r.body = cloudsearch.Marshal(e.Changes[0].After.Queued())
	case op == queue.OpGet:
		r.body = cloudsearch.Marshal(e.Found.Returned(e.Document))
	case op == queue.OpPoll:
		polled := make([]cloudsearch.Item, len(e.Changes))
		for i := range polled {
			polled[i] = e.Changes[i].After.Queued()
		}
		r.body = cloudsearch.Marshal(cloudsearch.ListItemsResponse{Items: polled})
	case e.Call.ValidateOnly:
		r.body = operation(0, done, nil)
	default:
		r.body = operation(e.Seq, done, e.Refusal)
	}
	return r
}

// operation is named by the number of its call, or by 0 if there was nothing to do. It shows its result only once it is
// done.
func operation(seq uint64, done bool, failure *queue.Refusal) []byte {
	var answer struct {
		cloudsearch.Operation
		Error *errorStatus `json:"error,omitempty"`
	}
	answer.Name, answer.Done = "operations/"+strconv.FormatUint(seq, 10), done
	if done && failure != nil {
		answer.Error = &errorStatus{Code: rpcCodes[failure.Code], Message: failure.Message}
	} else if done {
		answer.Response = &cloudsearch.OperationResponse{Type: "type.googleapis.com/google.protobuf.Empty"}
	}
	return cloudsearch.Marshal(&answer)
}

// rpcCodes holds the numbers in google.rpc.Code of the errors that an operation can end in.
var rpcCodes = map[queue.Code]int{
	queue.InvalidArgument: 3, queue.NotFound: 5, queue.FailedPrecondition: 9, queue.Internal: 13,
}

// refusalOnWire gives a stale delete production's words, which connectors look for. The journal keeps the versions.
func refusalOnWire(e *queue.Entry) *queue.Refusal {
	if e.Call.Op == queue.OpDelete && e.Refusal.Code == queue.FailedPrecondition {
		return queue.Refusef(queue.FailedPrecondition, "Stale version number specified.")
	}
	return e.Refusal
}

package rest

import (
	"cmp"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"time"

	"github.com/indexq/indexq/engine/cloudsearch"
	"github.com/indexq/indexq/engine/faults"
	"github.com/indexq/indexq/engine/internal/convert"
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

type errorStatus struct {
	Code    int           `json:"code"`
	Message string        `json:"message"`
	Status  string        `json:"status"`
	Errors  []errorDetail `json:"errors"`
}

type errorDetail struct {
	Message string `json:"message"`
	Domain  string `json:"domain"`
	Reason  string `json:"reason"`
}

// FAILED_PRECONDITION is not a 409, which the Connector SDK would retry.
var httpErrors = map[queue.Code]struct {
	status int
	reason string
}{
	queue.InvalidArgument:    {http.StatusBadRequest, "badRequest"},
	queue.NotFound:           {http.StatusNotFound, "notFound"},
	queue.FailedPrecondition: {http.StatusBadRequest, "failedPrecondition"},
	queue.PermissionDenied:   {http.StatusForbidden, "forbidden"},
	queue.ResourceExhausted:  {http.StatusTooManyRequests, "rateLimitExceeded"},
	queue.Cancelled:          {499, "cancelled"},
	queue.Internal:           {http.StatusInternalServerError, "backendError"},
	queue.Unimplemented:      {http.StatusNotImplemented, "notImplemented"},
	queue.Unavailable:        {http.StatusServiceUnavailable, "backendError"},
	queue.Unauthenticated:    {http.StatusUnauthorized, "authError"},
	queue.Aborted:            {http.StatusConflict, "aborted"},
	queue.BadGateway:         {http.StatusBadGateway, "backendError"},
	queue.DeadlineExceeded:   {http.StatusGatewayTimeout, "backendError"},
	queue.Unknown:            {http.StatusInternalServerError, "backendError"},
}

// refused writes a refusal in Google's form. A status of 0 is that of the refusal's code.
func refused(r *queue.Refusal, status int) reply {
	usual := httpErrors[r.Code]
	status = cmp.Or(status, usual.status, http.StatusInternalServerError)
	body := errorResponse{errorStatus{
		Code:    status,
		Message: r.Message,
		Status:  r.Code.String(),
		Errors:  []errorDetail{{Message: r.Message, Domain: "global", Reason: usual.reason}},
	}}
	return reply{status: status, body: cloudsearch.Marshal(body)}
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
	if faults.FailedByOperation(e) {
		return reply{status: http.StatusOK, body: failedOperation(e.Seq, e.Refusal, e.Call.Wire.UnfinishedUntil == 0)}
	}
	if e.Refusal != nil {
		return refused(refusalOnWire(e), e.Call.Wire.Status)
	}
	r := reply{status: http.StatusOK}
	switch e.Call.Op {
	case queue.OpRequest:
		r.body = prepared
		if wire := e.Call.Wire; wire.UnfinishedUntil != 0 && wire.Route != RouteOperation { // a late write
			r.body = operationOf(e.Seq, false)
		}
	case queue.OpPush:
		r.body = appendQueued(make([]byte, 0, usualItemSize), &e.Changes[0].After)
	case queue.OpGet:
		r.body = cloudsearch.Marshal(convert.Returned(e.Found, e.Document))
	case queue.OpPoll:
		r.body = polledItems(e.Changes)
	default:
		seq := e.Seq
		if e.Call.ValidateOnly {
			seq = 0
		}
		r.body = operationOf(seq, e.Call.Wire.UnfinishedUntil == 0)
	}
	return r
}

// failedOperation shows its error only once it is done.
func failedOperation(seq uint64, r *queue.Refusal, done bool) []byte {
	if !done {
		return operationOf(seq, false)
	}
	return fmt.Appendf(nil, `{"name":"operations/%d","done":true,"error":{"code":%d,"message":%s}}`,
		seq, rpcCodes[r.Code], cloudsearch.Marshal(r.Message))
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

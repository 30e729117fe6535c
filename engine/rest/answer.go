package rest

import (
	"net/http"

	"github.com/indexq/indexq/engine"
)

// reply is the answer to a request or to a part of a batch.
type reply struct {
	status int
	body   []byte
	drop   bool // close the connection instead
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
var httpErrors = [...]struct {
	status int
	reason string
}{
	engine.InvalidArgument:    {http.StatusBadRequest, "badRequest"},
	engine.NotFound:           {http.StatusNotFound, "notFound"},
	engine.FailedPrecondition: {http.StatusBadRequest, "failedPrecondition"},
	engine.PermissionDenied:   {http.StatusForbidden, "forbidden"},
	engine.ResourceExhausted:  {http.StatusTooManyRequests, "rateLimitExceeded"},
	engine.Cancelled:          {499, "cancelled"},
	engine.Internal:           {http.StatusInternalServerError, "backendError"},
	engine.Unimplemented:      {http.StatusNotImplemented, "notImplemented"},
	engine.Unavailable:        {http.StatusServiceUnavailable, "backendError"},
}

func refused(r *engine.Refusal) reply {
	e := httpErrors[r.Code]
	status := errorStatus{e.status, r.Message, r.Code.String(), []errorDetail{{r.Message, "global", e.reason}}}
	return reply{status: e.status, body: marshal(errorResponse{status})}
}

func storeFailed(err error) reply { return refused(engine.Refusef(engine.Unavailable, "%v", err)) }

// Answer returns the status and the body with which a journalled request was
// answered, less any document. For a call that was no request, they are 0 and "".
func Answer(e engine.Entry) (status int, body string) {
	if e.Call.Wire == nil {
		return 0, ""
	}
	r := replyTo(e, []byte(e.Call.Wire.Answer))
	return r.status, string(r.body)
}

func replyTo(e engine.Entry, prepared []byte) reply {
	if e.Refusal != nil {
		return refused(e.Refusal)
	}
	r := reply{status: http.StatusOK}
	switch e.Call.Op {
	case engine.OpRequest:
		r.body = prepared
	case engine.OpPush:
		r.body = marshal(queued(e.Changes[0].After))
	case engine.OpGet:
		r.body = marshal(whole(*e.Found, e.Document))
	case engine.OpPoll:
		var polled listItemsResponse
		for _, c := range e.Changes {
			polled.Items = append(polled.Items, queued(c.After))
		}
		r.body = marshal(polled)
	default:
		r.body = operationOf(e.Seq, e.Call.Wire.Answer != unfinished)
	}
	return r
}

// unfinished marks, as a sweep's Wire.Answer, that a fault kept its operation open.
const unfinished = "unfinished"

package debugger

import (
	"cmp"
	"fmt"
	"net/http"
	"strconv"
	"strings"

	"github.com/indexq/indexq/engine"
)

// The faults that refuse a call with an HTTP status.
const (
	Fault429    FaultKind = 0
	Fault500    FaultKind = 1
	Fault503    FaultKind = 2
	FaultStatus FaultKind = 8 // the status is Fault.Status
)

var anyStatus = kind{
	name:    "STATUS",
	help:    "Refuse the call with any HTTP status from 400 to 599, such as 400, 401 or 502.",
	refusal: func(f Fault) *engine.Refusal { return statusRefusal(cmp.Or(f.Status, http.StatusServiceUnavailable)) },
}

func fixedStatus(status int) kind {
	return kind{
		name:    strconv.Itoa(status),
		help:    fmt.Sprintf("Refuse the call with %d %s.", status, http.StatusText(status)),
		refusal: func(Fault) *engine.Refusal { return statusRefusal(status) },
	}
}

var statusCodes = map[int]engine.Code{
	http.StatusBadRequest:          engine.InvalidArgument,
	http.StatusForbidden:           engine.PermissionDenied,
	http.StatusNotFound:            engine.NotFound,
	http.StatusTooManyRequests:     engine.ResourceExhausted,
	499:                            engine.Cancelled,
	http.StatusInternalServerError: engine.Internal,
	http.StatusNotImplemented:      engine.Unimplemented,
	http.StatusBadGateway:          engine.BadGateway,
	http.StatusGatewayTimeout:      engine.DeadlineExceeded,
	http.StatusUnauthorized:        engine.Unauthenticated,
	http.StatusConflict:            engine.Aborted,
	http.StatusServiceUnavailable:  engine.Unavailable,
}

func statusRefusal(status int) *engine.Refusal {
	message := cmp.Or(strings.ToLower(http.StatusText(status)), fmt.Sprint("status ", status))
	switch status {
	case http.StatusInternalServerError:
		message = "internal error"
	case http.StatusServiceUnavailable:
		message = "the service is unavailable"
	}
	return engine.Refusef(cmp.Or(statusCodes[status], engine.Unknown), "%s (injected by indexq)", message)
}

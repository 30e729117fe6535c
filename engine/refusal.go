package engine

import "fmt"

// Code says why a call was refused. The values are stored: add only at the end.
type Code uint8

// The codes, with Google's names. The rules use the first three refusals.
const (
	OK Code = iota
	InvalidArgument
	NotFound
	FailedPrecondition
	PermissionDenied
	ResourceExhausted
	Cancelled
	Internal
	Unimplemented
	Unavailable
	Unauthenticated
	Aborted
	BadGateway // HTTP 502, for which Google has no code
	DeadlineExceeded
	Unknown
)

var codeNames = [...]string{
	"OK", "INVALID_ARGUMENT", "NOT_FOUND", "FAILED_PRECONDITION", "PERMISSION_DENIED", "RESOURCE_EXHAUSTED",
	"CANCELLED", "INTERNAL", "UNIMPLEMENTED", "UNAVAILABLE", "UNAUTHENTICATED", "ABORTED", "BAD_GATEWAY",
	"DEADLINE_EXCEEDED", "UNKNOWN",
}

func (c Code) String() string { return enumName("Code", codeNames[:], c) }

// Valid reports whether c is one of the codes.
func (c Code) Valid() bool { return int(c) < len(codeNames) }

// Refusal is the answer to a call that changed nothing because it was not allowed.
type Refusal struct {
	Code    Code
	Message string
}

func (r *Refusal) Error() string { return r.Message }

// Refusef builds a Refusal.
func Refusef(code Code, format string, args ...any) *Refusal {
	return &Refusal{code, fmt.Sprintf(format, args...)}
}

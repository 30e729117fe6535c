package engine

import "time"

// Wire is what the journal keeps of how a call arrived and what befell it on
// the way. A simulated call may have one too, with no Method.
type Wire struct {
	Method, URL string
	Body        string
	// Answer is the answer's text, where the entry does not imply it. Note says
	// in words what a fault or a breakpoint did. Both are for display only.
	Answer string
	Note   string

	Route   string    // the name of the route, such as list or schema
	Arrived time.Time // in real time; only a server sets it

	Held     bool   // a breakpoint held the call
	Fault    string // the name of the last fault that struck the call
	Injected bool   // a fault or the user refused the call, and no rule did
	Status   int    // the HTTP status that a fault chose; 0 for that of the refusal's code
	Dropped  bool   // the caller never got the answer
	// UnfinishedUntil, if set, is when the call's operation is done at last.
	UnfinishedUntil Time
}

// Facts returns the call's Wire, or the zero Wire if it has none.
func (c Call) Facts() Wire {
	if c.Wire == nil {
		return Wire{}
	}
	return *c.Wire
}

// OverHTTP reports whether the call came as an HTTP request.
func (c Call) OverHTTP() bool { return c.Wire != nil && c.Wire.Method != "" }

// Name returns what the call is known as: the name of its Op or, for a request
// that has no Op of its own, the name of its route.
func (c Call) Name() string {
	if c.Op == OpRequest && c.Wire != nil && c.Wire.Route != "" {
		return c.Wire.Route
	}
	return c.Op.String()
}

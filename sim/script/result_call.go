package script

import (
	"time"

	"github.com/indexq/indexq/engine"
)

// Call is a journal entry in a Result.
type Call struct {
	Seq       uint64    `json:"seq"`
	At        time.Time `json:"at"`
	Connector string    `json:"connector,omitempty"`
	Source    string    `json:"source,omitempty"`
	Op        string    `json:"op"`
	// Route names the HTTP route, such as list or schema.
	Route   string   `json:"route,omitempty"`
	ID      string   `json:"id,omitempty"`
	Queue   string   `json:"queue,omitempty"`
	Method  string   `json:"method,omitempty"`
	URL     string   `json:"url,omitempty"`
	OK      bool     `json:"ok"`
	Error   string   `json:"error,omitempty"`
	Message string   `json:"message,omitempty"`
	Rules   []string `json:"rules"`
	Count   int      `json:"count,omitempty"`
}

func callOf(e engine.Entry) Call {
	wire := e.Call.Facts()
	c := Call{
		Seq:       e.Seq,
		At:        e.At.UTC(),
		Connector: e.Call.Connector,
		Source:    e.Call.Source,
		Op:        e.Call.Op.String(),
		Route:     wire.Route,
		ID:        e.Call.ID,
		Queue:     e.Call.Queue,
		Method:    wire.Method,
		URL:       wire.URL,
		OK:        e.Refusal == nil,
		Rules:     e.RuleIDs(),
		Count:     e.Count,
	}
	if e.Refusal != nil {
		c.Error = e.Refusal.Code.String()
		c.Message = e.Refusal.Message
	}
	return c
}

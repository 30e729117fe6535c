package harness

import (
	"errors"
	"fmt"
	"path/filepath"
	"sync"

	"github.com/indexq/indexq/engine/rest"
	"github.com/indexq/indexq/sim/harness/internal/process"
)

// State says whether an attached connector runs.
type State uint8

// The states.
const (
	NotStarted State = iota
	Running
	Exited  // by itself
	Stopped // by Stop, or by a fault that kills it
)

// Status is what an attached connector is doing.
type Status struct {
	State State
	Exit  int // the exit status of the last run that ended
	Runs  int // how often it has been started
}

func (s Status) String() string {
	switch s.State {
	case Running:
		return "running"
	case Exited:
		return fmt.Sprint("exited with status ", s.Exit)
	case Stopped:
		return "stopped"
	}
	return "not started"
}

// Connector is a command that a person starts and stops. It is safe for concurrent use.
type Connector struct {
	workspace *workspace
	command   process.Command
	output    tail

	mu       sync.Mutex // guards the rest
	status   Status
	changes  uint64 // of the status
	process  *process.Process
	recorded chan struct{} // closed when the status shows the end of that process
	stopping bool
	closed   bool
}

// Attach prepares a command to run against the server at url, with the variables that Exec gives it.
// It does not start the command. Close the Connector when done.
func Attach(args []string, url string, keepCredentials bool) (*Connector, error) {
	w, err := newWorkspace(keepCredentials)
	if err != nil {
		return nil, err
	}
	connection, err := w.connect(w.Dir, url, filepath.Join(w.Dir, "state"), true)
	if err != nil {
		return nil, errors.Join(err, w.Close())
	}
	c := &Connector{workspace: w}
	c.command = process.Command{Args: args, Env: connection.env, Output: &c.output}
	return c, nil
}

// ServerOptions make the server at the url the connector's proxy.
func (c *Connector) ServerOptions() rest.Options {
	return rest.Options{Proxy: c.workspace.credentials, Tunnel: c.workspace.tunnel}
}

// Start starts a run, and returns at once.
func (c *Connector) Start() error {
	c.mu.Lock()
	defer c.mu.Unlock()
	switch {
	case c.closed:
		return errors.New("the connector has been detached")
	case c.status.State == Running:
		return errors.New("the connector is running already")
	}
	p, err := c.workspace.Start(c.command)
	if err != nil {
		return err
	}
	c.process = p
	c.recorded = make(chan struct{})
	c.stopping = false
	c.status.State = Running
	c.status.Runs++
	c.changes++
	go c.recordEnd(p, c.recorded)
	return nil
}

func (c *Connector) recordEnd(p *process.Process, recorded chan<- struct{}) {
	defer close(recorded)
	exit := p.Wait()
	c.mu.Lock()
	defer c.mu.Unlock()
	c.status.State = Exited
	if c.stopping {
		c.status.State = Stopped
	}
	c.status.Exit = exit.Status
	c.changes++
}

// Stop ends the run and all that it started, if there is one. It may wait two seconds for a clean exit.
func (c *Connector) Stop() { c.end((*process.Process).Stop) }

// Kill is Stop as kill -9 does it. Give it to the debugger's OnKill.
func (c *Connector) Kill() { c.end((*process.Process).Kill) }

func (c *Connector) end(how func(*process.Process) process.Exit) {
	c.mu.Lock()
	p, recorded := c.process, c.recorded
	c.stopping = true
	c.mu.Unlock()
	if p != nil {
		how(p)
		<-recorded
	}
}

// Close stops the run, and removes the connector's temporary files.
func (c *Connector) Close() error {
	c.mu.Lock()
	already := c.closed
	c.closed = true
	c.mu.Unlock()
	if already {
		return nil
	}
	c.Stop()
	return c.workspace.Close()
}

// Status returns what the connector is doing.
func (c *Connector) Status() Status {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.status
}

// Output returns the last n lines that the runs have printed, made safe for a terminal.
func (c *Connector) Output(n int) []string { return c.output.lines(n) }

// Version rises when the Status or the Output changes.
func (c *Connector) Version() uint64 {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.changes + c.output.size()
}

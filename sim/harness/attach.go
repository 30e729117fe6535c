package harness

import (
	"cmp"
	"context"
	"errors"
	"net"
	"sync"

	"github.com/indexq/indexq/sim/app"
)

// Connector is a command under a person's hand. They can run it on their own store (byhand.go), test it, and play the
// story of a failure again (replay.go). It does one of these at a time, and each request ends the one before.
//
// Its methods are safe for concurrent use, and only Close waits.
type Connector struct {
	options Options
	own     *ownStore
	changed chan struct{}

	ctx     context.Context
	close   context.CancelFunc
	working sync.WaitGroup

	turn   sync.Mutex     // held by the job under way, which alone uses these
	tested bool           // a test has been started
	story  *story         // on screen, or nil
	stores []func() error // close the stores of the stories

	mu        sync.Mutex // guards the rest
	status    Status
	cancelJob context.CancelFunc
	jobs      int // under way or waiting
}

// Mode says what a Connector is used for.
type Mode uint8

// The modes.
const (
	ByHand    Mode = iota // it runs on the user's own store
	UnderTest             // it runs through seeds, and through the story of a failure
)

// Status is what a Connector is doing. It is a copy, whose slices are never changed.
type Status struct {
	// Version rises with each change.
	Version uint64
	Mode    Mode
	Busy    bool
	// Runs are those on the user's own store.
	Runs []Run
	Test TestStatus
	// Story is the one that was played last, or nil.
	Story *Story
	// Problem is why the last request could not be carried out.
	Problem error
}

// Attach serves a store on a listener, which it takes over. It does not start the command. Close the Connector.
func Attach(a *app.App, listener net.Listener, o Options) (*Connector, error) {
	watched, err := newWatcher(o.Watch)
	var own *ownStore
	err = cmp.Or(err, o.validate())
	if err == nil {
		own, err = newOwnStore(a, listener, o)
	}
	if err != nil {
		_ = listener.Close() // it may be closed already
		return nil, err
	}
	c := &Connector{options: o, own: own, changed: make(chan struct{}, 1), cancelJob: func() {}}
	c.ctx, c.close = context.WithCancel(context.Background())
	c.working.Go(func() { own.followSample(c.ctx) })
	if len(o.Watch) > 0 {
		c.working.Go(func() { watched.follow(c.ctx, c.Again) })
	}
	return c, nil
}

// Close ends all processes, and removes all temporary files.
func (c *Connector) Close() error {
	c.close()
	c.working.Wait()
	err := errors.Join(c.closeStory(), c.own.close())
	for _, closeStore := range c.stores {
		err = errors.Join(err, closeStore())
	}
	return err
}

// Status returns what the connector is doing.
func (c *Connector) Status() Status {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.status
}

// Changed has a value whenever the Status has changed since the last was taken.
func (c *Connector) Changed() <-chan struct{} { return c.changed }

// Hint says how the user's own store could help a connector that cannot finish, or is "".
func (c *Connector) Hint() string { return c.own.rest.Hint() }

// Watched returns the paths whose changes run the connector again.
func (c *Connector) Watched() []string { return c.options.Watch }

func (c *Connector) update(change func(*Status)) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.updateLocked(change)
}

func (c *Connector) updateLocked(change func(*Status)) {
	if c.status.Story != nil { // others may be reading it
		c.status.Story = new(*c.status.Story)
	}
	change(&c.status)
	c.status.Version++
	select {
	case c.changed <- struct{}{}:
	default:
	}
}

// start ends the job under way, and then runs another.
func (c *Connector) start(mode Mode, job func(context.Context) error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.cancelJob()
	ctx, cancel := context.WithCancel(c.ctx)
	c.cancelJob = cancel
	c.jobs++
	c.updateLocked(func(s *Status) { s.Mode, s.Busy, s.Problem = mode, true, nil })
	c.working.Go(func() {
		defer cancel()
		c.turn.Lock()
		defer c.turn.Unlock()
		var err error
		if ctx.Err() == nil { // so the order in which jobs get their turn does not matter
			err = job(ctx)
		}
		c.update(func(s *Status) {
			c.jobs--
			s.Busy = c.jobs > 0
			if ctx.Err() == nil {
				s.Problem = err
			}
		})
	})
}

// Stop ends the run, the story or the test that is under way.
func (c *Connector) Stop() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.cancelJob()
}

// Again does what was done last, with the connector as it is now: a run by hand, the story, or the test.
func (c *Connector) Again() {
	if c.Status().Mode == ByHand {
		c.start(ByHand, c.runByHand)
		return
	}
	c.start(UnderTest, func(ctx context.Context) error {
		if c.story == nil {
			return c.test(ctx)
		}
		return c.story.replayThenTest(ctx)
	})
}

// Test starts the test. The options' choice of one seed holds only for the first.
func (c *Connector) Test() {
	c.start(UnderTest, func(ctx context.Context) error {
		if c.tested && c.options.FirstSeed != 0 {
			c.options.FirstSeed, c.options.Seeds = 0, 0
		}
		c.update(func(s *Status) { s.Test = TestStatus{} })
		if err := c.leaveStory(); err != nil {
			return err
		}
		return c.test(ctx)
	})
}

// LeaveTest ends the test and its story. Again then runs the connector by hand.
func (c *Connector) LeaveTest() {
	c.start(ByHand, func(context.Context) error { return c.leaveStory() })
}

// StartAfresh empties the user's own store and INDEXQ_STATE, and forgets the runs.
func (c *Connector) StartAfresh() {
	c.start(ByHand, func(ctx context.Context) error {
		c.update(func(s *Status) { s.Runs = nil })
		return c.own.reset(ctx)
	})
}

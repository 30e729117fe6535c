package doctor

import (
	"github.com/cespare/xxhash/v2"

	"github.com/indexq/indexq/engine/queue"
)

// maxItems bounds the ids that get a number in one data source, and with them every column.
const maxItems = 4_000_000

// sourceFacts is what several checks need to know of a data source. Checks only read it.
type sourceFacts struct {
	Calls int
	// Present counts the items that exist, of those that have a number.
	Present int
	// IDHashes stands in for the ids themselves, which would take several times the memory.
	IDHashes   column[uint64]
	TooManyIDs bool

	Labels     labels
	Passes     passes
	Pushes     pushes
	StateItems stateItems
}

// sourceState is what the doctor knows of one data source.
type sourceState struct {
	sourceFacts
	name    string
	numbers map[uint64]itemNumber // the inverse of IDHashes
	checks  []*runningCheck

	writeObservers     []observer[writeObserver]
	changeObservers    []observer[changeObserver]
	removalObservers   []observer[removalObserver]
	successObservers   []observer[successObserver]
	sweepObservers     []observer[sweepObserver]
	refusalObservers   []observer[refusalObserver]
	operationObservers []observer[operationObserver]
}

// runningCheck is a check at work on one data source.
type runningCheck struct {
	*check
	state  checkState
	record checkRecord
}

// observer is a check whose state implements T.
type observer[T any] struct {
	state T
	check *runningCheck
}

func observersOf[T any](running []*runningCheck) (observers []observer[T]) {
	for _, check := range running {
		if state, ok := check.state.(T); ok {
			observers = append(observers, observer[T]{state, check})
		}
	}
	return observers
}

func newSourceState(name string) *sourceState {
	s := &sourceState{name: name, numbers: map[uint64]itemNumber{}}
	for i := range checks {
		s.checks = append(s.checks, &runningCheck{check: &checks[i], state: checks[i].newState()})
	}
	s.writeObservers = observersOf[writeObserver](s.checks)
	s.changeObservers = observersOf[changeObserver](s.checks)
	s.removalObservers = observersOf[removalObserver](s.checks)
	s.successObservers = observersOf[successObserver](s.checks)
	s.sweepObservers = observersOf[sweepObserver](s.checks)
	s.refusalObservers = observersOf[refusalObserver](s.checks)
	s.operationObservers = observersOf[operationObserver](s.checks)
	return s
}

// knownNumber returns the number of an id, or noItem if it has none.
func (s *sourceState) knownNumber(id string) itemNumber { return s.numbers[xxhash.Sum64String(id)] }

// numberOf returns the number of an id, and gives it one if it has none.
func (s *sourceState) numberOf(id string) itemNumber {
	hash := xxhash.Sum64String(id)
	item := s.numbers[hash]
	if item != noItem || id == "" {
		return item
	}
	if len(s.numbers) == maxItems {
		s.TooManyIDs = true
		return noItem
	}
	item = itemNumber(len(s.numbers) + 1)
	s.numbers[hash] = item
	s.IDHashes.set(item, hash)
	return item
}

// examine shows a call in this data source to the checks.
func (s *sourceState) examine(c *call) {
	s.Calls++
	c.source = s
	s.StateItems.see(c)
	if c.Refusal != nil {
		s.examineRefusal(c)
		return
	}
	op := c.Call.Op
	named := op == queue.OpPush || op == queue.OpIndex || op == queue.OpFail
	contained := 0
	c.eachChange(func(change *queue.Change) {
		c.item = s.numberOf(change.After.ID)
		s.examineChange(c, change)
		if named {
			s.examineWrite(c, change)
			named = false // what follows is a container that the call created
		}
		if op == queue.OpSweep && change.Before.Queue != c.label {
			contained++
		}
	})
	if op == queue.OpSweep {
		s.examineSweep(c, contained)
	}
	for _, o := range s.successObservers {
		c.check = o.check
		o.state.succeeded(c)
	}
	s.Passes.advance(s.Present)
}

func (s *sourceState) examineRefusal(c *call) {
	if op := c.Call.Op; op == queue.OpPush || op == queue.OpIndex || op == queue.OpDelete {
		c.item = s.numberOf(c.Call.ID)
	}
	for _, o := range s.refusalObservers {
		c.check = o.check
		o.state.refused(c)
	}
}

func (s *sourceState) examineChange(c *call, change *queue.Change) {
	if change.Before.Exists() && (!change.After.Exists() || c.Call.Op == queue.OpImport) {
		for _, o := range s.removalObservers {
			c.check = o.check
			o.state.removed(c, &change.Before)
		}
		s.Pushes.forget(c.item)
	}
	for _, o := range s.changeObservers {
		c.check = o.check
		o.state.changed(c, change)
	}
	s.Present += s.Passes.track(c, &change.After)
}

// examineWrite updates the facts last, so that checks see them as they were before the call.
func (s *sourceState) examineWrite(c *call, change *queue.Change) {
	for _, o := range s.writeObservers {
		c.check = o.check
		o.state.wrote(c, change)
	}
	if c.Call.Op != queue.OpFail {
		listing := s.Passes.wrote(c, change)
		s.Labels.wrote(c, change, listing)
		s.Pushes.wrote(c, change)
	}
}

func (s *sourceState) examineSweep(c *call, contained int) {
	summary := s.Labels.summarise(c, contained)
	for _, o := range s.sweepObservers {
		c.check = o.check
		o.state.swept(c, summary)
	}
	s.Labels.swept(c)
	s.Passes.SweptSince = true
}

package doctor

import (
	"iter"

	"github.com/cespare/xxhash/v2"

	"github.com/indexq/indexq/engine/queue"
)

// maxItems bounds the ids that get a number in one data source, and with them every column.
const maxItems = 4_000_000

// sourceFacts is what several checks need to know of a data source. Checks only read it.
type sourceFacts struct {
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

	onSuccess observers[successObserver]
	onRefusal observers[refusalObserver]
	onRemoval observers[removalObserver]
	onChange  observers[changeObserver]
	onWrite   observers[writeObserver]
	onSweep   observers[sweepObserver]
}

// observers are the checks whose state is a T. To find them anew for each call would nearly double the doctor's time.
type observers[T any] struct {
	checks []*runningCheck
	states []T
}

func observersAmong[T any](checks []*runningCheck) (found observers[T]) {
	for _, check := range checks {
		if state, ok := check.state.(T); ok {
			found.checks, found.states = append(found.checks, check), append(found.states, state)
		}
	}
	return found
}

// inTurn yields each state, and tells the call whose turn it is.
func (o *observers[T]) inTurn(c *call) iter.Seq[T] {
	return func(yield func(T) bool) {
		for i, state := range o.states {
			c.check = o.checks[i]
			if !yield(state) {
				return
			}
		}
	}
}

func newSourceState(name string) *sourceState {
	s := &sourceState{name: name, numbers: map[uint64]itemNumber{}}
	s.Labels.ByName = map[string]*labelUse{}
	for _, check := range checks {
		s.checks = append(s.checks, &runningCheck{Check: check, state: check.newState()})
	}
	s.onSuccess = observersAmong[successObserver](s.checks)
	s.onRefusal = observersAmong[refusalObserver](s.checks)
	s.onRemoval = observersAmong[removalObserver](s.checks)
	s.onChange = observersAmong[changeObserver](s.checks)
	s.onWrite = observersAmong[writeObserver](s.checks)
	s.onSweep = observersAmong[sweepObserver](s.checks)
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
	for o := range s.onSuccess.inTurn(c) {
		o.succeeded(c)
	}
	s.Passes.advance(s.Present)
}

func (s *sourceState) examineRefusal(c *call) {
	if op := c.Call.Op; op == queue.OpPush || op == queue.OpIndex || op == queue.OpDelete {
		c.item = s.numberOf(c.Call.ID)
	}
	for o := range s.onRefusal.inTurn(c) {
		o.refused(c)
	}
}

func (s *sourceState) examineChange(c *call, change *queue.Change) {
	if change.Before.Exists() && (!change.After.Exists() || c.Call.Op == queue.OpImport) {
		for o := range s.onRemoval.inTurn(c) {
			o.removed(c, &change.Before)
		}
		s.Pushes.Latest.set(c.item, 0)
	}
	for o := range s.onChange.inTurn(c) {
		o.changed(c, change)
	}
	s.Present += s.Passes.track(c, &change.After)
}

// examineWrite updates the facts last, so that checks see them as they were before the call.
func (s *sourceState) examineWrite(c *call, change *queue.Change) {
	for o := range s.onWrite.inTurn(c) {
		o.wrote(c, change)
	}
	if c.Call.Op != queue.OpFail {
		listing := s.Passes.wrote(c, change)
		s.Labels.wrote(c, change, listing)
		s.Pushes.wrote(c, change)
	}
}

func (s *sourceState) examineSweep(c *call, contained int) {
	summary := s.Labels.summarise(c, contained)
	for o := range s.onSweep.inTurn(c) {
		o.swept(c, summary)
	}
	s.Labels.swept(c)
	s.Passes.SweptSince = true
}

package model

import (
	"math/rand/v2"
	"time"
)

// Trouble is what goes on for Config.Duration: changes in the repository, and faults.

func (s *Sim) troubleOver() bool { return s.now >= s.config.Duration }

func (s *Sim) suffers(kind Faults) bool { return s.config.Faults&kind != 0 && !s.troubleOver() }

// happens draws whether a fault of the repository or of the connector's machine occurs now.
func (s *Sim) happens(kind Faults, chance float64) bool {
	return s.suffers(kind) && s.random.Float64() < chance
}

func (s *Sim) repositoryDown() bool { return s.now < s.outageEnds }

func (s *Sim) startTrouble(forChanges, forOutages *rand.Rand) {
	s.setServiceFaults()
	s.start(s.config.Duration, func(*task) { s.setServiceFaults() }, nil)
	if s.config.Churn > 0 {
		perHour := max(2, s.config.Churn/100*float64(s.config.Docs))
		s.repeatAtRandom(forChanges, time.Duration(float64(time.Hour)/perHour), func(t *task) {
			s.repository.change(func(d time.Duration) { s.sleep(t, d) })
		})
	}
	if s.suffers(outages) {
		s.repeatAtRandom(forOutages, 5*time.Hour, func(t *task) {
			s.outageEnds = s.now + time.Minute + time.Duration(forOutages.Int64N(int64(9*time.Minute)))
			s.sleep(t, 2*time.Hour)
		})
	}
}

// repeatAtRandom calls act after pauses of that mean length, until the trouble is over.
func (s *Sim) repeatAtRandom(random *rand.Rand, meanPause time.Duration, act func(*task)) {
	s.start(0, func(t *task) {
		for {
			s.sleep(t, time.Duration(random.ExpFloat64()*float64(meanPause))+1)
			if s.troubleOver() {
				return
			}
			act(t)
		}
	}, nil)
}

// Crash kills a worker by its place in Snapshot.Workers, if it is running. With
// the traverser, the whole connector dies and restarts from its checkpoint.
func (s *Sim) Crash(place int) bool {
	if s.done || place < 0 || place >= len(s.workers) || s.workers[place].task == nil {
		return false
	}
	s.report.Crashes++
	s.kill(s.workers[place].task)
	if place == 0 {
		s.killWorkers()
		s.startConnector(time.Minute)
	}
	return true
}

func (s *Sim) killWorkers() {
	for _, w := range s.workers {
		if w.task != nil {
			s.kill(w.task)
		}
	}
}

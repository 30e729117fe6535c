package harness

import (
	"cmp"
	"context"
	"errors"
	"runtime"
	"slices"
	"sync"
	"time"
)

// runSeeds runs seeds side by side, and returns them in order, up to the first that fails. A failure cancels only the
// seeds after it, so the result does not depend on which seed is quickest.
func (t *tester) runSeeds(ctx context.Context) ([]*seedTest, error) {
	working, underWay := jobLimits(t.options.Jobs)
	var jobs seedJobs
	var running sync.WaitGroup
	for n := range t.options.Seeds {
		leave, rest := underWay.take(), working.take()
		job := jobs.add(ctx, t.newSeed(t.options.FirstSeed+n))
		if job == nil {
			break
		}
		job.test.onLongWait = rest
		running.Go(func() {
			defer leave()
			defer rest()
			defer job.cancel()
			job.test.tell(SeedRunning)
			started := time.Now()
			job.err = job.test.run(job.ctx)
			job.test.seen.duration = time.Since(started)
			job.test.tell(job.state())
			if job.err != nil || job.test.failed != nil {
				jobs.stopAfter(job)
				return
			}
			t.meter.update(func(p *Progress) { p.SeedsPassed++ })
		})
	}
	running.Wait()
	return jobs.upToFirstFailure()
}

// jobLimits returns the limits on the seeds that work, and on all that are under way. Unless the user has set a number,
// a seed that sleeps through the retries of an outage makes room for another.
func jobLimits(jobs int) (working, underWay semaphore) {
	if jobs > 0 {
		return make(semaphore, jobs), make(semaphore, jobs)
	}
	jobs = max(4, 2*runtime.GOMAXPROCS(0))
	return make(semaphore, jobs), make(semaphore, 4*jobs)
}

type semaphore chan struct{}

// take waits for a place. The function that gives it back may be called more than once.
func (s semaphore) take() (giveBack func()) {
	s <- struct{}{}
	return sync.OnceFunc(func() { <-s })
}

type seedJob struct {
	test   *seedTest
	ctx    context.Context
	cancel context.CancelFunc
	err    error
}

// state takes a job that has ended.
func (j *seedJob) state() SeedState {
	switch {
	case j.test.failed != nil:
		return SeedFailed
	case j.err != nil:
		return SeedStopped
	}
	return SeedPassed
}

// seedJobs holds the seeds that have been started, in order.
type seedJobs struct {
	mu      sync.Mutex
	started []*seedJob
	stopped bool
}

// add returns nil once a seed has failed.
func (j *seedJobs) add(ctx context.Context, test *seedTest) *seedJob {
	j.mu.Lock()
	defer j.mu.Unlock()
	if j.stopped {
		return nil
	}
	job := &seedJob{test: test}
	job.ctx, job.cancel = context.WithCancel(ctx)
	j.started = append(j.started, job)
	return job
}

func (j *seedJobs) stopAfter(last *seedJob) {
	j.mu.Lock()
	defer j.mu.Unlock()
	j.stopped = true
	for _, job := range j.started[slices.Index(j.started, last)+1:] {
		job.cancel()
	}
}

// upToFirstFailure also returns a failure that follows a seed which was interrupted.
func (j *seedJobs) upToFirstFailure() (seeds []*seedTest, err error) {
	for _, job := range j.started {
		if job.test.failed != nil {
			return append(seeds, job.test), nil
		}
		if job.err != nil && !errors.Is(job.err, context.Canceled) {
			return nil, job.err
		}
		err = cmp.Or(err, job.err)
		if job.err == nil {
			seeds = append(seeds, job.test)
		}
	}
	return seeds, err
}

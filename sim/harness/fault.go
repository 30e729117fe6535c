package harness

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"sync"
	"sync/atomic"
	"time"

	"github.com/indexq/indexq/engine/faults"
	"github.com/indexq/indexq/engine/queue"
	"github.com/indexq/indexq/engine/text"
	"github.com/indexq/indexq/sim/harness/internal/process"
)

// fault is something that goes wrong in one run. It is a value, so a history can be played again.
type fault interface {
	kind() faults.Kind
	// arm prepares a run that is about to start. The fault says through it when it has fired.
	arm(r *armedRun) error
	// describe tells the fault in a story. displayID gives an id as the reader knows it.
	describe(displayID func(string) string) string
}

// armedRun is what a fault may do to a run.
type armedRun struct {
	ctx    context.Context
	branch *branch
	spec   *runSpec
	// onCall hears of each call to the service, and intercept of each request to the repository. Both may stay nil.
	onCall    observer
	intercept func(request) failingHandler
	// disarm is called after the run.
	disarm func() error
	fired  atomic.Bool
}

// lasts reports whether a fault goes on for the whole run, so that a connector may fairly never finish.
func lasts(f fault) bool {
	return f.kind() == faults.Outage || f.kind() == faults.Unreadable
}

// callTarget selects calls to the service by an id or by a count, never by their order of arrival, so a connector with
// threads meets it again.
type callTarget struct {
	call   callKind
	id     string // of the item, or "" for any call of the kind
	before int    // how many such calls pass first
}

func (t callTarget) selects(c *queue.Call) bool {
	key := keyOf(c)
	return (t.call == key.kind || t.call == everyCall && key.kind != tokenCall) && (t.id == "" || t.id == key.id)
}

func (t callTarget) describe(displayID func(string) string) string {
	if t.id != "" {
		return fmt.Sprintf("the %s of %s", t.call, displayID(t.id))
	}
	if t.before == 0 {
		return fmt.Sprintf("the first %s call", t.call)
	}
	return fmt.Sprintf("%s call number %d", t.call, t.before+1)
}

// serviceFault is one that the debugger brings about.
type serviceFault struct {
	callTarget
	faultKind faults.Kind
	status    int // of a refusal
	// duration is how long an operation stays unfinished, on the store's clock.
	duration time.Duration
}

func (f serviceFault) kind() faults.Kind { return f.faultKind }

func (f serviceFault) arm(r *armedRun) error {
	armed := faults.Fault{Kind: f.faultKind, Select: f.selects, After: f.before, Times: 1, Status: f.status}
	armed.For = f.duration
	if f.faultKind == faults.Outage {
		const beyondAnyRun = 365 * 24 * time.Hour
		armed.Times, armed.For = 0, beyondAnyRun
	}
	service := r.branch.app.Debugger
	service.AddFault(armed)
	r.disarm = func() error {
		service.ClearFaults()
		return nil
	}
	// The first answer that a fault for one item hits is held. A connector with threads that gives up there has then
	// always come equally far.
	holds := f.id != "" && f.faultKind != faults.KillBefore && f.faultKind != faults.KillAfter
	r.onCall = func(e queue.Entry) func() {
		if e.Call.Facts().Fault != "" && !r.fired.Swap(true) && holds {
			return func() {}
		}
		return nil
	}
	return nil
}

func (f serviceFault) describe(displayID func(string) string) string {
	call := f.callTarget.describe(displayID)
	switch f.faultKind {
	case faults.Refusal:
		return fmt.Sprintf("%d for %s", f.status, call)
	case faults.Outage:
		return "an outage (503) for " + f.describeOutage(call)
	case faults.Drop:
		return call + " is applied and its answer dropped"
	case faults.KillBefore:
		return "kill -9 just before " + call
	case faults.KillAfter:
		return "kill -9 just after " + call
	case faults.Processing:
		return "a processing failure after " + call
	case faults.FailedOperation:
		if f.duration > 0 {
			return call + " is not applied, and its operation later ends in an error"
		}
		return call + " is not applied, and its operation has an error"
	case faults.SlowSweep:
		return call + " is slow to finish"
	}
	return fmt.Sprintf("%s at %s", f.faultKind, call)
}

func (f serviceFault) describeOutage(call string) string {
	switch {
	case f.call == everyCall:
		return "every call"
	case f.id != "":
		return call
	case f.before > 0:
		return call + " and all after it"
	}
	return fmt.Sprintf("every %s call", f.call)
}

// requestFault is one that the proxy in front of the repository's server brings about.
type requestFault struct {
	request
	faultKind faults.Kind
	status    int
	// whole makes an outage hit every later request, and not only those for the same path.
	whole bool
}

func (f requestFault) kind() faults.Kind { return f.faultKind }

func (f requestFault) arm(r *armedRun) error {
	// A connector that never gives up must get to the end of its run, so an outage ends by itself.
	const mostRefusals, longest = 200, 6 * time.Second
	var refusals atomic.Int32
	var began atomic.Int64
	fail := map[faults.Kind]failingHandler{faults.RepoCut: cutBody, faults.RepoReset: resetConnection}
	r.intercept = func(req request) failingHandler {
		if req == f.request {
			began.Store(time.Now().UnixNano())
			r.fired.Store(true)
		}
		inOutage := f.faultKind == faults.RepoOutage && r.fired.Load() && (f.whole || req.path == f.path) &&
			refusals.Add(1) <= mostRefusals && time.Since(time.Unix(0, began.Load())) < longest
		if inOutage && refusals.Load() > 2 {
			r.branch.onLongWait()
		}
		switch {
		case req != f.request && !inOutage:
			return nil
		case f.status != 0:
			return refuseWith(f.status)
		}
		return fail[f.faultKind]
	}
	return nil
}

func (f requestFault) describe(func(string) string) string {
	switch {
	case f.faultKind == faults.RepoCut:
		return "the answer to " + f.String() + " breaks off"
	case f.faultKind == faults.RepoReset:
		return "the connection of " + f.String() + " is reset"
	case f.faultKind == faults.RepoRefusal:
		return fmt.Sprintf("%d for %s", f.status, f.request)
	case f.whole:
		return fmt.Sprintf("an outage (%d) from %s on", f.status, f.request)
	}
	return fmt.Sprintf("an outage (%d) for %s and all later ones for that path", f.status, f.request)
}

// unreadable takes every permission from a file or a folder of the built-in repository.
type unreadable struct {
	path     string // or "" for the whole repository, which is then away, as a share can be
	isFolder bool
}

func (unreadable) kind() faults.Kind { return faults.Unreadable }

func (f unreadable) arm(r *armedRun) error {
	path := filepath.Join(r.branch.repositoryDir(), filepath.FromSlash(f.path))
	if f.path == "" {
		r.fired.Store(true)
		r.disarm = func() error { return cmp.Or(os.RemoveAll(path), os.Rename(path+"-away", path)) }
		return os.Rename(path, path+"-away")
	}
	info, err := os.Stat(path)
	if errors.Is(err, fs.ErrNotExist) { // a shorter history may lack it
		return nil
	}
	if err != nil {
		return err
	}
	r.fired.Store(true)
	r.spec.command.ObeyModes = true
	r.disarm = func() error { return os.Chmod(path, info.Mode()) }
	return os.Chmod(path, 0)
}

func (f unreadable) describe(func(string) string) string {
	if f.path == "" {
		return "INDEXQ_REPO is not there in this run"
	}
	if f.isFolder {
		return "the folder " + f.path + " cannot be read in this run"
	}
	return f.path + " cannot be read in this run"
}

// changeDuringRun makes the next round's changes while a call to the service, or else a request to the repository, is
// held.
type changeDuringRun struct {
	callTarget
	request request
}

func (changeDuringRun) kind() faults.Kind { return faults.ChangeDuringRun }

func (f changeDuringRun) arm(r *armedRun) error {
	var changing sync.Mutex // the run may end while the change is under way
	var err error
	over := false
	change := func() {
		changing.Lock()
		defer changing.Unlock()
		if !over {
			r.fired.Store(true)
			err = r.branch.changeRepository(r.ctx)
		}
	}
	r.disarm = func() error {
		changing.Lock()
		defer changing.Unlock()
		over = true
		return err
	}
	selected := 0
	r.onCall = func(e queue.Entry) func() {
		if !f.selects(&e.Call) {
			return nil
		}
		selected++
		if selected == f.before+1 {
			return change
		}
		return nil
	}
	r.intercept = func(req request) failingHandler {
		if req == f.request {
			change()
		}
		return nil
	}
	return nil
}

func (f changeDuringRun) describe(displayID func(string) string) string {
	if f.call == "" {
		return "the next round's changes happen just before " + f.request.String()
	}
	return "the next round's changes happen just after " + f.callTarget.describe(displayID)
}

// reversedBatches runs the calls of each batch from last to first.
type reversedBatches struct{}

func (reversedBatches) kind() faults.Kind { return faults.BatchOrder }

func (reversedBatches) arm(r *armedRun) error {
	r.spec.reversesBatch = func() bool {
		r.fired.Store(true)
		return true
	}
	return nil
}

func (reversedBatches) describe(func(string) string) string {
	return "the calls of each batch run from last to first"
}

// lostState empties INDEXQ_STATE before the run.
type lostState struct{}

func (lostState) kind() faults.Kind { return faults.LostState }

func (lostState) arm(r *armedRun) error {
	r.fired.Store(true)
	return cmp.Or(process.RemoveAll(r.branch.stateDir()), os.Mkdir(r.branch.stateDir(), 0o700))
}

func (lostState) describe(func(string) string) string {
	return "INDEXQ_STATE is emptied before this run"
}

// earlierVersion runs the command given as From in place of the connector.
type earlierVersion struct{}

func (earlierVersion) kind() faults.Kind { return faults.Upgrade }

func (earlierVersion) arm(r *armedRun) error {
	r.fired.Store(true)
	options := r.branch.options
	line := options.From
	for _, argument := range r.spec.command.Args[len(options.Command):] {
		if runtime.GOOS == "windows" { // where no path holds a quote, and cmd knows no other kind
			line += ` "` + argument + `"`
		} else {
			line += " " + text.ShellWord(argument)
		}
	}
	r.spec.command.Args = process.Shell(line)
	return nil
}

func (earlierVersion) describe(func(string) string) string {
	return "the earlier version (--from) makes this run"
}

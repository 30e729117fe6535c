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
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/indexq/indexq/engine/faults"
	"github.com/indexq/indexq/engine/queue"
	"github.com/indexq/indexq/engine/text"
	"github.com/indexq/indexq/sim/harness/internal/process"
)

// fault is something that goes wrong in one run. It is a value, so a history can be played again.
type fault struct {
	kind   faults.Kind
	status int  // of a refusal
	late   bool // a failed operation is unfinished at first
	then   afterFault

	// A plan says only what kind of target to choose. The round is the one that it prefers: the fault waits for a
	// later one if the connector makes no such call.
	round int
	role  role
	at    position
	among selection

	// The target is found once the round has been played without the fault. It is a call to the service, a request to
	// the repository, or a path. A call is selected by an id or by a count, never by its order of arrival, so a
	// connector with threads meets it again.
	call    callKind
	id      string // of the item, or "" for any call of the kind
	before  int    // how many such calls pass first
	request request
	path    string // of what is unreadable, or "" for the whole repository, which is then away, as a share can be
}

// is also takes nil, for no fault.
func (f *fault) is(kinds ...faults.Kind) bool { return f != nil && slices.Contains(kinds, f.kind) }

func (f *fault) selects(c *queue.Call) bool {
	key := keyOf(c)
	return (f.call == key.kind || f.call == everyCall && key.kind != tokenCall) && (f.id == "" || f.id == key.id)
}

// describeFault tells a fault in a story, in text that is safe to print.
func (s *session) describeFault(f *fault) string {
	target := fmt.Sprintf("%s call number %d", f.call, f.before+1)
	switch {
	case f.call == "":
		target = f.request.String()
	case f.id != "":
		target = fmt.Sprintf("the %s of %s", f.call, text.Safe(s.displayID(f.id)))
	case f.before == 0:
		target = fmt.Sprintf("the first %s call", f.call)
	}
	switch kind := f.kind; {
	case kind == refusal || kind == faults.RepoRefusal:
		return fmt.Sprintf("%d for %s", f.status, target)
	case kind == outage:
		return "an outage (503) for " + f.describeOutage(target)
	case kind == faults.RepoOutage && f.role == allCalls:
		return fmt.Sprintf("an outage (%d) from %s on", f.status, target)
	case kind == faults.RepoOutage:
		return fmt.Sprintf("an outage (%d) for %s and all later ones for that path", f.status, target)
	case kind == failedOp && f.late:
		return target + " is not applied, and its operation later ends in an error"
	case kind == midRun && f.call == "":
		return "the next round's changes happen just before " + target
	case kind == faults.Unreadable && f.path == "":
		return "INDEXQ_REPO is not there in this run"
	case kind == faults.Unreadable && f.among == aFolder:
		return "the folder " + f.path + " cannot be read in this run"
	}
	return map[faults.Kind]string{
		drop:              target + " is applied and its answer dropped",
		killBefore:        "kill -9 just before " + target,
		killAfter:         "kill -9 just after " + target,
		failedOp:          target + " is not applied, and its operation has an error",
		midRun:            "the next round's changes happen just after " + target,
		faults.Processing: "a processing failure after " + target,
		faults.SlowSweep:  target + " is slow to finish",
		faults.RepoCut:    "the answer to " + target + " breaks off",
		faults.RepoReset:  "the connection of " + target + " is reset",
		faults.Unreadable: f.path + " cannot be read in this run",
		faults.BatchOrder: "the calls of each batch run from last to first",
		faults.LostState:  "INDEXQ_STATE is emptied before this run",
		faults.Upgrade:    "the earlier version (--from) makes this run",
	}[f.kind]
}

func (f *fault) describeOutage(target string) string {
	switch {
	case f.call == everyCall:
		return "every call"
	case f.id != "":
		return target
	case f.before > 0:
		return target + " and all after it"
	}
	return fmt.Sprintf("every %s call", f.call)
}

// armedRun is a run that is about to start, with what a fault may do to it.
type armedRun struct {
	runSpec
	branch *branch
	// intercept, if set, returns the fault that hits a request to the repository, or nil. It may wait.
	intercept func(request) *fault
	// disarm is called after the run.
	disarm func() error
	fired  atomic.Bool
}

func (r *armedRun) arm(ctx context.Context, f *fault) error {
	switch f.kind {
	case faults.Unreadable:
		return r.makeUnreadable(f.path)
	case faults.LostState:
		r.fired.Store(true)
		return emptyFolder(r.branch.stateDir())
	case faults.Upgrade:
		r.useEarlierVersion()
	case faults.BatchOrder:
		r.onReversedBatch = func() { r.fired.Store(true) }
	case midRun:
		r.changeWhileHeld(ctx, f)
	case faults.RepoRefusal, faults.RepoOutage, faults.RepoCut, faults.RepoReset:
		r.failRequests(f)
	default:
		r.failCalls(f)
	}
	return nil
}

func emptyFolder(dir string) error { return cmp.Or(process.RemoveAll(dir), os.Mkdir(dir, 0o700)) }

// failCalls has the debugger bring the fault about.
func (r *armedRun) failCalls(f *fault) {
	armed := faults.Fault{Kind: f.kind, Select: f.selects, After: f.before, Times: 1, Status: f.status}
	switch {
	case f.kind == outage:
		const beyondAnyRun = 365 * 24 * time.Hour
		armed.Times, armed.For = 0, beyondAnyRun
	case f.kind == faults.SlowSweep:
		armed.For = 6 * time.Hour // so it is still unfinished in the next run
	case f.late:
		armed.For = time.Minute
	}
	r.branch.app.Debugger.AddFault(armed)
	r.disarm = func() error {
		r.branch.app.Debugger.ClearFaults()
		return nil
	}
	// The first answer that a fault for one item hits is held. A connector with threads that gives up there has then
	// always come equally far.
	holds := f.id != "" && !f.is(killBefore, killAfter)
	r.observers = append(r.observers, func(e queue.Entry) func() {
		if e.Call.Facts().Fault != "" && !r.fired.Swap(true) && holds {
			return func() {}
		}
		return nil
	})
}

// failRequests has the proxy in front of the repository's server bring the fault about.
func (r *armedRun) failRequests(f *fault) {
	// A connector that never gives up must get to the end of its run, so an outage ends by itself.
	const mostRefusals, longest = 200, 6 * time.Second
	var refusals atomic.Int32
	var began atomic.Int64
	r.intercept = func(req request) *fault {
		if req == f.request {
			began.Store(time.Now().UnixNano())
			r.fired.Store(true)
		}
		inOutage := f.kind == faults.RepoOutage && r.fired.Load() && (f.role == allCalls || req.path == f.request.path) &&
			refusals.Add(1) <= mostRefusals && time.Since(time.Unix(0, began.Load())) < longest
		if inOutage && refusals.Load() > 2 {
			r.branch.onLongWait()
		}
		if req == f.request || inOutage {
			return f
		}
		return nil
	}
}

// makeUnreadable takes every permission from a file or a folder of the built-in repository.
func (r *armedRun) makeUnreadable(id string) error {
	path := filepath.Join(r.branch.repositoryDir(), filepath.FromSlash(id))
	info, err := os.Stat(path)
	if errors.Is(err, fs.ErrNotExist) { // a shorter history may lack it
		return nil
	}
	r.fired.Store(true)
	if id == "" {
		r.disarm = func() error { return cmp.Or(os.RemoveAll(path), os.Rename(path+"-away", path)) }
		return os.Rename(path, path+"-away")
	}
	r.command.ObeyModes = true
	r.disarm = func() error { return os.Chmod(path, info.Mode()) }
	return cmp.Or(err, os.Chmod(path, 0))
}

// changeWhileHeld makes the next round's changes while the fault's call or request is held.
func (r *armedRun) changeWhileHeld(ctx context.Context, f *fault) {
	var once sync.Once
	var err error
	change := func() {
		once.Do(func() {
			r.fired.Store(true)
			err = r.branch.changeRepository(ctx)
		})
	}
	r.disarm = func() error {
		once.Do(func() {}) // waits for a change that is under way, and keeps one from starting
		return err
	}
	selected := 0
	r.observers = append(r.observers, func(e queue.Entry) func() {
		if !f.selects(&e.Call) {
			return nil
		}
		selected++
		if selected == f.before+1 {
			return change
		}
		return nil
	})
	r.intercept = func(req request) *fault {
		if req == f.request {
			change()
		}
		return nil
	}
}

// useEarlierVersion runs the command given as From in place of the connector.
func (r *armedRun) useEarlierVersion() {
	r.fired.Store(true)
	line := r.branch.options.From
	for _, argument := range r.command.Args[len(r.branch.options.Command):] {
		if runtime.GOOS == "windows" { // where no path holds a quote, and cmd knows no other kind
			line += ` "` + argument + `"`
		} else {
			line += " " + text.ShellWord(argument)
		}
	}
	r.command.Args = process.Shell(line)
}

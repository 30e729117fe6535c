package process

import (
	"runtime"
	"sync"
	"syscall"

	"golang.org/x/sys/unix"
)

// dieWithParent covers the moment between a command's start and the janitor's hearing of it.
func dieWithParent(attributes *syscall.SysProcAttr) { attributes.Pdeathsig = syscall.SIGKILL }

// obeyingModes calls start on a thread whose children cannot have the capabilities with which root ignores modes.
func obeyingModes(start func()) {
	started := make(chan struct{})
	restrictedThread() <- func() {
		defer close(started)
		start()
	}
	<-started
}

// restrictedThread runs what it is sent. It never ends, since that would send the signal of dieWithParent to every
// process that the thread has ever started.
var restrictedThread = sync.OnceValue(func() chan<- func() {
	work := make(chan func())
	go func() {
		runtime.LockOSThread()
		for _, capability := range []uintptr{unix.CAP_DAC_OVERRIDE, unix.CAP_DAC_READ_SEARCH} {
			_ = unix.Prctl(unix.PR_CAPBSET_DROP, capability, 0, 0, 0) // only root may, and only root needs to
		}
		for do := range work {
			do()
		}
	}()
	return work
})

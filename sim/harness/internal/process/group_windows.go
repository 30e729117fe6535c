package process

import (
	"os"
	"os/exec"
	"unsafe"

	"golang.org/x/sys/windows"
)

// Shell returns the arguments that run a line in the shell.
func Shell(line string) []string { return []string{"cmd", "/C", line} }

// janitor has no process here: Windows ends a job when its last handle is closed, as a crash does.
// The temporary folder then stays.
type janitor struct{}

func startJanitor(string) (*janitor, error) { return &janitor{}, nil }

func (*janitor) close() error { return nil }

// group is a job object, which the command's children join as they start.
type group struct{ job windows.Handle }

func (*janitor) start(cmd *exec.Cmd) (*group, error) {
	job, err := windows.CreateJobObject(nil, nil)
	if err != nil {
		return nil, err
	}
	g := &group{job: job}
	if err := cmd.Start(); err != nil {
		g.release()
		return nil, err
	}
	if err := g.adopt(cmd.Process.Pid); err != nil {
		_ = cmd.Process.Kill()
		_ = cmd.Wait()
		g.release()
		return nil, err
	}
	return g, nil
}

func (g *group) adopt(pid int) error {
	var limits windows.JOBOBJECT_EXTENDED_LIMIT_INFORMATION
	limits.BasicLimitInformation.LimitFlags = windows.JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE
	_, err := windows.SetInformationJobObject(g.job, windows.JobObjectExtendedLimitInformation,
		uintptr(unsafe.Pointer(&limits)), uint32(unsafe.Sizeof(limits)))
	if err != nil {
		return err
	}
	handle, err := windows.OpenProcess(windows.PROCESS_SET_QUOTA|windows.PROCESS_TERMINATE, false, uint32(pid))
	if err != nil {
		return err
	}
	defer windows.CloseHandle(handle)
	return windows.AssignProcessToJobObject(g.job, handle)
}

func (g *group) kill() { _ = windows.TerminateJobObject(g.job, 1) }

// terminate kills too, since Windows has no signal that asks a job to end.
func (g *group) terminate() { g.kill() }

func (g *group) release() { _ = windows.CloseHandle(g.job) }

func exitOf(state *os.ProcessState) Exit { return Exit{Status: state.ExitCode()} }

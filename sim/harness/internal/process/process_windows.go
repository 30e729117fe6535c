package process

import (
	"errors"
	"os"
	"os/exec"
	"slices"
	"strings"
	"syscall"
	"time"
	"unsafe"

	"golang.org/x/sys/windows"
)

// Shell returns the arguments that run a line in the shell.
func Shell(line string) []string { return append(slices.Clone(shell), line) }

// With /S, cmd takes off the first and the last quote, and runs the rest as it is. /D skips its AutoRun commands.
var shell = []string{"cmd", "/D", "/S", "/C"}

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
	// It must not run before it is in the job, or it could start a child outside it.
	cmd.SysProcAttr = &syscall.SysProcAttr{CreationFlags: windows.CREATE_SUSPENDED}
	if last := len(cmd.Args) - 1; slices.Equal(cmd.Args[:last], shell) {
		// Package exec would escape the line's quotes with backslashes, which cmd does not read.
		cmd.SysProcAttr.CmdLine = strings.Join(shell, " ") + ` "` + cmd.Args[last] + `"`
	}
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
	if err := windows.AssignProcessToJobObject(g.job, handle); err != nil {
		return err
	}
	return resume(uint32(pid))
}

// resume lets a suspended process run. Package exec does not keep the handle of its one thread.
func resume(pid uint32) error {
	threads, err := windows.CreateToolhelp32Snapshot(windows.TH32CS_SNAPTHREAD, 0)
	if err != nil {
		return err
	}
	defer windows.CloseHandle(threads)
	entry := windows.ThreadEntry32{Size: uint32(unsafe.Sizeof(windows.ThreadEntry32{}))}
	err = windows.Thread32First(threads, &entry)
	for err == nil && entry.OwnerProcessID != pid {
		err = windows.Thread32Next(threads, &entry)
	}
	if err != nil {
		return err
	}
	thread, err := windows.OpenThread(windows.THREAD_SUSPEND_RESUME, false, entry.ThreadID)
	if err != nil {
		return err
	}
	_, err = windows.ResumeThread(thread)
	return errors.Join(err, windows.CloseHandle(thread))
}

// limitRead cancels the read that is waiting once the time is over, since an anonymous pipe takes no deadline here.
func limitRead(pipe *os.File, limit time.Duration) {
	time.AfterFunc(limit, func() {
		// Each step fails only if the pipe has been closed, or no read is waiting.
		if raw, err := pipe.SyscallConn(); err == nil {
			_ = raw.Control(func(handle uintptr) { _ = windows.CancelIoEx(windows.Handle(handle), nil) })
		}
	})
}

func (g *group) kill() { _ = windows.TerminateJobObject(g.job, 1) }

// terminate kills too, since Windows has no signal that asks a job to end.
func (g *group) terminate() { g.kill() }

func (g *group) release() { _ = windows.CloseHandle(g.job) }

func exitOf(state *os.ProcessState) Exit { return Exit{Status: state.ExitCode()} }

func obeyingModes(start func()) { start() }

func (p *pipe) copySome() (int, error) {
	n, err := p.from.Read(p.buffer)
	p.mu.Lock()
	defer p.mu.Unlock()
	p.pass(n)
	return n, err
}

// flush cannot look into the pipe, so it only waits for what has been read.
func (p *pipe) flush() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.pass(0)
}

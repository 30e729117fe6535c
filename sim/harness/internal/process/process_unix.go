//go:build unix

package process

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"time"
)

// Shell returns the arguments that run a line in the shell.
func Shell(line string) []string { return []string{"/bin/sh", "-c", line} }

// janitorScript reads lines that each list the running groups. Its input ends when this program does, even by
// kill -9. It then kills the groups of the last line, and removes the folder $1 as RemoveAll does.
const janitorScript = `
trap '' INT TERM HUP
while read -r line; do groups=$line; done
for group in $groups; do kill -9 -"$group"; done
for try in 1 2 3; do
	[ -e "$1" ] || exit 0
	command -p find "$1" -type d ! -perm -700 -exec chmod u+rwx {} ';'
	command -p rm -rf "$1" || command -p sleep 1
done
`

// janitor is a shell that cleans up when this program cannot.
type janitor struct {
	shell *exec.Cmd

	mu     sync.Mutex
	input  io.WriteCloser
	groups []string
}

func startJanitor(dir string) (*janitor, error) {
	shell := exec.Command("/bin/sh", "-c", janitorScript, "indexq-janitor", dir)
	// In a session of its own, it survives a signal to our whole group.
	shell.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	input, err := shell.StdinPipe()
	if err == nil {
		err = shell.Start()
	}
	if err != nil {
		return nil, fmt.Errorf("cannot start the shell that cleans up after a crash: %w", err)
	}
	return &janitor{shell: shell, input: input}, nil
}

func (j *janitor) close() error {
	_ = j.input.Close()
	return j.shell.Wait()
}

// group is a process group whose leader is the command.
type group struct {
	id      int
	janitor *janitor
}

func (j *janitor) start(cmd *exec.Cmd) (*group, error) {
	// A new session is a new group that has no controlling terminal, so reading one cannot suspend it.
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	dieWithParent(cmd.SysProcAttr)
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	j.note(cmd.Process.Pid, true)
	return &group{id: cmd.Process.Pid, janitor: j}, nil
}

func (j *janitor) note(group int, isRunning bool) {
	j.mu.Lock()
	defer j.mu.Unlock()
	j.groups = slices.DeleteFunc(j.groups, func(id string) bool { return id == strconv.Itoa(group) })
	if isRunning {
		j.groups = append(j.groups, strconv.Itoa(group))
	}
	_, _ = io.WriteString(j.input, strings.Join(j.groups, " ")+"\n") // close reports a janitor that has died
}

func (g *group) kill()      { _ = syscall.Kill(-g.id, syscall.SIGKILL) }
func (g *group) terminate() { _ = syscall.Kill(-g.id, syscall.SIGTERM) }
func (g *group) release()   { g.janitor.note(g.id, false) }

func exitOf(state *os.ProcessState) Exit {
	if status, ok := state.Sys().(syscall.WaitStatus); ok && status.Signaled() {
		return Exit{Status: 128 + int(status.Signal()), Signal: status.Signal().String()}
	}
	return Exit{Status: state.ExitCode()}
}

func limitRead(pipe *os.File, limit time.Duration) {
	_ = pipe.SetReadDeadline(time.Now().Add(limit)) // fails if it has been read to its end
}

// copySome waits for output, and passes it on. It holds the lock only while it has some, so that flush can overtake it.
func (p *pipe) copySome() (n int, err error) {
	conn, err := p.from.SyscallConn()
	if err != nil {
		return 0, err
	}
	waitErr := conn.Read(func(fd uintptr) bool {
		n, err = p.copyWaiting(fd)
		return !errors.Is(err, syscall.EAGAIN)
	})
	return n, cmp.Or(waitErr, err)
}

// copyWaiting never blocks, since package os opens a pipe so.
func (p *pipe) copyWaiting(fd uintptr) (int, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	n, err := syscall.Read(int(fd), p.buffer)
	switch {
	case errors.Is(err, syscall.EINTR):
		return 0, nil
	case err != nil:
		return 0, err
	case n == 0:
		return 0, io.EOF
	}
	p.pass(n)
	return n, nil
}

// flush reads once, which takes all that a pipe of the usual size can hold.
func (p *pipe) flush() {
	if conn, err := p.from.SyscallConn(); err == nil {
		_ = conn.Control(func(fd uintptr) { _, _ = p.copyWaiting(fd) }) // a closed pipe has nothing left
	}
}

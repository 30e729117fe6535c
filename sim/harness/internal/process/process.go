// Package process runs other people's commands so that nothing outlives them: each runs in a process group of its
// own, which is killed when the command exits, when it is stopped, and when this program dies in any way.
package process

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"time"
)

// Supervisor owns a temporary folder and the processes that it starts. It is safe for concurrent use.
type Supervisor struct {
	// Dir is the temporary folder, as an absolute path.
	Dir     string
	janitor *janitor
}

// NewSupervisor makes the temporary folder. Close removes it.
func NewSupervisor() (*Supervisor, error) {
	parent, err := filepath.Abs(os.TempDir())
	if err != nil {
		return nil, err
	}
	dir, err := os.MkdirTemp(parent, "indexq-")
	if err != nil {
		return nil, fmt.Errorf("cannot make a temporary folder: %w", err)
	}
	j, err := startJanitor(dir)
	if err != nil {
		return nil, errors.Join(err, os.Remove(dir))
	}
	return &Supervisor{Dir: dir, janitor: j}, nil
}

// Close removes the temporary folder. Wait for every process first.
func (s *Supervisor) Close() error {
	return errors.Join(RemoveAll(s.Dir), s.janitor.close())
}

// RemoveAll is os.RemoveAll, also for folders that a command has made read-only. It changes the modes of folders
// only, and follows no link: a file may be a hard link to one of the user's.
func RemoveAll(dir string) error {
	if os.RemoveAll(dir) == nil {
		return nil
	}
	_ = filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() {
			_ = os.Chmod(path, 0o700) // the removal below reports what is still in the way
		}
		return nil
	})
	return os.RemoveAll(dir)
}

// CanHideFiles reports whether a file without permissions is unreadable to a command with ObeyModes.
func (s *Supervisor) CanHideFiles() bool {
	path := filepath.Join(s.Dir, "unreadable")
	if runtime.GOOS == "windows" || os.WriteFile(path, nil, 0) != nil {
		return false
	}
	p, err := s.Start(Command{Args: append(Shell(`! true <"$0"`), path), Output: io.Discard, ObeyModes: true})
	return err == nil && p.Wait().Status == 0
}

// Command is what to run. It inherits the environment and the working directory.
type Command struct {
	Args []string
	// Env holds further variables, as NAME=VALUE. A NAME alone removes an inherited one.
	Env []string
	// Stdin may be nil, for no input.
	Stdin *os.File
	// Output gets standard output and standard error, or only the latter if Stdout is set.
	Output io.Writer
	Stdout io.Writer
	// ObeyModes makes the modes of files bind the command even if it runs as root, where the system allows that.
	ObeyModes bool
}

// Process is a command that has been started.
type Process struct {
	done    chan struct{}
	exit    Exit
	pipes   []*pipe
	copying sync.WaitGroup

	mu    sync.Mutex
	group *group // nil once it has ended, since its number may then be given to another
}

// Exit says how a process ended.
type Exit struct {
	// Status is the exit status or, as in a shell, 128 plus the number of the signal that ended it.
	Status int
	// Signal names that signal, or is empty.
	Signal string
}

func (e Exit) String() string {
	if e.Signal != "" {
		return fmt.Sprintf("was ended by a signal (%s)", e.Signal)
	}
	return fmt.Sprintf("exited with status %d", e.Status)
}

// Start starts a command. Its error means that the command could not be started.
func (s *Supervisor) Start(c Command) (*Process, error) {
	if len(c.Args) == 0 {
		return nil, errors.New("there is no command to run")
	}
	cmd := exec.Command(c.Args[0], c.Args[1:]...)
	cmd.Env = environment(c.Env)
	if c.Stdin != nil {
		cmd.Stdin = c.Stdin
	}
	p := &Process{done: make(chan struct{})}
	var err error
	cmd.Stderr, err = p.pipeTo(c.Output)
	cmd.Stdout = cmd.Stderr
	if c.Stdout != nil && err == nil {
		cmd.Stdout, err = p.pipeTo(c.Stdout)
	}
	start := func() { p.group, err = s.janitor.start(cmd) }
	if err == nil && c.ObeyModes {
		obeyingModes(start)
	} else if err == nil {
		start()
	}
	for _, output := range p.pipes {
		_ = output.commandsEnd.Close()
	}
	if err != nil { // its outer layer only repeats the command's name
		return nil, fmt.Errorf("cannot start %q: %w", c.Args[0], cmp.Or(errors.Unwrap(err), err))
	}
	go p.finish(cmd)
	return p, nil
}

func (p *Process) finish(cmd *exec.Cmd) {
	defer close(p.done)
	_ = cmd.Wait() // the state says how it ended
	p.exit = exitOf(cmd.ProcessState)
	p.signal(func(g *group) {
		g.kill()
		g.release()
		p.group = nil
	})
	for _, output := range p.pipes {
		output.linger()
	}
	p.copying.Wait()
}

func environment(changes []string) []string {
	inherited := slices.DeleteFunc(os.Environ(), func(variable string) bool {
		name, _, _ := strings.Cut(variable, "=")
		return slices.Contains(changes, name)
	})
	added := slices.DeleteFunc(slices.Clone(changes), func(change string) bool { return !strings.Contains(change, "=") })
	return append(inherited, added...)
}

func (p *Process) signal(send func(*group)) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.group != nil {
		send(p.group)
	}
}

// Done is closed when the command has ended, the rest of its group has been killed, and its output has been copied.
func (p *Process) Done() <-chan struct{} { return p.done }

// Flush passes on what the command has printed so far, and returns only then.
func (p *Process) Flush() {
	for _, output := range p.pipes {
		output.flush()
	}
}

// Wait waits until the process is Done.
func (p *Process) Wait() Exit {
	<-p.done
	return p.exit
}

// Kill ends the whole group as kill -9 does, and waits.
func (p *Process) Kill() Exit {
	p.signal((*group).kill)
	return p.Wait()
}

// Stop asks the group to end, kills it if the command has not ended two seconds later, and waits.
func (p *Process) Stop() Exit {
	const grace = 2 * time.Second
	p.signal((*group).terminate)
	select {
	case <-p.done:
	case <-time.After(grace):
	}
	return p.Kill()
}

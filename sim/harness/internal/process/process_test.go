//go:build unix

package process

import (
	"bufio"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
)

// withGrandchild prints a line once a grandchild runs. Every process of it holds the FIFO $FIFO open, so reading the
// FIFO to its end waits until all are gone.
const withGrandchild = `exec 3>"$FIFO"; (sleep 600 & echo started >&3; wait) & `

func TestMain(m *testing.M) {
	if os.Getenv("BE_SUPERVISOR") == "" {
		os.Exit(m.Run())
	}
	s, _ := NewSupervisor()
	p, _ := s.Start(Command{Args: Shell(withGrandchild + "wait"), Output: io.Discard})
	_, _ = os.Stdout.WriteString(s.Dir + "\n")
	p.Wait()
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func newSupervisor(t *testing.T) *Supervisor {
	s, err := NewSupervisor()
	must(t, err)
	t.Cleanup(func() {
		must(t, s.Close())
		if _, err := os.Stat(s.Dir); err == nil {
			t.Errorf("%s is still there", s.Dir)
		}
	})
	return s
}

func makeFIFO(t *testing.T) string {
	path := filepath.Join(t.TempDir(), "fifo")
	must(t, syscall.Mkfifo(path, 0o600))
	return path
}

// awaitGrandchild returns a function that waits until no process holds the FIFO.
func awaitGrandchild(t *testing.T, path string) (awaitAllGone func()) {
	fifo, err := os.Open(path)
	must(t, err)
	_, err = bufio.NewReader(fifo).ReadString('\n')
	must(t, err)
	return func() {
		_, err := io.Copy(io.Discard, fifo)
		must(t, err)
		must(t, fifo.Close())
	}
}

func TestNoGrandchildOutlivesTheCommand(t *testing.T) {
	tests := []struct {
		name string
		end  func(p *Process, input *os.File) Exit
		want Exit
	}{
		{"it exits", func(p *Process, input *os.File) Exit {
			_ = input.Close()
			return p.Wait()
		}, Exit{Status: 3}},
		{"it is stopped", func(p *Process, _ *os.File) Exit { return p.Stop() }, Exit{143, "terminated"}},
		{"it is killed", func(p *Process, _ *os.File) Exit { return p.Kill() }, Exit{137, "killed"}},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			fifo := makeFIFO(t)
			stdin, input, err := os.Pipe()
			must(t, err)
			defer stdin.Close()
			defer input.Close()
			p, err := newSupervisor(t).Start(Command{
				Args:   Shell(withGrandchild + "read line; exit 3"),
				Env:    []string{"FIFO=" + fifo},
				Stdin:  stdin,
				Output: io.Discard,
			})
			must(t, err)
			awaitAllGone := awaitGrandchild(t, fifo)
			if got := test.end(p, input); got != test.want {
				t.Errorf("got %+v, want %+v", got, test.want)
			}
			awaitAllGone()
		})
	}
}

func TestNothingOutlivesAKilledSupervisor(t *testing.T) {
	fifo := makeFIFO(t)
	// The janitor inherits this pipe, so its end tells when the janitor has finished.
	janitorAlive, held, err := os.Pipe()
	must(t, err)
	defer janitorAlive.Close()
	supervisor := exec.Command(os.Args[0])
	supervisor.Env = append(os.Environ(), "BE_SUPERVISOR=1", "FIFO="+fifo)
	supervisor.ExtraFiles = []*os.File{nil, held}
	stdout, err := supervisor.StdoutPipe()
	must(t, err)
	must(t, supervisor.Start())
	must(t, held.Close())
	dir, err := bufio.NewReader(stdout).ReadString('\n')
	must(t, err)
	awaitAllGone := awaitGrandchild(t, fifo)

	must(t, supervisor.Process.Kill())
	_ = supervisor.Wait()
	awaitAllGone()
	_, err = io.Copy(io.Discard, janitorAlive)
	must(t, err)
	if _, err := os.Stat(strings.TrimSpace(dir)); err == nil {
		t.Errorf("%s is still there", dir)
	}
}

func TestOutput(t *testing.T) {
	var output, stdout strings.Builder
	p, err := newSupervisor(t).Start(Command{Args: Shell("echo out; echo err >&2"), Output: &output, Stdout: &stdout})
	must(t, err)
	p.Wait()
	if stdout.String() != "out\n" || output.String() != "err\n" {
		t.Errorf("got %q and %q, want out and err apart", &stdout, &output)
	}
}

func TestACommandThatCannotStart(t *testing.T) {
	tests := []struct{ name, command, want string }{
		{"not on the path", "no-such-command", `cannot start "no-such-command": executable file not found in $PATH`},
		{"no such file", "./missing", `cannot start "./missing": no such file or directory`},
		{"not executable", "./process.go", `cannot start "./process.go": permission denied`},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			_, err := newSupervisor(t).Start(Command{Args: []string{test.command}, Output: io.Discard})
			if err == nil || err.Error() != test.want {
				t.Errorf("got %v, want %s", err, test.want)
			}
		})
	}
}

func TestCleaningUpLeavesLinkedOriginalsAlone(t *testing.T) {
	ways := map[string]func(*Supervisor) error{
		"at the end":    (*Supervisor).Close,
		"after a crash": func(s *Supervisor) error { return s.janitor.close() },
	}
	for name, cleanUp := range ways {
		t.Run(name, func(t *testing.T) {
			s, err := NewSupervisor()
			must(t, err)
			folder := filepath.Join(t.TempDir(), "folder")
			file, locked := filepath.Join(t.TempDir(), "file"), filepath.Join(s.Dir, "locked")
			must(t, os.WriteFile(file, nil, 0o400))
			must(t, os.Mkdir(folder, 0o500))
			must(t, os.Mkdir(locked, 0o700))
			must(t, os.Link(file, filepath.Join(locked, "hard")))
			must(t, os.Symlink(folder, filepath.Join(locked, "soft")))
			must(t, os.Chmod(locked, 0))
			expectMode(t, s.Dir, 0o700)

			must(t, cleanUp(s))
			expectMode(t, file, 0o400)
			expectMode(t, folder, 0o500)
			if _, err := os.Stat(s.Dir); err == nil {
				t.Errorf("%s is still there", s.Dir)
			}
		})
	}
}

func expectMode(t *testing.T, path string, want os.FileMode) {
	t.Helper()
	info, err := os.Stat(path)
	must(t, err)
	if got := info.Mode().Perm(); got != want {
		t.Errorf("%s has the mode %v, want %v", path, got, want)
	}
}

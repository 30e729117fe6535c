//go:build unix

package main

import (
	"archive/zip"
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/charmbracelet/x/vt"
	"github.com/creack/pty"
	"github.com/rogpeppe/go-internal/testscript"
)

// These tests run the real program. bin holds it, and the example connector.
var bin string

// patience ends a test that hangs. Nothing waits for it when all is well.
const patience = 2 * time.Minute

func TestMain(m *testing.M) {
	bin, _ = os.MkdirTemp("", "indexq")
	output, err := exec.Command("go", "build", "-o", bin, ".", "./engine/doctor/example").CombinedOutput()
	status := 1
	if err == nil {
		status = m.Run()
	}
	fmt.Print(string(output))
	_ = os.RemoveAll(bin)
	os.Exit(status)
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// process prepares a command that is killed, with its children, when the test ends.
func process(t *testing.T, dir, name string, args ...string) *exec.Cmd {
	ctx, cancel := context.WithTimeout(t.Context(), patience)
	t.Cleanup(cancel)
	cmd := exec.CommandContext(ctx, name, args...)
	cmd.Dir, cmd.SysProcAttr = dir, &syscall.SysProcAttr{Setsid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
	cmd.Env = []string{"TERM=xterm-256color", "LANG=C.UTF-8", "PATH=" + os.Getenv("PATH")}
	return cmd
}

func indexq(t *testing.T, args ...string) string {
	t.Helper()
	output, err := process(t, "", filepath.Join(bin, "indexq"), args...).CombinedOutput()
	if err != nil {
		t.Fatalf("indexq %v: %v\n%s", args, err, output)
	}
	return string(output)
}

func TestCommandLine(t *testing.T) {
	testscript.Run(t, testscript.Params{
		Dir: "testdata",
		Setup: func(env *testscript.Env) error {
			env.Setenv("PATH", bin)
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"status": func(ts *testscript.TestScript, _ bool, args []string) {
			if exit, ok := errors.AsType[*exec.ExitError](ts.Exec("indexq", args[1:]...)); !ok || strconv.Itoa(exit.ExitCode()) != args[0] {
				ts.Fatalf("want exit status %s, got %v", args[0], exit)
			}
		}},
	})
}

func TestAStoreOfFormat1Opens(t *testing.T) {
	archive, err := zip.OpenReader("testdata/format-1.zip")
	must(t, err)
	defer archive.Close()
	dir := t.TempDir()
	must(t, os.CopyFS(dir, archive))
	indexq(t, "check", "--data", dir)
	if export := indexq(t, "export", "--data", dir); strings.Count(export, "\n") != 16 || !strings.Contains(export, `"title":"Kept"`) || !strings.Contains(export, "NETWORK_ERROR") {
		t.Error(export)
	}
	indexq(t, "run", "--data", dir, "testdata/format-1-holds.iq")
}

func serve(t *testing.T, cmd *exec.Cmd) (items string) {
	stdout, err := cmd.StdoutPipe()
	must(t, err)
	must(t, cmd.Start())
	line, _ := bufio.NewReader(stdout).ReadString('\n')
	url, ok := strings.CutPrefix(strings.TrimSpace(line), "listening on ")
	if !ok {
		t.Fatalf("the first line is %q", line)
	}
	return url + "/v1/indexing/datasources/demo/items"
}

func answered(url, body string) bool {
	response, err := http.Post(url, "application/json", strings.NewReader(body))
	return err == nil && response.Body.Close() == nil && response.StatusCode == http.StatusOK
}

func holdsAll(t *testing.T, dir string, ids []string) {
	script := filepath.Join(t.TempDir(), "expect.iq")
	must(t, os.WriteFile(script, []byte("expect "+strings.Join(ids, "\nexpect ")), 0o644))
	indexq(t, "check", "--data", dir)
	indexq(t, "run", "--data", dir, script)
}

func TestEveryAnsweredCallSurvivesAKill(t *testing.T) {
	dir := t.TempDir()
	var ids []string
	for round, signal := range []syscall.Signal{syscall.SIGKILL, syscall.SIGKILL, syscall.SIGKILL, syscall.SIGTERM} {
		server := process(t, "", filepath.Join(bin, "indexq"), "serve", "--data", dir, "--listen", "127.0.0.1:0")
		items := serve(t, server)
		var mu sync.Mutex
		var clients sync.WaitGroup
		enough := len(ids) + 300
		for client := range 8 {
			clients.Go(func() {
				for n := 0; ; n++ {
					id := fmt.Sprint(round, "-", client, "-", n)
					if !answered(items+"/"+id+":push", "{}") {
						return
					}
					mu.Lock()
					if ids = append(ids, id); len(ids) == enough {
						_ = server.Process.Signal(signal)
					}
					mu.Unlock()
					answered(items+":poll", "{}")
				}
			})
		}
		clients.Wait()
		if err := server.Wait(); (err == nil) != (signal == syscall.SIGTERM) || len(ids) < enough {
			t.Fatalf("after %d calls and %v, the server ended with %v", len(ids), signal, err)
		}
		holdsAll(t, dir, ids)
	}
}

// terminal is a pty with an emulator behind it that answers no query.
type terminal struct {
	t       *testing.T
	pty     *os.File
	screen  *vt.Emulator
	written strings.Builder
}

func inTerminal(t *testing.T, dir, shellLine string) *terminal {
	cmd := process(t, dir, "bash", "-c", shellLine)
	file, err := pty.StartWithSize(cmd, &pty.Winsize{Cols: 96, Rows: 27})
	must(t, err)
	term := &terminal{t: t, pty: file, screen: vt.NewEmulator(96, 27)}
	go func() { _, _ = io.Copy(io.Discard, term.screen) }()
	t.Cleanup(func() {
		_ = cmd.Wait()
		_ = file.Close()
	})
	return term
}

func (term *terminal) press(keys string) {
	_, err := term.pty.WriteString(keys)
	must(term.t, err)
}

func (term *terminal) await(pattern string) {
	term.t.Helper()
	for buffer := make([]byte, 1<<16); !regexp.MustCompile(pattern).MatchString(term.screen.String()); {
		n, err := term.pty.Read(buffer)
		if err != nil {
			term.t.Fatalf("%s never showed:\n%s", pattern, term.screen.String())
		}
		term.written.Write(buffer[:n])
		_, _ = term.screen.Write(buffer[:n])
	}
}

func TestWorkbenchOnASilentTerminal(t *testing.T) {
	term := inTerminal(t, bin, "NO_COLOR=1 ./indexq; echo status $?")
	term.await("Welcome")
	term.press("o\r")
	term.await("Returned 1 item")
	term.press("q")
	term.await("status 0")
	// Start-up stalls only by waiting for the answer to one of these queries.
	if unwanted := regexp.MustCompile("\x1b]1[01];[?]|\x1b\\[6n|\x1b\\[[0-9;]*3[0-7]m").FindString(term.written.String()); unwanted != "" {
		t.Errorf("the program wrote %q", unwanted)
	}
}

func freeAddress(t *testing.T) string {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	defer listener.Close()
	return listener.Addr().String()
}

func TestAFullDiskRestoresTheTerminal(t *testing.T) {
	dir, address := t.TempDir(), freeAddress(t)
	term := inTerminal(t, bin, fmt.Sprintf("ulimit -f 200; ./indexq --data %q --listen %s; echo status $?", dir, address))
	term.await("Welcome")
	var ids []string
	for answered(fmt.Sprintf("http://%s/v1/indexing/datasources/demo/items/%d:push", address, len(ids)), `{"item":{"payload":"`+strings.Repeat("A", 4000)+`"}}`) {
		ids = append(ids, fmt.Sprint(len(ids)))
	}
	term.await(`(?s)indexq: the store failed.*status 2`)
	if !strings.Contains(term.written.String(), "file too large") || term.screen.IsAltScreen() {
		t.Error(term.screen.String())
	}
	holdsAll(t, dir, ids)
}

// asWritten adapts shell text from a doc or a tape: the programs are built already, and the port is a free one.
func asWritten(t *testing.T, shell string) (dir, adapted string) {
	dir = t.TempDir()
	for _, name := range []string{"indexq", "example"} {
		must(t, os.Symlink(filepath.Join(bin, name), filepath.Join(dir, name)))
	}
	shell = regexp.MustCompile(`go build -o \S+ \S+|clear|-pause \S+`).ReplaceAllStringFunc(shell, func(s string) string {
		return map[bool]string{false: "true"}[s[0] == '-']
	})
	return dir, strings.ReplaceAll(shell, "127.0.0.1:8787", freeAddress(t))
}

func TestTapesDoWhatTheyShow(t *testing.T) {
	for _, path := range []string{"demo.tape", "docs/debugging.tape", "docs/simulator.tape"} {
		t.Run(path, func(t *testing.T) {
			tape, err := os.ReadFile(path)
			must(t, err)
			var term *terminal
			for line := range strings.Lines(string(tape)) {
				verb, argument, _ := strings.Cut(strings.TrimSpace(line), " ")
				switch verb, _, _ = strings.Cut(verb, "@"); {
				case verb == "Type" && term == nil:
					dir, shell := asWritten(t, strings.Trim(argument, `"`))
					term = inTerminal(t, dir, shell)
				case verb == "Type":
					term.press(strings.Trim(argument, `"`))
				case verb == "Enter" && term.written.Len() > 0, verb == "Tab":
					term.press(map[string]string{"Enter": "\r", "Tab": "\t"}[verb])
				case verb == "Wait+Screen":
					term.await(strings.Trim(argument, "/"))
				case !strings.Contains("# Output Source Hide Show Sleep Enter", verb):
					t.Fatalf("this test cannot play %q", line)
				}
			}
		})
	}
}

func TestTheWorkedCaseRunsAsWritten(t *testing.T) {
	page, err := os.ReadFile("docs/debugging.md")
	must(t, err)
	shell, expected := "set -e\n", "(?s)"
	for _, block := range regexp.MustCompile("(?s)```console\n(.*?)```").FindAllStringSubmatch(string(page), -1) {
		for line := range strings.Lines(block[1]) {
			if command, ok := strings.CutPrefix(line, "$ "); ok {
				shell += command
			} else {
				expected += regexp.QuoteMeta(strings.TrimSuffix(line, "\n")) + ".*"
			}
		}
	}
	dir, shell := asWritten(t, shell)
	if output, err := process(t, dir, "bash", "-c", shell).CombinedOutput(); err != nil || !regexp.MustCompile(expected).Match(output) {
		t.Errorf("%v\n%s", err, output)
	}
}

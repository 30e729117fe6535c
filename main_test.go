//go:build unix

package main

import (
	"archive/zip"
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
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

// These tests run the real program. bin holds it, and the example connectors.
var bin string

// processTimeout ends a test that hangs. Nothing waits for it when all is well.
const processTimeout = 2 * time.Minute

func TestMain(m *testing.M) {
	bin, _ = os.MkdirTemp("", "indexq")
	build := exec.Command("go", "build", "-o", bin, ".", "./sim/examples/foldersync")
	output, err := build.CombinedOutput()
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
	ctx, cancel := context.WithTimeout(t.Context(), processTimeout)
	t.Cleanup(cancel)
	cmd := exec.CommandContext(ctx, name, args...)
	cmd.Dir = dir
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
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
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"status": expectStatus},
	})
}

// expectStatus is the command "status N ARG..." of the test scripts: it runs indexq, which must exit with N.
func expectStatus(ts *testscript.TestScript, _ bool, args []string) {
	err := ts.Exec("indexq", args[1:]...)
	exit, failed := errors.AsType[*exec.ExitError](err)
	if !failed || strconv.Itoa(exit.ExitCode()) != args[0] {
		ts.Fatalf("got %v, want exit status %s", err, args[0])
	}
}

func TestAStoreOfFormat1Opens(t *testing.T) {
	archive, err := zip.OpenReader("testdata/format-1.zip")
	must(t, err)
	defer archive.Close()
	dir := t.TempDir()
	must(t, os.CopyFS(dir, archive))
	indexq(t, "check", "--data", dir)
	export := indexq(t, "export", "--data", dir)
	if items := strings.Count(export, `{"name":"datasources/`); items != 16 {
		t.Errorf("the export has %d items, want 16:\n%s", items, export)
	}
	for _, want := range []string{`"title":"Kept"`, "NETWORK_ERROR"} {
		if !strings.Contains(export, want) {
			t.Errorf("the export lacks %s:\n%s", want, export)
		}
	}
	indexq(t, "run", "--data", dir, "testdata/format-1-holds.iq")
}

// .ci/keep-release made the archives, each with the released program of its format.
func TestWhatReleasesWroteStillOpens(t *testing.T) {
	for format, holds := range map[int]string{
		1: "",
		2: "source people\nexpect finds bob@example.com secret plan\nexpect reads ann@example.com folder plan",
	} {
		t.Run(fmt.Sprint("format ", format), func(t *testing.T) {
			archive, err := zip.OpenReader(fmt.Sprintf("testdata/released/format-%d.zip", format))
			must(t, err)
			defer archive.Close()
			dir := t.TempDir()
			must(t, os.CopyFS(dir, archive))
			store, replayed := filepath.Join(dir, "store"), filepath.Join(dir, "replayed")
			released, err := os.ReadFile(filepath.Join(dir, "export.jsonl"))
			must(t, err)
			want := jsonLines(t, released)

			indexq(t, "check", "--data", store)
			if got := exported(t, store); !holdsAll(got, want) {
				t.Errorf("the export is\n%v\nand the release's was\n%v", got, want)
			}
			indexq(t, "run", "--data", replayed, filepath.Join(dir, "saved.iq"))
			// A script of format 1 has no documents.
			if got := exported(t, replayed); len(got) != len(want) || format > 1 && !holdsAll(got, want) {
				t.Errorf("the saved script builds\n%v\nand the release had\n%v", got, want)
			}
			script := filepath.Join(dir, "holds.iq")
			must(t, os.WriteFile(script, []byte("expect reserved reserved\n"+holds), 0o600))
			for _, data := range []string{store, replayed} {
				indexq(t, "run", "--data", data, script)
				indexq(t, "run", "--data", data, "testdata/format-1-holds.iq")
			}

			server := process(t, "", filepath.Join(bin, "indexq"), "serve", "--data", store, "--listen", "127.0.0.1:0")
			response, err := http.Get(strings.Replace(startServer(t, server), "demo/items", "wire/schema", 1))
			must(t, err)
			defer response.Body.Close()
			if schema, _ := io.ReadAll(response.Body); string(schema) != `{"objectDefinitions":[{"name":"page"}]}` {
				t.Errorf("the schema is now %s", schema)
			}
			must(t, server.Process.Signal(syscall.SIGTERM))
			must(t, server.Wait())
		})
	}
}

func exported(t *testing.T, store string) []any {
	output, err := process(t, "", filepath.Join(bin, "indexq"), "export", "--data", store).Output()
	must(t, err)
	return jsonLines(t, output)
}

func jsonLines(t *testing.T, content []byte) (values []any) {
	array := "[" + strings.ReplaceAll(strings.TrimSpace(string(content)), "\n", ",") + "]"
	must(t, json.Unmarshal([]byte(array), &values))
	return values
}

// holdsAll compares two JSON values, and lets the objects in got have further fields.
func holdsAll(got, want any) bool {
	switch want := want.(type) {
	case []any:
		list, _ := got.([]any)
		return slices.EqualFunc(list, want, holdsAll)
	case map[string]any:
		object, isObject := got.(map[string]any)
		for name, value := range want {
			if !holdsAll(object[name], value) {
				return false
			}
		}
		return isObject
	}
	return got == want
}

// startServer returns the URL of the items of the data source demo.
func startServer(t *testing.T, cmd *exec.Cmd) string {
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

func expectStoreHolds(t *testing.T, dir string, ids []string) {
	script := filepath.Join(t.TempDir(), "expect.iq")
	must(t, os.WriteFile(script, []byte("expect "+strings.Join(ids, "\nexpect ")), 0o644))
	indexq(t, "check", "--data", dir)
	indexq(t, "run", "--data", dir, script)
}

// pushUntilStopped pushes and polls from several clients, calls stop once enough pushes have been answered,
// and returns the ids of all that were.
func pushUntilStopped(itemsURL, prefix string, enough int, stop func()) []string {
	var ids []string
	var mu sync.Mutex
	var clients sync.WaitGroup
	for client := range 8 {
		clients.Go(func() {
			for n := 0; ; n++ {
				id := fmt.Sprintf("%s-%d-%d", prefix, client, n)
				if !answered(itemsURL+"/"+id+":push", "{}") {
					return
				}
				mu.Lock()
				ids = append(ids, id)
				if len(ids) == enough {
					stop()
				}
				mu.Unlock()
				answered(itemsURL+":poll", "{}")
			}
		})
	}
	clients.Wait()
	return ids
}

func TestEveryAnsweredCallSurvivesAKill(t *testing.T) {
	// The cases share a store, so each also checks what the ones before it left.
	cases := []struct {
		name         string
		signal       syscall.Signal
		exitsCleanly bool
	}{
		{name: "first-kill", signal: syscall.SIGKILL},
		{name: "second-kill", signal: syscall.SIGKILL},
		{name: "third-kill", signal: syscall.SIGKILL},
		{name: "terminate", signal: syscall.SIGTERM, exitsCleanly: true},
	}
	const enough = 300
	dir := t.TempDir()
	var allIDs []string
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			server := process(t, "", filepath.Join(bin, "indexq"), "serve", "--data", dir, "--listen", "127.0.0.1:0")
			itemsURL := startServer(t, server)
			ids := pushUntilStopped(itemsURL, c.name, enough, func() { _ = server.Process.Signal(c.signal) })
			err := server.Wait()
			if (err == nil) != c.exitsCleanly || len(ids) < enough {
				t.Fatalf("after %d pushes and %v, the server ended with %v", len(ids), c.signal, err)
			}
			allIDs = append(allIDs, ids...)
			expectStoreHolds(t, dir, allIDs)
		})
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
	wanted := regexp.MustCompile(pattern)
	buffer := make([]byte, 1<<16)
	for !wanted.MatchString(term.screen.String()) {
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
	term.await("Quit without saving")
	term.press("y")
	term.await("status 0")
	// Start-up stalls only by waiting for the answer to one of these queries.
	queryOrColour := regexp.MustCompile("\x1b]1[01];[?]|\x1b\\[6n|\x1b\\[[0-9;]*3[0-7]m")
	if unwanted := queryOrColour.FindString(term.written.String()); unwanted != "" {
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
	shellLine := fmt.Sprintf("ulimit -f 200; ./indexq --data %q --listen %s; echo status $?", dir, address)
	term := inTerminal(t, bin, shellLine)
	term.await("Welcome")
	body := `{"item":{"payload":"` + strings.Repeat("A", 4000) + `"}}`
	var ids []string
	for answered(fmt.Sprintf("http://%s/v1/indexing/datasources/demo/items/%d:push", address, len(ids)), body) {
		ids = append(ids, fmt.Sprint(len(ids)))
	}
	term.await(`(?s)indexq: the store failed.*status 2`)
	if !strings.Contains(term.written.String(), "file too large") || term.screen.IsAltScreen() {
		t.Error(term.screen.String())
	}
	expectStoreHolds(t, dir, ids)
}

// asWritten adapts shell text from a doc or a tape: the programs are built already, and the port is a free one.
func asWritten(t *testing.T, shell string) (dir, adapted string) {
	dir = t.TempDir()
	for _, name := range []string{"indexq", "foldersync"} {
		must(t, os.Symlink(filepath.Join(bin, name), filepath.Join(dir, name)))
	}
	shell = regexp.MustCompile(`go build -o \S+ \S+|clear`).ReplaceAllString(shell, "true")
	return dir, strings.ReplaceAll(shell, "127.0.0.1:8787", freeAddress(t))
}

// playTape follows a VHS tape without its pauses. The first line that it types starts the program.
func playTape(t *testing.T, tape string) {
	keys := map[string]string{"Enter": "\r", "Tab": "\t", "Ctrl+Z": "\x1a"}
	var term *terminal
	for line := range strings.Lines(tape) {
		verb, argument, _ := strings.Cut(strings.TrimSpace(line), " ")
		verb, _, _ = strings.Cut(verb, "@")
		switch {
		case slices.Contains([]string{"", "#", "Output", "Source", "Hide", "Show", "Sleep"}, verb):
		case verb == "Type" && term == nil:
			dir, shell := asWritten(t, strings.Trim(argument, `"`))
			term = inTerminal(t, dir, shell)
		case verb == "Type":
			term.press(strings.Trim(argument, `"`))
		case verb == "Enter" && term.written.Len() == 0: // it ends the first line, which is running already
		case keys[verb] != "":
			term.press(keys[verb])
		case verb == "Wait+Screen":
			term.await(strings.Trim(argument, "/"))
		default:
			t.Fatalf("this test cannot play %q", line)
		}
	}
}

func TestTapesDoWhatTheyShow(t *testing.T) {
	for _, path := range []string{"demo.tape", "docs/testing.tape", "docs/debugging.tape", "docs/simulator.tape"} {
		t.Run(path, func(t *testing.T) {
			tape, err := os.ReadFile(path)
			must(t, err)
			playTape(t, string(tape))
		})
	}
}

// consoleBlocks returns the commands in a page's console blocks, and a pattern for the output that they show.
func consoleBlocks(page string) (shell string, output *regexp.Regexp) {
	shell = "set -e\n"
	pattern := "(?s)"
	for _, block := range regexp.MustCompile("(?s)```console\n(.*?)```").FindAllStringSubmatch(page, -1) {
		for line := range strings.Lines(block[1]) {
			if command, ok := strings.CutPrefix(line, "$ "); ok {
				shell += command
			} else {
				pattern += regexp.QuoteMeta(strings.TrimSuffix(line, "\n")) + ".*"
			}
		}
	}
	return shell, regexp.MustCompile(pattern)
}

func TestWorkedCasesRunAsWritten(t *testing.T) {
	for _, path := range []string{"README.md", "docs/testing.md", "docs/commands.md"} {
		t.Run(path, func(t *testing.T) {
			page, err := os.ReadFile(path)
			must(t, err)
			shell, want := consoleBlocks(string(page))
			if want.MatchString("") {
				t.Fatal("the page shows no output in a console block")
			}
			dir, shell := asWritten(t, shell)
			output, err := process(t, dir, "bash", "-c", shell).CombinedOutput()
			if err != nil || !want.Match(output) {
				t.Errorf("the commands ended with %v and printed:\n%s\nwant a match for %s", err, output, want)
			}
		})
	}
}

func TestLoggingNeverStopsTheServer(t *testing.T) {
	for _, c := range []struct {
		name       string
		readerGone bool
	}{
		{name: "the reader has gone", readerGone: true},
		{name: "nobody reads"},
	} {
		t.Run(c.name, func(t *testing.T) {
			reader, writer, err := os.Pipe()
			must(t, err)
			defer reader.Close()
			server := process(t, "", filepath.Join(bin, "indexq"), "serve", "--listen", "127.0.0.1:0")
			server.Stderr = writer
			itemsURL := startServer(t, server)
			must(t, writer.Close())
			if c.readerGone {
				must(t, reader.Close())
			}
			const overflowsAPipe = 1000
			ids := pushUntilStopped(itemsURL, strings.Repeat("x", 40), overflowsAPipe, func() {
				_ = server.Process.Signal(syscall.SIGTERM)
			})
			if err := server.Wait(); err != nil || len(ids) < overflowsAPipe {
				t.Errorf("got %d answers and the end %v, want %d and a clean end", len(ids), err, overflowsAPipe)
			}
		})
	}
}

func TestAStoreCanBeReadWhileItIsServed(t *testing.T) {
	dir, program := t.TempDir(), filepath.Join(bin, "indexq")
	must(t, os.WriteFile(filepath.Join(dir, "init.iq"), []byte("push a\nfault 401 op=sweep"), 0o644))
	server := process(t, dir, program, "serve", "--data", "store", "--listen", "127.0.0.1:0", "--init", "init.iq")
	var log strings.Builder
	server.Stderr = &log
	url, _, _ := strings.Cut(startServer(t, server), "/v1/")
	must(t, os.Mkdir(filepath.Join(dir, "store/connector-state"), 0o700))
	must(t, os.WriteFile(filepath.Join(dir, "store/connector-state/seen"), []byte("a"), 0o600))
	for _, c := range []struct {
		args, want string
		status     int
	}{
		{"export --data store", "in use by another process.*--url", 2},
		{"export", "--data DIR.*--url URL", 2},
		{"export --url URL", `^\{"name":"datasources/demo/items/a"`, 0},
		{"export --url URL --full", `(?s)"settings".*items/a.*"end":true`, 0},
		{"save --url URL saved.iq", "^Saved", 0},
		{"save --url URL saved.iq", "nothing was saved", 2},
		{"copy --url URL copied", "^Copied", 0},
		{"run saved.iq", "> push a", 0},
		{"pull --url URL --source demo --data pulled", "^1 item so far\nImported 1 item", 0},
		{"pull --url URL --source dmeo --data pulled", "dmeo: it holds no items.*--allow-empty", 2},
		{"pull --url URL --source dmeo --data pulled --allow-empty", "Imported 0 items", 0},
	} {
		t.Run(c.args, func(t *testing.T) {
			cmd := process(t, dir, program, strings.Fields(strings.ReplaceAll(c.args, "URL", url))...)
			output, _ := cmd.CombinedOutput()
			if status := cmd.ProcessState.ExitCode(); status != c.status || !regexp.MustCompile(c.want).Match(output) {
				t.Errorf("got status %d and %q, want %d and a match for %s", status, output, c.status, c.want)
			}
		})
	}
	if state, err := os.ReadFile(filepath.Join(dir, "copied/connector-state/seen")); string(state) != "a" {
		t.Errorf("the copy of the connector's state is %q, %v", state, err)
	}
	must(t, errors.Join(server.Process.Signal(syscall.SIGTERM), server.Wait()))
	if want := `"fault 401 op=sweep" never fired`; !strings.Contains(log.String(), want) {
		t.Errorf("got the log %q, want %q in it", log.String(), want)
	}
}

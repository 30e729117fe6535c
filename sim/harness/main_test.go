//go:build unix

package harness

import (
	"context"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/indexq/indexq/engine/text"
	"github.com/indexq/indexq/sim/script"
)

var allSeeds = flag.Int("seeds", 0, "try every connector and every bug on so many seeds, not on the chosen ones")

// testConnector is the path of the program in internal/testconnector.
var testConnector string

func TestMain(m *testing.M) {
	dir, _ := os.MkdirTemp("", "harness")
	testConnector = filepath.Join(dir, "testconnector")
	output, err := exec.Command("go", "build", "-o", testConnector, "./internal/testconnector").CombinedOutput()
	status := 1
	if err == nil {
		status = m.Run()
	}
	fmt.Print(string(output))
	_ = os.RemoveAll(dir)
	os.Exit(status)
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func parse(t testing.TB, source string) []script.Command {
	t.Helper()
	commands, err := script.Parse(strings.NewReader(source))
	must(t, err)
	return commands
}

// optionsFor returns the options that test a strategy of the test connector with its options. Some words are
// for the test itself: own-repository or drafts gives it a Change, listed a List, and served a RepoServer.
func optionsFor(t testing.TB, connector string) Options {
	words := strings.Fields(connector)
	o := Options{Command: append([]string{testConnector}, words...), RecordDir: t.TempDir()}
	if !slices.Contains(words, "crawl-time") {
		o.awaitNextSecond = noWait
	}
	for _, word := range words {
		switch word {
		case "feed", "own-repository":
			o.Change = text.ShellWord(testConnector) + " change"
		case "served":
			o.Change, o.RepoServer = text.ShellWord(testConnector)+" change", text.ShellWord(testConnector)+" serve"
		case "skip-empty":
			o.Without = []string{"empty", "emptied"}
		case "drafts":
			o.Change = text.ShellWord(testConnector) + " change drafts"
		case "listed":
			o.List = text.ShellWord(testConnector) + " list"
		case "workers":
			o.SetUp = parse(t, "set accepted-hold 4h")
		}
	}
	return o
}

func noWait(context.Context, time.Time) error { return nil }

func runTest(t testing.TB, o Options) TestReport {
	t.Helper()
	report, err := Test(t.Context(), o)
	must(t, err)
	return report
}

func printed(report interface{ Lines() []string }) string { return strings.Join(report.Lines(), "\n") }

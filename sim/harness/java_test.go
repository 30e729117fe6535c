//go:build unix

package harness

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/indexq/indexq/engine/text"
)

// fakeJava returns a program called java, in a JDK of two files, that runs a script.
func fakeJava(t *testing.T, script string) string {
	jdk := t.TempDir()
	must(t, os.MkdirAll(filepath.Join(jdk, "lib", "security"), 0o700))
	must(t, os.WriteFile(filepath.Join(jdk, "lib", "security", "cacerts"), nil, 0o600))
	must(t, os.WriteFile(filepath.Join(jdk, "lib", "modules"), []byte("modules"), 0o600))
	script = "#!/bin/sh\n[ \"$2\" != -version ] || exec echo '    java.home = " + jdk + "' >&2\n" + script
	must(t, os.WriteFile(filepath.Join(jdk, "java"), []byte(script), 0o700))
	return filepath.Join(jdk, "java")
}

func TestJavaGetsAHomeThatTrustsTheProxy(t *testing.T) {
	java := fakeJava(t, `cd "${1#-Djava.home=}/lib" && test -s modules -a -s security/cacerts`)
	report := runExec(t, t.Context(), "", Options{Command: []string{java}, SDK: true})
	if text := printed(report); report.Exit != 0 || !strings.Contains(text, "no call") || strings.Contains(text, "--sdk") {
		t.Errorf("want status 0, and no advice to give --sdk, got:\n%s", text)
	}
}

func TestRunsShareAnArchiveOnlyIfTheJVMWritesOne(t *testing.T) {
	for onArchiving, wantShared := range map[string]bool{`: >"${2#*=}"`: true, "exit 1": false} {
		log := filepath.Join(t.TempDir(), "log")
		o := optionsFor(t, "ab")
		o.SDK, o.Seeds, o.Rounds = true, 1, 2
		o.Command = []string{fakeJava(t, `echo "$2" >>`+text.ShellWord(log)+"\n"+
			"case $2 in -XX:ArchiveClassesAtExit=*) "+onArchiving+"; esac\nexec "+text.ShellWord(testConnector)+" ab")}
		report := runTest(t, o)
		options, err := os.ReadFile(log)
		must(t, err)
		if shared := strings.Contains(string(options), "-XX:SharedArchiveFile="); !report.OK || shared != wantShared {
			t.Errorf("%s: got the options\n%s%s", onArchiving, options, printed(report))
		}
	}
}

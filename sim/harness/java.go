package harness

import (
	"bytes"
	"context"
	"errors"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/indexq/indexq/sim/harness/internal/process"
)

// Some options suit only one JDK, or one class path. They cannot go into JAVA_TOOL_OPTIONS, which every JVM reads, so
// only a command that is java itself gets them.

// javaSetUp is what a workspace has prepared for such a command.
type javaSetUp struct {
	findHome sync.Once
	home     string // for java.home; empty if it could not be made
	// archiveOption makes the JVM write or read a class-data archive. It is set only while no run is under way.
	archiveOption string
}

func programName(path string) string {
	return strings.TrimSuffix(strings.ToLower(filepath.Base(path)), ".exe")
}

func isJava(command []string) bool { return len(command) > 0 && programName(command[0]) == "java" }

// withJavaOptions puts our options before the user's, which therefore override them.
func (w *workspace) withJavaOptions(command []string) []string {
	if !isJava(command) {
		return command
	}
	w.java.findHome.Do(func() {
		// An older client needs no such home, and a newer one fails its handshake, which is journalled with its cause.
		if home := filepath.Join(w.Dir, "java-home"); w.makeJavaHome(home, command[0]) == nil {
			w.java.home = home
		}
	})
	options := []string{command[0]}
	if w.java.home != "" {
		options = append(options, "-Djava.home="+w.java.home)
	}
	if w.java.archiveOption != "" {
		options = append(options, w.java.archiveOption)
	}
	return append(options, command[1:]...)
}

var javaHomeSetting = regexp.MustCompile(`(?m)^\s*java\.home = (.*?)\r?$`)

// makeJavaHome makes a likeness of the JDK that trusts the proxy. From 2.9.0 on, google-api-client reads the file
// cacerts below java.home, and no setting names another.
func (w *workspace) makeJavaHome(home, java string) error {
	var settings bytes.Buffer
	showSettings := []string{java, "-XshowSettings:properties", "-version"}
	p, err := w.Supervisor.Start(process.Command{Args: showSettings, Output: &settings})
	if err != nil {
		return err
	}
	defer time.AfterFunc(DefaultTimeLimit, func() { p.Kill() }).Stop()
	p.Wait()
	jdk := javaHomeSetting.FindStringSubmatch(settings.String())
	if jdk == nil {
		return errors.New("java does not name its home")
	}
	return linkAllBut(home, jdk[1], []string{"lib", "security", "cacerts"}, w.trust.CACerts)
}

// linkAllBut fills dir with links to what original holds, except that the file at path leads to replacement.
func linkAllBut(dir, original string, path []string, replacement string) error {
	if len(path) == 0 {
		return os.Symlink(replacement, dir)
	}
	entries, err := os.ReadDir(original)
	err = errors.Join(err, os.Mkdir(dir, 0o700))
	for _, entry := range entries {
		if name := entry.Name(); name != path[0] {
			err = errors.Join(err, os.Symlink(filepath.Join(original, name), filepath.Join(dir, name)))
		}
	}
	if err != nil {
		return err
	}
	return linkAllBut(filepath.Join(dir, path[0]), filepath.Join(original, path[0]), path[1:], replacement)
}

var classDataOption = regexp.MustCompile(`^-Xshare|^-XX:.*(Archive|AOT)`)

// archiveClasses has the JVM save the classes of one run, which the later runs then need not load and verify. That run
// is not judged: a JVM that cannot write an archive may refuse to start, or exit with an error.
func (t *tester) archiveClasses(ctx context.Context) error {
	command, java := t.options.Command, &t.workspace.java
	if !isJava(command) || slices.ContainsFunc(command, classDataOption.MatchString) {
		return nil
	}
	archive := filepath.Join(t.workspace.Dir, "classes.jsa")
	java.archiveOption = "-XX:ArchiveClassesAtExit=" + archive
	_, err := t.inFirstRound(ctx, func(b *branch) error {
		run, err := b.run(ctx, nil)
		java.archiveOption = ""
		if _, missing := os.Stat(archive); err == nil && missing == nil && run.endedWell() {
			java.archiveOption = "-XX:SharedArchiveFile=" + archive
		}
		return err
	})
	return err
}

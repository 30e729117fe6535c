package harness

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// The built-in repository: text files that change in the same way for the same seed.

type fileAction uint8

const (
	added fileAction = iota
	edited
	editedAtSameSize
	renamed
	deleted
)

// fileChange is one change to the built-in repository.
type fileChange struct {
	action  fileAction
	path    string
	newPath string // of a rename
	content string // of an addition or an edit
}

func (c fileChange) String() string {
	switch c.action {
	case added:
		return c.path + " is added"
	case edited:
		return c.path + " gets a new last line"
	case editedAtSameSize:
		return c.path + " is edited and keeps its size"
	case renamed:
		return c.path + " is renamed to " + c.newPath
	}
	return c.path + " is deleted"
}

const firstFiles = 12

var (
	folders = []string{"", "", "docs", "docs", "docs/team notes"}
	topics  = []string{"agenda", "budget", "charter", "handbook", "invoice", "minutes", "plan", "policy", "review"}
)

// fileGenerator draws the changes of one seed.
type fileGenerator struct {
	random    *rand.Rand
	serial    int               // makes every name and every line unique
	contents  map[string]string // by path
	paths     []string          // of those files, oldest first
	untouched map[string]bool   // since round 0
	gone      []string          // deleted in earlier rounds
}

// drawFileChanges returns the changes of each round. Every round after the first has every kind of change, so that a
// connector that overlooks one kind fails on the first seed.
func drawFileChanges(seed, rounds int) [][]fileChange {
	g := fileGenerator{
		random:    rand.New(rand.NewPCG(uint64(seed), 0)),
		contents:  map[string]string{},
		untouched: map[string]bool{},
	}
	changes := make([][]fileChange, rounds)
	for range firstFiles {
		change := g.add(g.newPath())
		g.untouched[change.path] = true
		changes[0] = append(changes[0], change)
	}
	for round := 1; round < rounds; round++ {
		changes[round] = g.round()
	}
	return changes
}

func (g *fileGenerator) round() []fileChange {
	candidates := slices.Clone(g.paths)
	g.random.Shuffle(len(candidates), func(i, j int) { candidates[i], candidates[j] = candidates[j], candidates[i] })
	take := func(preferred func(string) bool) string {
		i := max(0, slices.IndexFunc(candidates, preferred))
		taken := candidates[i]
		candidates = slices.Delete(candidates, i, i+1)
		delete(g.untouched, taken)
		return taken
	}
	anyFile := func(string) bool { return true }

	// Rounds follow each other within a second. An edit that keeps the size goes to a file with an old time, so that a
	// connector that compares sizes and whole seconds sees it, as it would in real life.
	sameSize := take(func(p string) bool { return g.untouched[p] })
	long := take(func(p string) bool { return len(g.contents[p]) > longFile/2 })
	changes := []fileChange{g.replaceLastLine(sameSize), g.appendLine(long), g.appendLine(take(anyFile))}

	newPath := g.newPath()
	if len(g.gone) > 0 && g.random.IntN(3) == 0 {
		newPath, g.gone = g.gone[0], g.gone[1:]
	}
	return append(changes, g.add(newPath), g.rename(take(anyFile)), g.delete(take(anyFile)))
}

func (g *fileGenerator) newPath() string {
	g.serial++
	name := fmt.Sprintf("%s-%d.txt", topics[g.random.IntN(len(topics))], g.serial)
	return path.Join(folders[g.random.IntN(len(folders))], name)
}

// line returns a line that is new, and as long as every other.
func (g *fileGenerator) line() string {
	g.serial++
	return fmt.Sprintf("Note %08d is about the %-8s.\n", g.serial, topics[g.random.IntN(len(topics))])
}

// longFile is the size of every third file. It exposes a hash of the first bytes only, and still fits inline.
const longFile = 20_000

func (g *fileGenerator) add(p string) fileChange {
	content := "# " + p + "\n"
	if len(g.paths)%3 == 0 {
		const filler = "This line only makes the file long.\n"
		content += strings.Repeat(filler, longFile/len(filler))
	}
	g.contents[p] = content + g.line()
	g.paths = append(g.paths, p)
	return fileChange{action: added, path: p, content: g.contents[p]}
}

func (g *fileGenerator) appendLine(p string) fileChange {
	g.contents[p] += g.line()
	return fileChange{action: edited, path: p, content: g.contents[p]}
}

func (g *fileGenerator) replaceLastLine(p string) fileChange {
	line, old := g.line(), g.contents[p]
	g.contents[p] = old[:len(old)-len(line)] + line
	return fileChange{action: editedAtSameSize, path: p, content: g.contents[p]}
}

func (g *fileGenerator) rename(p string) fileChange {
	newPath := g.newPath()
	g.contents[newPath] = g.contents[p]
	g.paths[slices.Index(g.paths, p)] = newPath
	delete(g.contents, p)
	return fileChange{action: renamed, path: p, newPath: newPath}
}

func (g *fileGenerator) delete(p string) fileChange {
	g.paths = slices.DeleteFunc(g.paths, func(other string) bool { return other == p })
	g.gone = append(g.gone, p)
	delete(g.contents, p)
	return fileChange{action: deleted, path: p}
}

// apply makes the change below root. A file that it writes gets the time modified.
func (c fileChange) apply(root string, modified time.Time) error {
	file := filepath.Join(root, c.path)
	if c.action == deleted {
		return os.Remove(file)
	}
	if c.action == renamed {
		file = filepath.Join(root, c.newPath)
	}
	if err := os.MkdirAll(filepath.Dir(file), 0o755); err != nil {
		return err
	}
	if c.action == renamed {
		return os.Rename(filepath.Join(root, c.path), file)
	}
	if err := os.WriteFile(file, []byte(c.content), 0o644); err != nil {
		return err
	}
	return os.Chtimes(file, modified, modified)
}

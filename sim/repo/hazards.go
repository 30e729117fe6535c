package repo

import (
	"fmt"
	"io/fs"
	"slices"
	"strings"
)

// Hazard names a way in which a repository is awkward.
type Hazard string

// The hazards.
const (
	Subfolders    Hazard = "subfolders"
	UpperCase     Hazard = "upper-case"
	CaseTwins     Hazard = "case-twins"
	Symbols       Hazard = "symbols"
	SimilarNames  Hazard = "similar-names"
	Accents       Hazard = "accents"
	DeepPath      Hazard = "deep-path"
	EmptyFile     Hazard = "empty"
	NotUTF8       Hazard = "not-utf8"
	UnicodeText   Hazard = "unicode-text"
	Large         Hazard = "large"
	SameContent   Hazard = "same-content"
	SameSize      Hazard = "same-size"
	SameMtime     Hazard = "same-mtime"
	Shrunk        Hazard = "shrink"
	Emptied       Hazard = "emptied"
	Mode          Hazard = "mode"
	WriteOnly     Hazard = "write-only"
	FolderMode    Hazard = "folder-mode"
	Undone        Hazard = "undo"
	Restored      Hazard = "restore"
	FolderMoved   Hazard = "move-folder"
	FolderRemoved Hazard = "remove-folder"
	Swapped       Hazard = "swap"
	Links         Hazard = "links"
	FutureTime    Hazard = "future-time"
	Many          Hazard = "many"
	OneTimestamp  Hazard = "one-timestamp"
	IdleRound     Hazard = "idle-round"
	OnlyDeletions Hazard = "only-deletions"
)

// hazard says how a Hazard is brought about. Each has files of its own, so that it can be left out alone.
type hazard struct {
	name Hazard
	// rounds is how many rounds it takes to show.
	rounds    int
	inFolders bool
	draw      func(g *generator)
}

const (
	longFile    = 20_000 // shows a hash of the first bytes only, and still fits inline
	inlineLimit = 100 << 10
)

var hazards = []hazard{
	{Subfolders, 1, true, func(g *generator) {
		docs := "docs-" + g.word(InFolder)
		g.named(docs+"/plan-%s.txt", docs+"/team notes/minutes-%s.txt", docs+"/review-%s.txt")
	}},
	{UpperCase, 1, false, func(g *generator) { g.named("README-%s.TXT", "Annual Report-%s.txt") }},
	{CaseTwins, 1, false, func(g *generator) { g.alike("Offer-%s.txt", "offer-%s.txt") }},
	{Symbols, 1, false, func(g *generator) {
		g.named("q&a #1 (50%%)-%s.txt", "what? c++ 10:30-%s.txt", "a%%20b%%2Fc; it's=1,2-%s.txt")
	}},
	{SimilarNames, 1, true, func(g *generator) {
		g.alike("a/to do-%s.txt", "b/to do-%s.txt", "a/to_do-%s.txt", "a_to_do-%s.txt", "a/to do-%s.md", "b/to do-%s.txt.old")
	}},
	{Accents, 1, false, func(g *generator) { g.named("résumé-%s.txt", "re\u0301union 会議 😀-%s.txt") }},
	{DeepPath, 1, true, func(g *generator) {
		deep := strings.Repeat("a folder with a rather long name/", 8)
		g.named(deep+"one-%s.txt", deep+"two-%s.txt")
	}},

	{EmptyFile, 1, false, func(g *generator) {
		filled, removed := g.add(0, g.name(), nil), g.add(0, g.name(), nil)
		g.rewrite(1, Edit, filled, g.text(0))
		g.remove(2, removed)
	}},
	{NotUTF8, 1, false, func(g *generator) {
		const latin1 = "caf\xe9 \xff\xfe\n"
		f := g.plain(0, latin1)
		g.rewrite(1, Edit, f, g.text(longFile, latin1)) // a look at the first bytes does not show it
	}},
	{UnicodeText, 1, false, func(g *generator) {
		f := g.plain(0, Word(g.word(BeyondASCII)).line())
		// These have fewer characters than the inline limit and more bytes. A cut at any fixed offset splits a
		// character in one of them.
		for step, shift := range []string{"", " "} {
			long := shift + strings.Repeat("文書", inlineLimit/6)
			g.rewrite(1+step, Edit, f, g.text(0, long, Word(g.word(BeyondASCII)).line()))
		}
		g.remove(3, f)
	}},
	{Large, 1, false, func(g *generator) {
		large, growing := g.plain(inlineLimit*5/4), g.plain(0)
		g.edit(1, Edit, large, AtEnd)
		g.rewrite(2, Shrink, large, large.parts[:1])
		g.rewrite(2, Edit, growing, g.text(inlineLimit+1))
		g.remove(3, growing)
	}},
	{SameContent, 1, false, func(g *generator) {
		first := g.plain(0)
		second := g.add(0, g.name(), first.parts)
		g.add(1, g.name(), first.parts)
		g.remove(2, first)
		g.edit(3, Edit, second, InMiddle)
	}},

	// These files have an old time. Rounds follow each other within a second, and a connector that compares sizes
	// and whole seconds must see the edit, as it would in real life.
	{SameSize, 2, false, func(g *generator) {
		g.edit(1, EditAtSameSize, g.plain(longFile), InMiddle)
		g.edit(2, EditAtSameSize, g.plain(0), AtEnd)
	}},
	{SameMtime, 2, false, func(g *generator) { g.edit(1, EditAtSameSizeAndTime, g.plain(0), AtEnd) }},
	{Shrunk, 2, false, func(g *generator) {
		f := g.plain(inlineLimit * 3 / 4)
		g.rewrite(1, Shrink, f, f.parts[:1])
		g.rewrite(2, Edit, f, g.text(longFile))
		g.remove(3, f)
	}},
	{Emptied, 2, false, func(g *generator) {
		f := g.plain(longFile)
		g.rewrite(1, Empty, f, nil)
		g.rewrite(3, Edit, f, g.text(0))
	}},
	{Mode, 2, false, func(g *generator) {
		size := longFile
		if slices.Contains(g.wanted, Large) { // which most connectors cut into several items, or upload
			size = inlineLimit * 5 / 4
		}
		g.modes(size, usualMode, 0o600, usualMode)
		g.modes(0, usualMode, 0o640, 0o600, 0o640)
	}},
	{WriteOnly, 2, false, func(g *generator) { g.modes(0, 0o600, 0o620, 0o622) }},
	{FolderMode, 2, true, func(g *generator) {
		folder := "private-" + g.word(InFolder)
		g.add(0, folder+"/inner/"+g.name(), g.text(0))
		g.change(1, Change{Action: ChmodFolder, ID: folder, Document: Document{Mode: 0o700}})
		g.change(2, Change{Action: ChmodFolder, ID: folder, Document: Document{Mode: 0o755}})
	}},
	{Undone, 3, false, func(g *generator) {
		f := g.plain(0)
		before := f.parts
		g.edit(1, Edit, f, AtStart)
		g.rewrite(2, Undo, f, before)
	}},
	{Restored, 3, false, func(g *generator) {
		deleted, edited := g.plain(0), g.plain(0)
		g.change(2, deleted.changeOf(Restore))
		g.change(2, edited.changeOf(Restore))
		g.remove(1, deleted)
		g.edit(1, Edit, edited, InMiddle)
	}},
	{FolderMoved, 2, true, func(g *generator) {
		from, to := g.folder(), "archive/"+g.word(InFolder)
		g.change(1, Change{Action: MoveFolder, ID: from, To: to})
	}},
	{FolderRemoved, 2, true, func(g *generator) {
		folder := g.folder()
		g.change(1, Change{Action: RemoveFolder, ID: folder})
		// One of these names begins with the other.
		g.add(0, "old/"+g.name(), g.text(0))
		g.add(0, "older/"+g.name(), g.text(0))
		g.change(2, Change{Action: RemoveFolder, ID: "old"})
	}},
	{Swapped, 2, false, func(g *generator) {
		a, b := g.plain(0), g.plain(0, "It has another size.\n")
		g.change(1, Change{Action: Swap, ID: a.id, To: b.id, Document: Document{Number: a.number}})
	}},
	{Links, 2, false, func(g *generator) {
		target := g.modes(0, usualMode, 0o600)
		g.change(0, Change{Action: Link, ID: target.id, To: "shortcut.txt", Document: Document{Number: target.number}})
		g.remove(2, target) // which leaves the link broken
	}},
	{FutureTime, 2, false, func(g *generator) {
		f := g.newFile(g.name(), g.text(0))
		f.stamp = -f.stamp
		g.change(0, f.changeOf(Add))
		g.edit(2, Edit, f, AtEnd)
	}},

	{Many, 1, false, func(g *generator) {
		const count = 105 // a poll holds 100 at most
		for n := range count {
			f := g.add(0, fmt.Sprintf("item-%03d-%s.txt", n, g.word(InName)), g.text(0)[:1])
			if n%5 == 1 {
				g.edit(1, Edit, f, AtStart)
			} else if n%8 == 0 {
				g.remove(2, f)
			}
		}
	}},
	{OneTimestamp, 2, false, func(g *generator) {
		const count = 22 // a poll holds 20 unless told otherwise
		g.sharedStamp = g.next()
		for range count {
			g.add(g.rounds-1, g.name(), g.text(0)[:1])
		}
		g.sharedStamp = 0
	}},
	{IdleRound, specialRound + 1, false, func(*generator) {}},
	{OnlyDeletions, specialRound + 1, false, func(g *generator) {
		for _, name := range []string{"a-first-%s.txt", "z-last-%s.txt"} {
			f := g.add(0, fmt.Sprintf(name, g.word(InName)), g.text(0))
			g.inRound(specialRound, f.changeOf(Delete))
		}
	}},
}

// Hazards lists every hazard.
func Hazards() []Hazard {
	names := make([]Hazard, len(hazards))
	for i, h := range hazards {
		names[i] = h.name
	}
	return names
}

// InFolders reports whether the hazard needs subfolders.
func (h Hazard) InFolders() bool { return hazards[slices.Index(Hazards(), h)].inFolders }

// DependsOnFileSystem reports whether some file systems cannot hold the hazard.
func (h Hazard) DependsOnFileSystem() bool {
	return slices.Contains([]Hazard{CaseTwins, Symbols, Accents, DeepPath, Mode, WriteOnly, Links}, h)
}

// named adds a file for each pattern, and one more later. Each is edited, and those of the patterns are deleted.
func (g *generator) named(patterns ...string) {
	var files []*file
	for _, pattern := range patterns {
		files = append(files, g.add(0, fmt.Sprintf(pattern, g.word(InName)), g.text(0)))
	}
	added := g.add(1, fmt.Sprintf(patterns[len(patterns)-1], g.word(InName)), g.text(0))
	g.edit(2, Edit, added, AtEnd)
	for _, f := range files {
		g.edit(1, Edit, f, AtStart)
	}
	g.remove(2, files[0])
	for _, f := range files[1:] {
		g.remove(3, f)
	}
}

// alike adds files whose names share their word, and then edits the first and deletes the second.
func (g *generator) alike(patterns ...string) {
	word := g.word(InName)
	var files []*file
	for _, pattern := range patterns {
		files = append(files, g.add(0, fmt.Sprintf(pattern, word), g.text(0)))
	}
	g.edit(1, Edit, files[0], AtEnd)
	g.remove(2, files[1])
}

// modes adds a file with the first mode, and gives it the next in each round.
func (g *generator) modes(size int, modes ...fs.FileMode) *file {
	f := g.newFile(g.name(), g.text(size))
	action := Add
	for step, mode := range modes {
		f.mode = mode
		g.change(step, f.changeOf(action))
		action = Chmod
	}
	return f
}

// folder adds a folder with a file and a subfolder.
func (g *generator) folder() string {
	folder := "project-" + g.word(InFolder)
	g.add(0, folder+"/"+g.name(), g.text(0))
	g.add(0, folder+"/drafts/"+g.name(), g.text(0))
	return folder
}

package repo

import (
	"cmp"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"slices"
	"strings"
)

const (
	usualMode = 0o644
	// Bystanders is how many of the first changes of round 0 add a file that nothing ever changes. With those, no
	// round removes most of a repository, which a careful connector might refuse to follow.
	Bystanders = 2
	// specialRound is the round that IdleRound or OnlyDeletions keeps free of all other changes.
	specialRound = 2
)

var topics = []string{"budget", "charter", "handbook", "invoice", "minutes", "plan", "policy", "review"}

// Draw returns the changes of each round, the same for the same seed: ordinary ones, and those of some hazards. It
// also returns the hazards that fit into so many rounds.
func Draw(seed, rounds int, wanted []Hazard) (changes [][]Change, met []Hazard) {
	g := &generator{random: rand.New(rand.NewPCG(uint64(seed), 0)), changes: make([][]Change, rounds), rounds: rounds}
	if slices.Contains(wanted, IdleRound) {
		wanted = slices.DeleteFunc(slices.Clone(wanted), func(h Hazard) bool { return h == OnlyDeletions })
	}
	g.hasSpecialRound = rounds > specialRound &&
		(slices.Contains(wanted, IdleRound) || slices.Contains(wanted, OnlyDeletions))
	if g.hasSpecialRound {
		g.rounds--
	}
	g.wanted = wanted
	g.drawOrdinary()
	for _, h := range hazards {
		available := g.rounds
		if h.name == IdleRound || h.name == OnlyDeletions {
			available = rounds
		}
		if slices.Contains(wanted, h.name) && h.rounds <= available {
			g.hazard = h.name
			h.draw(g)
			met = append(met, h.name)
		}
	}
	return g.changes, met
}

// generator draws the changes of one seed. Its steps are the rounds other than the special one.
type generator struct {
	random          *rand.Rand
	changes         [][]Change
	rounds          int // less the special one
	hasSpecialRound bool
	wanted          []Hazard
	hazard          Hazard // whose changes are being drawn
	serial          int
	sharedStamp     int // if not 0, the stamp of every new file
}

// file is a file as the changes so far leave it.
type file struct {
	id            string
	number, stamp int
	mode          fs.FileMode
	parts         []string // of its text
}

func (f *file) changeOf(action Action) Change {
	d := Document{Text: strings.Join(f.parts, ""), Number: f.number, Mode: f.mode, Stamp: f.stamp}
	return Change{Action: action, ID: f.id, Document: d}
}

// drawOrdinary gives every round every ordinary kind of change, so that a connector that overlooks one fails on the
// first seed. Odd rounds take files from the start of the alphabet to its end, which shifts every offset. Even rounds
// delete the file that the round before added.
func (g *generator) drawOrdinary() {
	for range Bystanders {
		g.plain(0)
	}
	long, short := g.plain(longFile), g.plain(0)
	early := func(step int) *file { return g.add(step, "agenda-"+g.word(InName)+".txt", g.text(0)) }
	moving, leaving := early(0), early(0)
	for step := 1; step < g.rounds; step++ {
		g.rewrite(step, Append, long, append(slices.Clip(long.parts), Word(g.word(AtEnd)).line()))
		g.edit(step, Edit, short, []Place{AtStart, InMiddle, AtEnd}[g.random.IntN(3)])
		g.remove(step, leaving)
		rename := moving.changeOf(Rename)
		if step%2 == 1 {
			leaving = g.add(step, "weekly-"+g.word(InName)+".txt", g.text(0))
			moving.id = "yearly-" + g.word(InName) + ".txt"
		} else {
			leaving = early(step)
			moving.id = "agenda-" + g.word(InName) + ".txt"
		}
		rename.To = moving.id
		g.change(step, rename)
	}
}

func (g *generator) next() int {
	g.serial++
	return g.serial
}

func (g *generator) word(place Place) string { return string(newWord(g.next(), place)) }

func (g *generator) name() string {
	return topics[g.random.IntN(len(topics))] + "-" + g.word(InName) + ".txt"
}

// text returns the parts of a new text: three lines with words, and between them more parts and, up to exactly that
// size, lines that are unlike any other file's.
func (g *generator) text(size int, more ...string) []string {
	start, middle, end := Word(g.word(AtStart)).line(), Word(g.word(InMiddle)).line(), Word(g.word(AtEnd)).line()
	missing := max(0, size-len(start)-len(middle)-len(end))
	var filler strings.Builder
	for n := 1; filler.Len() < missing; n++ {
		fmt.Fprintf(&filler, "Line %d of text %d is only here to make the file long, as real documents are.\n", n, g.serial)
	}
	var first, second string
	if missing > 1 {
		first = filler.String()[:missing/2-1] + "\n"
		second = filler.String()[missing/2:missing-1] + "\n"
	}
	return slices.Concat([]string{start, first, middle}, more, []string{second, end})
}

func (g *generator) change(step int, c Change) {
	if g.hasSpecialRound && step >= specialRound {
		step++
	}
	g.inRound(step, c)
}

func (g *generator) inRound(round int, c Change) {
	c.Hazard = g.hazard
	if round < len(g.changes) {
		g.changes[round] = append(g.changes[round], c)
	}
}

func (g *generator) newFile(id string, parts []string) *file {
	number := g.next()
	return &file{id: id, number: number, stamp: cmp.Or(g.sharedStamp, number), mode: usualMode, parts: parts}
}

func (g *generator) add(step int, id string, parts []string) *file {
	f := g.newFile(id, parts)
	g.change(step, f.changeOf(Add))
	return f
}

// plain adds a file with an ordinary name in round 0. Its text is as for text.
func (g *generator) plain(size int, more ...string) *file {
	return g.add(0, g.name(), g.text(size, more...))
}

func (g *generator) remove(step int, f *file) { g.change(step, f.changeOf(Delete)) }

func (g *generator) rewrite(step int, action Action, f *file, parts []string) {
	f.parts = parts
	if action != EditAtSameSizeAndTime {
		f.stamp = g.next()
	}
	g.change(step, f.changeOf(action))
}

// edit gives one line of a text a new word. An Edit also makes that line longer.
func (g *generator) edit(step int, action Action, f *file, place Place) {
	parts := slices.Clone(f.parts)
	i := map[Place]int{AtStart: 0, InMiddle: 2, AtEnd: len(parts) - 1}[place]
	line := Word(g.word(place)).line()
	if action == Edit {
		_, earlierEdits, _ := strings.Cut(parts[i], "\n")
		line += earlierEdits + "It was edited.\n"
	}
	parts[i] = line
	g.rewrite(step, action, f, parts)
}

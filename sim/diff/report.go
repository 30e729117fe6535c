package diff

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/indexq/indexq/engine/cloudsearch"
	"github.com/indexq/indexq/engine/queue"
	"github.com/indexq/indexq/engine/text"
)

// Report is the verdict of a Diff. Its JSON is a public format.
type Report struct {
	// OK says that the listing has items and repeats none, that the snapshot is whole, and that nothing differs.
	OK      bool   `json:"ok"`
	Source  string `json:"source"`
	Listing string `json:"listing"`
	Format  string `json:"format"`
	// Export says that the listing is an export, whose ids have a store's escapes.
	Export   bool    `json:"export,omitempty"`
	Counts   Counts  `json:"counts"`
	Repeated Repeats `json:"repeated,omitzero"`
	// Compared says for how many items each field was compared.
	Compared map[string]int `json:"compared"`
	// Notes says in sentences what could not be compared, and what looks wrong about the inputs.
	Notes   []string `json:"notes"`
	Missing []Item   `json:"missing"`
	Extra   []Item   `json:"extra"`
	Stale   []Item   `json:"stale"`
}

// ByKind returns the items at the index of their Kind.
func (r *Report) ByKind() [][]Item {
	return [][]Item{Missing: r.Missing, Extra: r.Extra, Stale: r.Stale}
}

// Counts are the totals of a comparison, however few items a Report lists.
type Counts struct {
	Listed  int `json:"listed"`  // distinct ids in the truth
	Indexed int `json:"indexed"` // items that had been indexed
	Missing int `json:"missing"`
	Extra   int `json:"extra"`
	Stale   int `json:"stale"`
}

// Total is the number of differences.
func (c Counts) Total() int { return c.Missing + c.Extra + c.Stale }

// Item is a difference with its cause.
type Item struct {
	// ID is spelled as in the listing. That of an extra item is without the SDK's escapes.
	ID string `json:"id"`
	// StoredID is the store's spelling, or "" if the store has no trace of the item.
	StoredID string   `json:"storedId,omitempty"`
	Why      string   `json:"why"`
	Calls    []uint64 `json:"calls"`
}

func (r *diffRun) summarize(warnings []string) *Report {
	unfinishedPull, _ := r.View.Named(queue.NamedKey{Kind: queue.NamedPull, Scope: r.Source}) // the view keeps the error
	return &Report{
		OK:       r.Listed > 0 && r.Total() == 0 && r.Repeated.Count == 0 && unfinishedPull == "",
		Source:   r.Source,
		Listing:  r.file.Name,
		Format:   r.file.Format,
		Export:   len(r.exportSources) > 0,
		Counts:   r.Counts,
		Repeated: r.Repeated,
		Compared: r.Compared,
		Notes:    slices.Concat(r.notesOnInputs(warnings), r.notesOnLimits()),
	}
}

func (r *diffRun) notesOnInputs(warnings []string) (notes []string) {
	for _, warning := range warnings {
		notes = append(notes, "Warning: "+warning+".")
	}
	if r.Repeated.Count > 0 {
		notes = append(notes, r.Repeated.Sentence())
	}
	if r.Listed == 0 {
		notes = append(notes, "The listing is empty. Check the command that made it.")
	}
	others := slices.DeleteFunc(r.View.Sources(), func(source string) bool { return source == r.Source })
	switch {
	case r.Indexed == 0 && len(others) > 0:
		notes = append(notes, fmt.Sprintf("This data source has no indexed item. Others have items: %s.",
			text.List(others, len(others))))
	case r.Indexed == 0:
		notes = append(notes, "Nothing has been indexed in this store.")
	case r.Listed > 1 && r.Matched == 0:
		notes = append(notes, "No listed id is indexed. Check that the listing has the ids that the connector uses.")
	}
	return notes
}

func (r *diffRun) notesOnLimits() (notes []string) {
	notGiven := r.Coverage.NotGiven()
	if r.Listed > 0 && notGiven != "" {
		notes = append(notes, "Not compared, because the listing does not give them: "+notGiven+".")
	}
	if r.Matched > 0 && len(r.Compared) == 0 {
		notes = append(notes, "Not checked: whether items are stale. That needs a listing with the connector's hashes, "+
			"or with titles, URLs or text.")
	} else if hashes := r.Compared[HashField]; hashes > 0 && hashes < r.Matched {
		notes = append(notes, fmt.Sprintf("Not checked: the hashes of %s, for which the listing gives none.",
			text.Count(r.Matched-hashes, "item")))
	}
	if len(r.file.Unread) > 0 {
		notes = append(notes, DescribeUnread(r.file.Unread))
	}
	if r.Containers > 0 {
		notes = append(notes, fmt.Sprintf("Not counted as extra: %s that the listing lacks.",
			text.Count(r.Containers, "indexed container")))
	}
	if r.failed > 0 {
		notes = append(notes, fmt.Sprintf("In ERROR now, and perhaps out of date for that reason: %s.",
			text.Count(r.failed, "indexed item")))
	}
	return append(notes, "A diff sees only the fields that the listing gives, and only the present state. "+
		"indexq test also finds what changes and faults break.")
}

// DescribeUnread names the columns or keys of a listing that were not read.
func DescribeUnread(unread map[string]bool) string {
	names := slices.Sorted(maps.Keys(unread))
	return "These columns or keys of the listing were not read: " + text.Safe(strings.Join(names, ", ")) + "."
}

// Headline is the verdict in one sentence.
func (r *Report) Headline() string {
	c := r.Counts
	switch {
	case r.OK:
		return "No differences: the index has every listed item, and no other."
	case c.Total() == 0 && r.Repeated.Count > 0:
		return fmt.Sprintf("The index cannot hold all that is listed: the listing repeats %s.",
			text.Count(r.Repeated.Count, "id"))
	case c.Total() == 0:
		return "No verdict: " + r.WhyNoVerdict() + "."
	}
	return fmt.Sprintf("The index differs from the listing: %s missing, %s extra, %s stale.",
		text.Number(c.Missing), text.Number(c.Extra), text.Number(c.Stale))
}

// WhyNoVerdict is for a report that is not OK, although it has no difference and no repeat.
func (r *Report) WhyNoVerdict() string {
	if r.Counts.Listed == 0 {
		return "there was nothing to compare"
	}
	return "the store lacks some items of this data source, and they may be extra"
}

// Examined says in a sentence what was compared.
func (r *Report) Examined() string {
	fields := slices.Sorted(maps.Keys(r.Compared))
	compared := "ids only"
	if len(fields) > 0 {
		compared = "ids and " + text.List(fields, len(fields))
	}
	source := "the store"
	if r.Source != "" {
		source = "data source " + text.Brief(r.Source)
	}
	return fmt.Sprintf("Compared %s from %s (read as %s) with %s in %s: %s.", text.Count(r.Counts.Listed, "id"),
		text.Safe(r.Listing), r.Format, text.Count(r.Counts.Indexed, "indexed item"), source, compared)
}

// UsualLimit is how many differences of each kind are printed for people, unless they ask for more.
const UsualLimit = 20

// First returns the report with at most limit items of each kind.
func (r Report) First(limit int) *Report {
	first := func(items []Item) []Item { return items[:min(len(items), limit)] }
	r.Missing, r.Extra, r.Stale = first(r.Missing), first(r.Extra), first(r.Stale)
	return &r
}

// Lines writes the report for people. The first is the Headline.
func (r *Report) Lines() []string {
	lines := []string{r.Headline()}
	for i, items := range r.ByKind() {
		kind, total := Kind(i), []int{Missing: r.Counts.Missing, Extra: r.Counts.Extra, Stale: r.Counts.Stale}[i]
		for _, item := range items {
			id := item.ID
			if r.Export && kind != Extra { // an extra item's id is decoded already
				id = cloudsearch.DisplayID(id)
			}
			lines = append(lines, fmt.Sprintf("%-7s  %s: %s", kind, briefPath(id), item.Why))
		}
		if total > len(items) {
			lines = append(lines, fmt.Sprintf("%-7s  and %s more", kind, text.Number(total-len(items))))
		}
	}
	return slices.Concat(lines, []string{r.Examined()}, r.Notes)
}

// briefPath shows the id that a line is about whole, unless it is far longer than paths are.
func briefPath(id string) string {
	const longest = 200
	if len(id) > longest {
		return text.Brief(id)
	}
	return text.Word(id)
}

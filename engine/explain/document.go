package explain

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/indexq/indexq/engine"
	"github.com/indexq/indexq/engine/cloudsearch"
	"github.com/indexq/indexq/engine/queue"
	"github.com/indexq/indexq/engine/text"
)

// DocumentFields lists the fields of a document for a reader. It shortens a long value, and gives only the size of
// content that is not text.
func DocumentFields(d *cloudsearch.Document) []cloudsearch.Field {
	const longest = 2048
	fields := d.Fields()
	for i, field := range fields {
		switch value := field.Values[0]; {
		case field.Path != cloudsearch.PathContent:
		case !utf8.ValidString(value):
			fields[i].Values = []string{fmt.Sprintf("(%s, not text)", text.Count(len(value), "byte"))}
		case len(value) > longest:
			start := strings.ToValidUTF8(value[:longest], "")
			fields[i].Values = []string{fmt.Sprintf("%s… (%s in all)", start, text.Count(len(value), "byte"))}
		}
	}
	return fields
}

// DocumentChanges has a line for each field in which the item's document differs, as in "acl.readers: a → a, b".
func DocumentChanges(v *engine.View, c queue.Change) (lines []string, err error) {
	before, beforeErr := v.ReadDocument(c.Before)
	after, afterErr := v.ReadDocument(c.After)
	for _, field := range cloudsearch.Diff(before.Fields(), after.Fields()) {
		lines = append(lines, text.Safe(field.Path)+": "+fieldChange(field.Before, field.After))
	}
	return lines, cmp.Or(beforeErr, afterErr)
}

// fieldChange leaves out what both sides share wherever showing it would hide the difference.
func fieldChange(before, after []string) string {
	const shownValues = 3
	if len(before) == 1 && len(after) == 1 {
		from := nearFirstDifference(before[0], after[0])
		return excerpt(before[0], from) + " → " + excerpt(after[0], from)
	}
	if len(before) <= shownValues && len(after) <= shownValues {
		return values(before) + " → " + values(after)
	}
	return fmt.Sprintf("added %s; removed %s", values(without(after, before)), values(without(before, after)))
}

func values(list []string) string {
	const shown = 3
	var words []string
	for _, value := range list[:min(len(list), shown)] {
		words = append(words, excerpt(value, 0))
	}
	return cmp.Or(strings.Join(words, ", "), "none") +
		when(len(list) > shown, " and %s more", text.Number(len(list)-shown))
}

func without(list, unwanted []string) []string {
	sorted := slices.Sorted(slices.Values(unwanted))
	return slices.DeleteFunc(slices.Clone(list), func(value string) bool {
		_, found := slices.BinarySearch(sorted, value)
		return found
	})
}

// excerptBytes is how much of a value is shown.
const excerptBytes = 80

func nearFirstDifference(a, b string) int {
	shared := 0
	for shared < min(len(a), len(b)) && a[shared] == b[shared] {
		shared++
	}
	if shared < excerptBytes/2 || max(len(a), len(b)) <= excerptBytes {
		return 0
	}
	return shared - excerptBytes/4
}

func excerpt(value string, from int) string {
	end := min(len(value), from+excerptBytes)
	if from == 0 && end == len(value) {
		return text.Word(value)
	}
	return text.Word(when(from > 0, "…") + strings.ToValidUTF8(value[from:end], "") + when(end < len(value), "…"))
}

// documentNote says what the rules about documents made of an index call.
func documentNote(e queue.Entry) string {
	it := e.Changes[0].After
	others := e.Total - 1
	if e.Rules.Has(queue.I4) {
		others--
	}
	return when(it.ProcessingError != "", " Its processing then failed: %s.", text.Safe(it.ProcessingError)) +
		when(others > 0, " %s failed because of this call.", text.Count(others, "other item")) +
		when(e.DocumentRules.Has(queue.A9), " Its chain of inheritance leads to an item that is not indexed, "+
			"so nobody can read it until that one is.") +
		when(e.DocumentRules.Has(queue.S11), " Its structured data does not fit the schema, which Google may refuse.")
}

// hiddenNote follows the sentence about a delete or a sweep, or about what one would do.
func hiddenNote(hidden int, tense string) string {
	return when(hidden > 0, " That %s %s from everyone: what inherits its ACL from a removed item stays stored, "+
		"and nobody can read it.", tense, text.Count(hidden, "other item"))
}

func identity(e queue.Entry) string {
	if e.Call.Payload == "" {
		return text.Word(e.Call.ID) + " now stands for nobody."
	}
	changed := slices.ContainsFunc(e.Named, func(c queue.NamedChange) bool {
		return c.Key.Kind == queue.NamedFormerIdentity
	})
	return fmt.Sprintf("%s now stands for %s.", text.Word(e.Call.ID), text.Word(e.Call.Payload)) +
		when(changed, " An item that is already indexed keeps the earlier person until it is indexed again.")
}

func schema(e queue.Entry) string {
	source := text.Brief(e.Call.Source)
	reindex := when(e.DocumentRules.Has(queue.S10), " Google wants the items indexed again after such a change.")
	switch {
	case e.Call.Payload == "":
		return fmt.Sprintf("The data source %s now has no schema.", source)
	case e.Call.ValidateOnly:
		return fmt.Sprintf("The schema would be accepted for the data source %s. Nothing is stored.", source) + reindex
	}
	return fmt.Sprintf("The schema of the data source %s is stored.", source) + reindex
}

// Difference is how an item differs between two moments.
type Difference uint8

// The differences, the most serious first.
const (
	Removed Difference = iota
	Added
	Changed
	Relabelled
)

func (d Difference) String() string {
	return [...]string{"removed", "added", "changed", "relabelled"}[d]
}

// Shows reports whether a change is of this kind. One may be both changed and relabelled.
func (d Difference) Shows(c queue.Change) bool {
	before, after := c.Before, c.After
	switch {
	case !before.Exists():
		return d == Added
	case !after.Exists():
		return d == Removed
	case d == Relabelled:
		return before.Queue != after.Queue
	}
	before.Queue = after.Queue
	return d == Changed && !before.Same(after)
}

// Fields names what differs in an item besides its label and status, as in " (version, hash)".
func Fields(c queue.Change) string {
	before, after := c.Before, c.After
	names := nonEmpty(
		when(before.Version != after.Version, "version"),
		when(before.Hashes != after.Hashes, "hash"),
		when(before.Payload != after.Payload, "payload"),
		when(before.Container != after.Container, "container"),
		when(before.Digest != after.Digest, "document"),
		when(before.Failures != after.Failures || before.ProcessingError != after.ProcessingError, "errors"),
		when(before.Until != after.Until, "deadline"),
		when(before.Place != after.Place, "place in line"),
	)
	return when(len(names) > 0, " (%s)", strings.Join(names, ", "))
}

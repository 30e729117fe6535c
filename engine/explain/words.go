package explain

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/indexq/indexq/engine/cloudsearch"
	"github.com/indexq/indexq/engine/queue"
	"github.com/indexq/indexq/engine/text"
)

// ID writes an item's id for a sentence: without percent-escapes, shortened, and quoted if need be.
func ID(id string) string { return text.Brief(cloudsearch.DisplayID(id)) }

// IDs joins the first three ids, and says how many more the total has.
func IDs(ids []string, total int) string {
	shown := make([]string, min(len(ids), 3))
	for i := range shown {
		shown[i] = cloudsearch.DisplayID(ids[i])
	}
	return text.List(shown, total)
}

// Clock gives the time of day, in UTC.
func Clock(t queue.Time) string { return t.UTC().Format(time.TimeOnly) }

func dateAndTime(t queue.Time) string { return t.UTC().Format(time.DateTime) }

// timeFrom writes t as the time of day, with its date unless that is the date of now.
func timeFrom(now, t queue.Time) string {
	if now.UTC().Format(time.DateOnly) == t.UTC().Format(time.DateOnly) {
		return Clock(t)
	}
	return dateAndTime(t)
}

// when formats its arguments if the condition holds, and is "" otherwise.
func when(condition bool, format string, args ...any) string {
	if !condition {
		return ""
	}
	return fmt.Sprintf(format, args...)
}

func nonEmpty(words ...string) []string {
	return slices.DeleteFunc(words, func(word string) bool { return word == "" })
}

func changedIDs(e queue.Entry) string {
	var ids []string
	for _, c := range e.Changes[:min(len(e.Changes), 3)] {
		ids = append(ids, c.After.ID)
	}
	return IDs(ids, e.Count)
}

// refusalReason is the refusal's message without its full stop, and with the call's id decoded and shortened.
func refusalReason(e queue.Entry) string {
	shownID := text.Shorten(cloudsearch.DisplayID(e.Call.ID))
	message := strings.ReplaceAll(e.Refusal.Message, strconv.Quote(e.Call.ID), strconv.Quote(shownID))
	return text.Safe(strings.TrimSuffix(message, "."))
}

// joinWithAnd writes "a, b and c".
func joinWithAnd(words []string) string {
	last := len(words) - 1
	if last < 1 {
		return strings.Join(words, "")
	}
	return strings.Join(words[:last], ", ") + " and " + words[last]
}

package explain

import (
	"fmt"

	"github.com/indexq/indexq/engine"
	"github.com/indexq/indexq/engine/text"
)

func push(e engine.Entry) string {
	change := e.Changes[0]
	return Change(change) + ": " + pushReason(e) + "." + waitNote(e) + defaultLabelNote(e) +
		when(e.Rules.Has(engine.P13), " It is still reserved.") +
		when(e.Rules.Has(engine.D3), " The id was deleted earlier, so indexing it needs a version above %s.",
			text.Brief(change.After.Retained))
}

func pushReason(e engine.Entry) string {
	switch rules := e.Rules; {
	case rules.Has(engine.P1):
		hasType := e.Call.Type != engine.PushUnspecified
		return "the queue did not know this id" + when(hasType, ", and a new id is a NEW_ITEM whatever the type")
	case rules.Has(engine.P2):
		return "the pushed hash equals the indexed one"
	case rules.Has(engine.P3):
		return hashMismatch(e.Call.Hashes, e.Changes[0].Before.Hashes)
	case rules.Has(engine.P4):
		return "it has not been indexed yet, so there is no hash to compare with"
	case rules.Has(engine.P6):
		return "the push says that it has changed"
	case rules.Has(engine.P7):
		return "the push says that the index is up to date"
	case rules.Has(engine.P8):
		return "the connector could not read it"
	case rules.Has(engine.P9):
		return "it is released, and goes to the back of the line"
	}
	return "the push had neither type nor hash"
}

func hashMismatch(pushed, stored engine.Hashes) string {
	for _, hash := range []struct{ pushed, stored string }{
		{pushed.Content, stored.Content},
		{pushed.Metadata, stored.Metadata},
		{pushed.Data, stored.Data},
	} {
		if hash.pushed != "" && hash.stored != "" && hash.pushed != hash.stored {
			return fmt.Sprintf("hash %s differs from the indexed %s", shortHash(hash.pushed), shortHash(hash.stored))
		}
	}
	return "no index call has stored a hash to compare with"
}

func shortHash(hash string) string {
	if runes := []rune(hash); len(runes) > 12 {
		hash = string(runes[:8]) + "…"
	}
	return text.Word(hash)
}

// waitNote mentions the wait that a push or an index call has started, if any.
func waitNote(e engine.Entry) string {
	it := e.Changes[0].After
	left := text.Rough(it.Until.Sub(e.At))
	if e.Rules.Has(engine.P8) && it.Hold == engine.Backoff {
		return fmt.Sprintf(" After %s in a row it waits %s.", text.Count(it.Failures, "error"), left)
	}
	return when(e.Rules.Has(engine.L7), " Polls skip it for %s, because of the setting accepted-hold.", left)
}

// defaultLabelNote mentions that a push or an index call has moved an item by naming no label.
func defaultLabelNote(e engine.Entry) string {
	before := e.Changes[0].Before
	moved := e.Call.Queue == "" && before.Exists() && before.Queue != engine.DefaultQueue
	return when(moved, " A call that names no label moves the item to default.")
}

package search

import (
	"github.com/indexq/indexq/engine"
	"github.com/indexq/indexq/engine/access"
	"github.com/indexq/indexq/engine/text"
)

// Skipped says why no search finds an indexed item, whoever may read it (rules M1 and M8), or returns "".
func Skipped(it engine.Item) string {
	switch {
	case it.ItemType == engine.VirtualContainerItem:
		return "it is a virtual container"
	case it.ProcessingError != "":
		return "its processing failed"
	}
	return ""
}

// WhyHidden says, in a sentence that is safe to print, what hides an item's document from every search, apart from
// its readers. It returns "" if nothing does, or if the item has no document.
func WhyHidden(v *engine.View, it engine.Item) (string, engine.DocumentRules, error) {
	if !it.Exists() || it.Digest.Document == 0 {
		return "", 0, nil
	}
	checker, err := access.NewChecker(v)
	if err != nil {
		return "", 0, err
	}
	decision := access.Decision{Item: it.Key()}
	decision.Obstacle, decision.Missing, err = checker.FindObstacle(it)
	const start = "No search finds it"
	switch {
	case decision.Obstacle != access.NoObstacle && !decision.Unknown():
		return start + decision.Reason() + ".", decision.Rules(), err
	case it.ProcessingError != "":
		return start + ": " + Skipped(it) + " (" + text.Safe(it.ProcessingError) + ").", engine.M8, err
	case Skipped(it) != "":
		return start + ": " + Skipped(it) + ".", engine.M1, err
	}
	return "", 0, err
}

package script

import (
	"errors"
	"slices"
	"strings"

	"github.com/indexq/indexq/engine/text"
)

// verbs lists the commands in the order of the help. It is filled in init, because save refers back to it.
var verbs []*verb

func init() {
	verbs = slices.Concat(
		group("Queue",
			pushVerb, pollVerb, indexVerb, failVerb, deleteVerb, sweepVerb, unreserveVerb, expireVerb, advanceVerb,
			setVerb, sourceVerb, undoVerb, redoVerb, resetVerb,
		),
		group("Looking",
			getVerb, listVerb, whyVerb, historyVerb, ruleVerb, expectVerb,
		),
		group("Documents",
			searchVerb, accessVerb, readableVerb, memberVerb, identityVerb, schemaVerb,
		),
		group("Repository",
			traverseVerb, stepVerb, walkVerb, repoVerb, changesVerb, sampleVerb,
		),
		group("Debugging",
			doctorVerb, ignoreVerb, diffVerb, callsVerb, compareVerb, faultVerb, breakVerb, heldVerb, passVerb,
			rejectVerb,
		),
		group("Record and replay",
			saveVerb, saveDemoVerb, connectorVerb, checkpointVerb, traversalStateVerb, restoreVerb, revertVerb,
		),
		group("Narration",
			titleVerb, sayVerb, captionVerb, pictureVerb, askVerb, choiceVerb, togetherVerb, showVerb, simulateVerb,
			pauseVerb, speedVerb,
		),
	)
}

func group(name string, members ...*verb) []*verb {
	for _, v := range members {
		v.group = name
	}
	return members
}

func findVerb(name string) (*verb, error) {
	if i := slices.IndexFunc(verbs, func(v *verb) bool { return v.name == name }); i >= 0 {
		return verbs[i], nil
	}
	if strings.EqualFold(name, "deleteQueueItems") {
		return nil, errors.New("the command for deleteQueueItems is sweep")
	}
	return text.Choose("command", name, verbs)
}

// Verbs lists the commands, group by group.
func Verbs() (all []Verb) {
	for _, v := range verbs {
		all = append(all, v.describe())
	}
	return all
}

package harness

import (
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"testing"
	"time"
)

func TestEveryRoundHasEveryKindOfFileChange(t *testing.T) {
	const rounds = 15 // more than there are files to begin with
	for seed := 1; seed <= 3; seed++ {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			changes := drawFileChanges(seed, rounds)
			if !reflect.DeepEqual(changes[:4], drawFileChanges(seed, 4)) {
				t.Error("the changes depend on more than the seed and the round")
			}
			root := t.TempDir()
			for round, ofRound := range changes {
				var actions []fileAction
				for _, change := range ofRound {
					actions = append(actions, change.action)
					checkFileChange(t, root, change)
				}
				slices.Sort(actions)
				want := []fileAction{added, edited, editedAtSameSize, renamed, deleted}
				if got := slices.Compact(actions); round > 0 && !slices.Equal(got, want) {
					t.Errorf("round %d has the actions %v, want %v", round, got, want)
				}
			}
		})
	}
}

func checkFileChange(t *testing.T, root string, change fileChange) {
	before, err := os.ReadFile(filepath.Join(root, change.path))
	if existed := err == nil; existed == (change.action == added) {
		t.Errorf("%s, but it existed: %t", change, existed)
	}
	sameSize := len(before) == len(change.content) && string(before) != change.content
	if sameSize != (change.action == editedAtSameSize) {
		t.Errorf("%s, from %d to %d bytes", change, len(before), len(change.content))
	}
	if err := change.apply(root, time.Now()); err != nil {
		t.Errorf("%s: %v", change, err)
	}
}

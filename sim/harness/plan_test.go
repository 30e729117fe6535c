package harness

import (
	"fmt"
	"slices"
	"testing"
)

// rehearsalOf makes up rounds in which a connector makes these kinds of call, for three items where a call names one.
func rehearsalOf(rounds int, kinds ...callKind) []map[callKey]callStats {
	rehearsal := make([]map[callKey]callStats, rounds)
	for round := range rehearsal {
		rehearsal[round] = map[callKey]callStats{}
		for _, kind := range kinds {
			for n := range 3 {
				key := callKey{kind: kind}
				if kind == pushCall || kind == indexCall || kind == deleteCall {
					key.id = fmt.Sprint("item-", n)
				}
				rehearsal[round][key] = callStats{calls: 1, wasIndexed: n == 1}
			}
		}
	}
	return rehearsal
}

func plan(seed int, rehearsal []map[callKey]callStats) [][]fault {
	return planner{seed: seed, rehearsal: rehearsal, stableID: func(id string) string { return id }}.schedules()
}

func TestTheSeedsCoverEveryPair(t *testing.T) {
	tests := []struct {
		name          string
		seeds, rounds int
		kinds         []callKind
	}{
		{"two labels", 20, 4, []callKind{pushCall, pollCall, indexCall, sweepCall, "unreserve"}},
		{"a feed", 20, 4, []callKind{indexCall, deleteCall, pollCall}},
		{"a comparison", 20, 4, []callKind{indexCall, deleteCall, "list", "get"}},
		{"all the main calls", 20, 4, mainCalls},
		{"those and two more", 24, 4, append([]callKind{"unreserve", "schema"}, mainCalls...)},
		{"one round", 20, 1, mainCalls},
		{"only a list", 20, 2, []callKind{"list"}},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			left := possiblePairs(test.kinds)
			for seed := 1; seed <= test.seeds; seed++ {
				for _, f := range slices.Concat(plan(seed, rehearsalOf(test.rounds, test.kinds...))...) {
					if f.call != everyCall && !slices.Contains(test.kinds, f.call) {
						t.Errorf("seed %d aims at %s, which the connector does not call", seed, f.call)
					}
					left = slices.DeleteFunc(left, func(p pair) bool { return p == f.pair })
				}
			}
			if len(left) > 0 {
				t.Errorf("%d seeds leave out %v", test.seeds, left)
			}
		})
	}
}

func TestSomeSeedsSpoilTheFirstRunAlone(t *testing.T) {
	for n, kind := range roundZeroFaults {
		t.Run(faultKinds[kind].name, func(t *testing.T) {
			schedules := plan(firstRoundZeroSeed+n, rehearsalOf(DefaultRounds, mainCalls...))
			got := schedules[len(schedules)-1]
			if len(got) != 1 || got[0].round != 0 || got[0].pair != (pair{kind, indexCall}) {
				t.Errorf("got %+v, want that fault alone, at an index call of round 0", got)
			}
		})
	}
}

func TestEarlyFaultsDoNotHideOneAnother(t *testing.T) {
	for seed := 1; seed < firstPiledSeed; seed++ {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			schedules := plan(seed, rehearsalOf(DefaultRounds, mainCalls...))
			if seed >= firstRoundZeroSeed {
				schedules = schedules[:len(schedules)-1]
			}
			for _, faults := range schedules {
				checkFaultsAreApart(t, faults)
				if seed <= singleFaultSeeds && len(faults) != 1 {
					t.Errorf("got %d faults, want one", len(faults))
				}
			}
		})
	}
}

func checkFaultsAreApart(t *testing.T, faults []fault) {
	lastSpoiled := -1
	for _, f := range faults {
		if f.round < lastSpoiled+2 {
			t.Errorf("%+v does not follow a clean round", f)
		}
		if f.fault == refusal && f.id != "" && f.id != "item-1" {
			t.Errorf("%+v spares the one item that a sweep could take", f)
		}
		lastSpoiled = f.round
	}
}

package harness

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"
)

// roundWith makes up a round in which a connector makes these kinds of call, for three items where a call names one.
func roundWith(kinds []callKind) faultFreeRound {
	run := &playedRun{}
	run.tally = newTally(time.Now())
	for _, kind := range kinds {
		for n := range 3 {
			key := callKey{kind: kind}
			if kind.namesItem() {
				key.id = fmt.Sprint("item-", n)
			}
			run.tally.byKey[key] = callStats{calls: 1}
			run.tally.byKind[kind]++
		}
	}
	return faultFreeRound{run: run, lastChance: true, displayID: func(id string) string { return id }}
}

func TestTheSeedsCoverEveryPair(t *testing.T) {
	mainCalls := []callKind{indexCall, pushCall, deleteCall, sweepCall, pollCall}
	tests := []struct {
		name  string
		seeds int
		kinds []callKind
	}{
		{"two labels", 20, []callKind{pushCall, pollCall, indexCall, sweepCall}},
		{"two labels, and unreserve", 40, []callKind{pushCall, pollCall, indexCall, sweepCall, "unreserve"}},
		{"a feed", 20, []callKind{indexCall, deleteCall, pollCall}},
		{"a comparison", 40, []callKind{indexCall, deleteCall, listCall, getCall}},
		{"all the main calls", 40, mainCalls},
		{"those and two more", 40, append([]callKind{"unreserve", "schema"}, mainCalls...)},
		{"only a list", 20, []callKind{listCall}},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			left := possiblePairs(test.kinds)
			for seed := 1; seed <= test.seeds; seed++ {
				for _, f := range planOf(seed, func(string) bool { return true }).faults {
					isService := roundWith(test.kinds).chooseTarget(&f, seed) && f.is(faultsOfCalls...)
					if isService && f.call != everyCall && !slices.Contains(test.kinds, f.call) {
						t.Errorf("seed %d aims at %s, which the connector does not call", seed, f.call)
					}
					left = slices.DeleteFunc(left, func(p Pair) bool { return p == Pair{f.kind.String(), f.call} })
				}
			}
			if len(left) > 0 {
				t.Errorf("%d seeds leave out %v", test.seeds, left)
			}
		})
	}
}

func TestTheDefaultSeedsVaryTheirTargets(t *testing.T) {
	var planned []fault
	for _, plan := range plans {
		planned = append(planned, plan.faults...)
	}
	wanted := map[string]func(fault) bool{
		"a kill in the very first run":    func(t fault) bool { return t.round == 0 && t.kind == killBefore },
		"an outage in the very first run": func(t fault) bool { return t.round == 0 && t.kind == outage },
		"the first write":                 func(t fault) bool { return t.role == writes && t.at == first },
		"a write in the middle":           func(t fault) bool { return t.role == writes && t.at == middle },
		"the last write":                  func(t fault) bool { return t.role == writes && t.at == last },
		"an item that is edited next":     func(t fault) bool { return t.among == editedNext && t.then == changeFirst },
		"an item that is deleted next":    func(t fault) bool { return t.among == deletedNext && t.then == changeFirst },
	}
	for name, is := range wanted {
		if !slices.ContainsFunc(planned, is) {
			t.Errorf("no default seed aims at %s", name)
		}
	}
}

func TestKindsOfRequest(t *testing.T) {
	var requests []request
	for _, path := range strings.Fields("/v1/docs /v1/docs/7 /v1/docs/a%2Fb /v1/docs/7/acl /v1/users " +
		"/v1/wiki/a /v1/wiki/b /v1/wiki/c /v1/wiki/d /v1/wiki/e") {
		requests = append(requests, request{method: "GET", path: path})
	}
	var got []string
	for _, kind := range groupRequests(requests) {
		got = append(got, fmt.Sprint(kind[0].path, "×", len(kind)))
	}
	if want := "[/v1/docs×1 /v1/docs/7×2 /v1/docs/7/acl×1 /v1/users×1 /v1/wiki/a×5]"; fmt.Sprint(got) != want {
		t.Errorf("got %v, want %s", got, want)
	}
}

package queue

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

func TestVersionAbove(t *testing.T) {
	for name, version := range map[string]string{
		"none":              "",
		"one digit":         "9",
		"a made-up one":     "000009",
		"the last made-up":  "999999",
		"milliseconds":      "1700000000000",
		"not text":          "v\xff",
		"as long as may be": strings.Repeat("9", maxVersion),
	} {
		t.Run(name, func(t *testing.T) {
			if above := versionAbove(version); above <= version || len(above) > maxVersion {
				t.Errorf("got %q, want a version above %q within the limit", above, version)
			}
		})
	}
}

func TestEveryAssumedRuleHasAGuess(t *testing.T) {
	var guessed Rules
	for _, g := range Guesses() {
		guessed |= g.Rule
	}
	for _, rule := range AllRules.List() {
		unsure := strings.Contains(rule.Evidence, "assumed") || strings.Contains(rule.Evidence, "disagree")
		if got := slices.Contains(guessed.IDs(), rule.ID); got != unsure {
			t.Errorf("%s is %q, and has a guess: %t", rule.ID, rule.Evidence, got)
		}
	}
}

func TestValuesOutsideAnEnumHaveNames(t *testing.T) {
	for want, value := range map[string]fmt.Stringer{
		"Op(99)": Op(99), "PushType(99)": PushType(99), "Status(99)": Status(99), "Hold(99)": Hold(99),
		"Setting(99)": Setting(99), "Code(99)": Code(99), "ItemType(99)": ItemType(99), "NamedKind(99)": NamedKind(99),
	} {
		if got := value.String(); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
	if got := (1<<63 | P1).IDs(); !slices.Equal(got, []string{"P1"}) {
		t.Errorf("got the rules %v, want P1", got)
	}
}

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

func TestRulesKeepTheirStoredBits(t *testing.T) {
	const queueRules = "P1 P2 P3 P4 P5 P6 P7 P8 P9 P10 P11 P12 P13 P14 L1 L2 L3 L4 L5 L6 L7 I1 I2 I3 I4 I5 D1 D2 D3 D4 D5"
	if got := strings.Join(AllRules.IDs(), " "); !strings.HasPrefix(got, queueRules) {
		t.Errorf("the queue's rules are %s", got)
	}
	const documentRules = "M1 M2 M3 M4 M5 M6 M7 M8 M9 A1 A2 A3 A4 A5 A6 A7 A8 A9 A10 A11 " +
		"S1 S2 S3 S4 S5 S6 S7 S8 S9 S10 S11 S12 S13 Q1 Q2 Q3 Q4 Q5 Q6"
	if got := strings.Join(AllDocumentRules.IDs(), " "); !strings.HasPrefix(got, documentRules) {
		t.Errorf("the document rules are %s", got)
	}
}

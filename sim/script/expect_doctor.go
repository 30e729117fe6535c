package script

import (
	"cmp"
	"slices"
	"strings"

	"github.com/indexq/indexq/engine/doctor"
)

func expectFinding(want doctor.Mistake) expectation {
	return func(x *execution) (string, error) {
		findings, err := x.app.Doctor.Findings()
		if slices.Contains(findingNames(findings), want.String()) {
			return "", err
		}
		return describeFindings(findings), err
	}
}

// expectHealthy shows the whole verdict also when it holds, since that says what could not be judged.
func expectHealthy(x *execution) (string, error) {
	verdict, err := showVerdict(x)
	switch {
	case err != nil:
		return "", err
	case verdict.OK && !verdict.Empty() && len(verdict.Missed) == 0:
		return "", nil
	case len(verdict.Findings) == 0:
		return verdict.Headline(), nil
	case verdict.WrongSource != "":
		return describeFindings(verdict.Findings) + ". " + verdict.WrongSource, nil
	}
	return describeFindings(verdict.Findings), nil
}

func describeFindings(findings []doctor.Finding) string {
	return "the doctor finds " + cmp.Or(strings.Join(findingNames(findings), ", "), "nothing")
}

func findingNames(findings []doctor.Finding) (names []string) {
	for _, f := range findings {
		names = append(names, f.Name)
	}
	return names
}

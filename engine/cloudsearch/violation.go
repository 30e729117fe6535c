package cloudsearch

import "fmt"

// RuleID is the id of a rule in the rulebook, such as M2.
type RuleID string

// Violation is a field that breaks a rule.
type Violation struct {
	Rule    RuleID
	Field   string
	Problem string
	// Assumed says that Google does not state that it refuses this. Such a call is accepted and gets a finding,
	// unless the setting strict is on.
	Assumed bool
}

func (v *Violation) Error() string {
	return fmt.Sprintf("invalid value at '%s': %s", v.Field, v.Problem)
}

func violation(rule RuleID, field, format string, args ...any) *Violation {
	return &Violation{Rule: rule, Field: field, Problem: fmt.Sprintf(format, args...)}
}

// in puts the path of the enclosing field in front of a violation's field. A nil violation stays nil.
func (v *Violation) in(path string) *Violation {
	const longest = 300
	switch {
	case v == nil:
	case v.Field == "":
		v.Field = path
	default:
		v.Field = fmt.Sprintf("%.*s", longest, path+"."+v.Field)
	}
	return v
}

// firstViolation checks the elements of a list in turn.
func firstViolation[T any](field string, list []T, check func(*T) *Violation) *Violation {
	for i := range list {
		if v := check(&list[i]); v != nil {
			return v.in(fmt.Sprintf("%s[%d]", field, i))
		}
	}
	return nil
}

func countTrue(conditions ...bool) int {
	count := 0
	for _, condition := range conditions {
		if condition {
			count++
		}
	}
	return count
}

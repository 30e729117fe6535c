package cloudsearch

import (
	"maps"
	"slices"
)

// Definitions are the properties of a schema at every level, by path: "object.property.inner".
type Definitions map[string]PropertyDefinition

// Definitions lists the schema's properties. A nil schema has none.
func (s *Schema) Definitions() Definitions {
	all := Definitions{}
	for _, object := range OrZero(s).Objects {
		all.add(object.Name, object.Properties)
	}
	return all
}

func (d Definitions) add(path string, properties []PropertyDefinition) {
	for _, property := range properties {
		if property.Object != nil {
			d.add(path+"."+property.Name, property.Object.Properties)
			property.Object = &SubobjectOptions{} // the inner properties have entries of their own
		}
		d[path+"."+property.Name] = property
	}
}

// ForbiddenChanges lists, by path, the properties that stand in both and differ in a way that rule S9 forbids.
func ForbiddenChanges(before, after Definitions) []*Violation {
	var violations []*Violation
	for _, path := range slices.Sorted(maps.Keys(before)) {
		was := before[path]
		if is, stays := after[path]; stays {
			if v := forbiddenChange(path, &was, &is); v != nil {
				violations = append(violations, v)
			}
		}
	}
	return violations
}

func forbiddenChange(path string, was, is *PropertyDefinition) *Violation {
	switch {
	case was.Type() != is.Type():
		return violation("S9", path, "its type cannot change from %s to %s", was.Type(), is.Type())
	case OrZero(was.Text).Operator.ExactMatch != OrZero(is.Text).Operator.ExactMatch:
		return violation("S9", path, "its exactMatchWithOperator cannot change")
	case was.Importance() != is.Importance():
		return violation("S9", path, "its retrievalImportance cannot change from %s to %s",
			was.Importance(), is.Importance())
	}
	for _, value := range OrZero(was.Enum).PossibleValues {
		kept := is.Enum.find(value.StringValue)
		if kept == nil || OrZero(kept.IntegerValue) != OrZero(value.IntegerValue) {
			return violation("S9", path, "%q cannot be removed from its possibleValues, or altered", value.StringValue)
		}
	}
	return nil
}

func (e *EnumOptions) find(stringValue string) *EnumValue {
	for i := range e.PossibleValues {
		if e.PossibleValues[i].StringValue == stringValue {
			return &e.PossibleValues[i]
		}
	}
	return nil
}

// NeedsReindex reports whether Google wants items indexed again after such a change of schema (rule S10).
func NeedsReindex(before, after Definitions) bool {
	for path, is := range after {
		was, existed := before[path]
		turnedOn := is.IsReturnable && !was.IsReturnable || is.IsFacetable && !was.IsFacetable ||
			is.IsSortable && !was.IsSortable || is.IsSuggestable && !was.IsSuggestable
		if !existed || turnedOn {
			return true
		}
	}
	return len(before) != len(after)
}

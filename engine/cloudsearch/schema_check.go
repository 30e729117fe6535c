package cloudsearch

import (
	"fmt"
	"maps"
	"slices"
)

// Check lists the ways in which a document's structured data does not fit the schema (rules S11 and S12), up to a
// few. Any document fits a nil schema.
func (s *Schema) Check(d *Document) []*Violation {
	data := d.object()
	if s == nil || len(data.Properties) == 0 {
		return nil
	}
	var c schemaChecker
	objectType := OrZero(d.Metadata).ObjectType
	switch definition := s.Object(objectType); {
	case objectType == "":
		c.assume("metadata.objectType", "structured data needs the name of an object in the schema")
	case definition == nil:
		c.assume("metadata.objectType", "the schema has no object %.100q", objectType)
	default:
		c.checkObject("structuredData.object", data, definition.Properties)
	}
	return append(c.documented, c.assumed...)
}

// maxReported limits the violations of each kind that Check returns.
const maxReported = 10

type schemaChecker struct{ documented, assumed []*Violation }

func (c *schemaChecker) assume(field, format string, args ...any) {
	if len(c.assumed) < maxReported {
		v := violation("S11", field, format, args...)
		v.Assumed = true
		c.assumed = append(c.assumed, v)
	}
}

func (c *schemaChecker) checkObject(path string, object Object, definitions []PropertyDefinition) {
	named := map[string]bool{}
	for i, property := range object.Properties {
		field := fmt.Sprintf("%s.properties[%d]", path, i)
		switch definition := FindProperty(definitions, property.Name); {
		case definition == nil:
			c.assume(field, "the schema has no property %.100q here", property.Name)
		case named[property.Name]:
			c.assume(field, "the property %.100q is named twice", property.Name)
		default:
			c.checkProperty(field, &property, definition)
		}
		named[property.Name] = true
	}
}

func (c *schemaChecker) checkProperty(field string, p *Property, definition *PropertyDefinition) {
	objects := OrZero(p.ObjectValues).Values
	count := len(p.TextOfValues()) + len(objects)
	if count > 1 && !definition.IsRepeatable && len(c.documented) < maxReported {
		c.documented = append(c.documented, violation("S12", field,
			"the property %.100q has %d values, and the schema does not give it isRepeatable", p.Name, count))
	}
	if sent, _ := p.types(); sent != "" && sent != definition.Type() {
		c.assume(field, "the property %.100q has %s, and the schema gives it the type %s",
			p.Name, sent.valuesField(), definition.Type())
		return
	}
	for _, value := range OrZero(p.EnumValues).Values {
		if definition.Enum.find(value) == nil {
			c.assume(field, "%q is not among the possibleValues of the property %.100q", value, p.Name)
		}
	}
	for i, inner := range objects {
		c.checkObject(fmt.Sprintf("%s.objectValues.values[%d]", field, i), inner, definition.Object.Properties)
	}
}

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

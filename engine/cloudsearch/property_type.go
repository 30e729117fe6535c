package cloudsearch

import "cmp"

// PropertyType is the type of a property's values.
type PropertyType string

// The property types.
const (
	BooleanType   PropertyType = "boolean"
	DateType      PropertyType = "date"
	DoubleType    PropertyType = "double"
	EnumType      PropertyType = "enum"
	HTMLType      PropertyType = "html"
	IntegerType   PropertyType = "integer"
	ObjectType    PropertyType = "object"
	TextType      PropertyType = "text"
	TimestampType PropertyType = "timestamp"
)

var propertyTypes = [...]PropertyType{
	BooleanType, DateType, DoubleType, EnumType, HTMLType, IntegerType, ObjectType, TextType, TimestampType,
}

// typesWhere takes a flag for each of propertyTypes.
func typesWhere(present [len(propertyTypes)]bool) []PropertyType {
	var types []PropertyType
	for i, isPresent := range present {
		if isPresent {
			types = append(types, propertyTypes[i])
		}
	}
	return types
}

func firstType(types []PropertyType) PropertyType {
	if len(types) == 0 {
		return ""
	}
	return types[0]
}

func (t PropertyType) valuesField() string {
	if t == BooleanType {
		return "booleanValue"
	}
	return string(t) + "Values"
}

func (t PropertyType) optionsField() string { return string(t) + "PropertyOptions" }

func (p *Property) types() []PropertyType {
	return typesWhere([...]bool{
		p.BooleanValue != nil, p.DateValues != nil, p.DoubleValues != nil, p.EnumValues != nil, p.HTMLValues != nil,
		p.IntegerValues != nil, p.ObjectValues != nil, p.TextValues != nil, p.TimestampValues != nil,
	})
}

// Type returns the type of the property's values, or "" if it has none.
func (p *Property) Type() PropertyType { return firstType(p.types()) }

func (p *PropertyDefinition) types() []PropertyType {
	return typesWhere([...]bool{
		p.Boolean != nil, p.Date != nil, p.Double != nil, p.Enum != nil, p.HTML != nil,
		p.Integer != nil, p.Object != nil, p.Text != nil, p.Timestamp != nil,
	})
}

// Type returns the type that the definition gives, or "" if it gives none.
func (p *PropertyDefinition) Type() PropertyType { return firstType(p.types()) }

// Operators returns the names of the property's operators, whatever its type.
func (p *PropertyDefinition) Operators() RangeOperators {
	plain := cmp.Or(
		OrZero(p.Boolean).Operator,
		OrZero(p.Double).Operator,
		OrZero(p.Enum).Operator,
		OrZero(p.HTML).Operator,
		OrZero(p.Text).Operator.Operator,
	)
	return cmp.Or(
		OrZero(p.Date).Operators,
		OrZero(p.Integer).Operators,
		OrZero(p.Timestamp).Operators,
		RangeOperators{Operator: plain},
	)
}

// Importance returns the retrieval importance of a text or HTML property, and ImportanceDefault for any other.
func (p *PropertyDefinition) Importance() Importance {
	return cmp.Or(OrZero(p.Text).Retrieval.Importance, OrZero(p.HTML).Retrieval.Importance, ImportanceDefault)
}

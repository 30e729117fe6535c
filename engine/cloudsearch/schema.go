package cloudsearch

import (
	"cmp"
	"slices"
)

// Schema defines the structured data that the items of a data source may have.
type Schema struct {
	Objects      []ObjectDefinition `json:"objectDefinitions,omitempty"`
	OperationIDs []string           `json:"operationIds,omitempty"`
}

// ObjectDefinition defines one value of an item's objectType.
type ObjectDefinition struct {
	Name       string               `json:"name,omitempty"`
	Options    *ObjectOptions       `json:"options,omitempty"`
	Properties []PropertyDefinition `json:"propertyDefinitions,omitempty"`
}

// ObjectOptions say how Google shows and ranks an object.
type ObjectOptions struct {
	Display                      *ObjectDisplayOptions `json:"displayOptions,omitempty"`
	Freshness                    *FreshnessOptions     `json:"freshnessOptions,omitempty"`
	SuggestionFilteringOperators []string              `json:"suggestionFilteringOperators,omitempty"`
}

// ObjectDisplayOptions say what a search result shows.
type ObjectDisplayOptions struct {
	Label     string     `json:"objectDisplayLabel,omitempty"`
	Metalines []Metaline `json:"metalines,omitempty"`
}

// Metaline is a line of properties under a search result.
type Metaline struct {
	Properties []DisplayedProperty `json:"properties,omitempty"`
}

// DisplayedProperty names a property of a metaline.
type DisplayedProperty struct {
	PropertyName string `json:"propertyName,omitempty"`
}

// FreshnessOptions say for how long an object counts as new.
type FreshnessOptions struct {
	Duration Duration `json:"freshnessDuration,omitempty"`
	Property string   `json:"freshnessProperty,omitempty"`
}

// Duration is a number of seconds followed by s, such as 3.5s.
type Duration string

// PropertyDefinition defines a property. A valid one has exactly one of the options that give it a type.
type PropertyDefinition struct {
	Name                 string                  `json:"name,omitempty"`
	IsReturnable         bool                    `json:"isReturnable,omitempty"`
	IsRepeatable         bool                    `json:"isRepeatable,omitempty"`
	IsFacetable          bool                    `json:"isFacetable,omitempty"`
	IsSortable           bool                    `json:"isSortable,omitempty"`
	IsSuggestable        bool                    `json:"isSuggestable,omitempty"`
	IsWildcardSearchable bool                    `json:"isWildcardSearchable,omitempty"`
	Display              *PropertyDisplayOptions `json:"displayOptions,omitempty"`

	Boolean   *PlainOptions     `json:"booleanPropertyOptions,omitempty"`
	Date      *RangeOptions     `json:"datePropertyOptions,omitempty"`
	Double    *PlainOptions     `json:"doublePropertyOptions,omitempty"`
	Enum      *EnumOptions      `json:"enumPropertyOptions,omitempty"`
	HTML      *HTMLOptions      `json:"htmlPropertyOptions,omitempty"`
	Integer   *IntegerOptions   `json:"integerPropertyOptions,omitempty"`
	Object    *SubobjectOptions `json:"objectPropertyOptions,omitempty"`
	Text      *TextOptions      `json:"textPropertyOptions,omitempty"`
	Timestamp *RangeOptions     `json:"timestampPropertyOptions,omitempty"`
}

// PropertyDisplayOptions say how a search result labels a property.
type PropertyDisplayOptions struct {
	Label string `json:"displayLabel,omitempty"`
}

// Operator names the operator that tests a property in a query.
type Operator struct {
	Name string `json:"operatorName,omitempty"`
}

// RangeOperators name the operators of a property whose values have an order.
type RangeOperators struct {
	Operator
	LessThan    string `json:"lessThanOperatorName,omitempty"`
	GreaterThan string `json:"greaterThanOperatorName,omitempty"`
}

// TextOperator names the operator of a text property.
type TextOperator struct {
	Operator
	ExactMatch bool `json:"exactMatchWithOperator,omitempty"`
}

// PlainOptions are the options of a boolean or a double.
type PlainOptions struct {
	Operator Operator `json:"operatorOptions,omitzero"`
}

// RangeOptions are the options of a date or a timestamp.
type RangeOptions struct {
	Operators RangeOperators `json:"operatorOptions,omitzero"`
}

// EnumOptions are the options of an enum.
type EnumOptions struct {
	Operator       Operator    `json:"operatorOptions,omitzero"`
	OrderedRanking Ranking     `json:"orderedRanking,omitempty"`
	PossibleValues []EnumValue `json:"possibleValues,omitempty"`
}

// EnumValue is a value that an enum may have.
type EnumValue struct {
	StringValue  string `json:"stringValue,omitempty"`
	IntegerValue *int32 `json:"integerValue,omitempty"`
}

// HTMLOptions are the options of an HTML property.
type HTMLOptions struct {
	Operator  Operator            `json:"operatorOptions,omitzero"`
	Retrieval RetrievalImportance `json:"retrievalImportance,omitzero"`
}

// TextOptions are the options of a text property.
type TextOptions struct {
	Operator  TextOperator        `json:"operatorOptions,omitzero"`
	Retrieval RetrievalImportance `json:"retrievalImportance,omitzero"`
}

// RetrievalImportance says how much a match in a property counts.
type RetrievalImportance struct {
	Importance Importance `json:"importance,omitempty"`
}

// IntegerOptions are the options of an integer.
type IntegerOptions struct {
	Operators      RangeOperators          `json:"operatorOptions,omitzero"`
	OrderedRanking Ranking                 `json:"orderedRanking,omitempty"`
	MinimumValue   Int64                   `json:"minimumValue,omitempty"`
	MaximumValue   Int64                   `json:"maximumValue,omitempty"`
	Faceting       *IntegerFacetingOptions `json:"integerFacetingOptions,omitempty"`
}

// IntegerFacetingOptions divide an integer's range for facets.
type IntegerFacetingOptions struct {
	Buckets []Int64 `json:"integerBuckets,omitempty"`
}

// SubobjectOptions are the options of an object property.
type SubobjectOptions struct {
	Properties []PropertyDefinition `json:"subobjectProperties,omitempty"`
}

// Ranking says whether higher or lower values of a property rank first.
type Ranking string

// Names implements Enum.
func (Ranking) Names() []string { return []string{"NO_ORDER", "ASCENDING", "DESCENDING"} }

// Importance is a level of RetrievalImportance.
type Importance string

// The levels that rules depend on. A property of ImportanceNone is searched only through its operator.
const (
	ImportanceDefault Importance = "DEFAULT"
	ImportanceNone    Importance = "NONE"
)

// Names implements Enum.
func (Importance) Names() []string { return []string{"DEFAULT", "HIGHEST", "HIGH", "LOW", "NONE"} }

// Object returns the definition of an object type, or nil. A nil schema has none.
func (s *Schema) Object(name string) *ObjectDefinition {
	objects := OrZero(s).Objects
	if i := slices.IndexFunc(objects, func(o ObjectDefinition) bool { return o.Name == name }); i >= 0 {
		return &objects[i]
	}
	return nil
}

// FindProperty returns the definition that has a name, or nil.
func FindProperty(definitions []PropertyDefinition, name string) *PropertyDefinition {
	for i := range definitions {
		if definitions[i].Name == name {
			return &definitions[i]
		}
	}
	return nil
}

// ReadSchema decodes a stored schema. It returns nil if there is none, or if it defines nothing that can be read:
// stores of format 1 hold schemas that were never checked.
func ReadSchema(stored string) *Schema {
	schema, _, err := DecodeTolerant[Schema]([]byte(stored))
	if err != nil || len(schema.Objects) == 0 {
		return nil
	}
	return &schema
}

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

// typesWhere takes a flag for each of propertyTypes, and returns the first two types whose flags are set, or "".
func typesWhere(present [len(propertyTypes)]bool) (first, second PropertyType) {
	for i, isPresent := range slices.Backward(present[:]) {
		if isPresent {
			first, second = propertyTypes[i], first
		}
	}
	return first, second
}

func (t PropertyType) valuesField() string {
	if t == BooleanType {
		return "booleanValue"
	}
	return string(t) + "Values"
}

func (t PropertyType) optionsField() string { return string(t) + "PropertyOptions" }

func (p *Property) types() (first, second PropertyType) {
	return typesWhere([...]bool{
		p.BooleanValue != nil, p.DateValues != nil, p.DoubleValues != nil, p.EnumValues != nil, p.HTMLValues != nil,
		p.IntegerValues != nil, p.ObjectValues != nil, p.TextValues != nil, p.TimestampValues != nil,
	})
}

func (p *PropertyDefinition) types() (first, second PropertyType) {
	return typesWhere([...]bool{
		p.Boolean != nil, p.Date != nil, p.Double != nil, p.Enum != nil, p.HTML != nil,
		p.Integer != nil, p.Object != nil, p.Text != nil, p.Timestamp != nil,
	})
}

// Type returns the type that the definition gives, or "" if it gives none.
func (p *PropertyDefinition) Type() PropertyType {
	first, _ := p.types()
	return first
}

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

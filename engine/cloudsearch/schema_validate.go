package cloudsearch

import (
	"cmp"
	"regexp"
	"slices"
	"unicode/utf8"
)

// The limits of rules S2 to S8.
const (
	maxObjects             = 10
	maxLevels              = 10
	maxPropertiesPerObject = 1000
	maxSortablePerObject   = 10
	maxFacetablePerObject  = 10
	maxWildcard            = 5
	maxSuggestable         = 20
	maxOperators           = 50
	maxEnumValues          = 100
	maxEnumValueLength     = 32
	maxMetalines           = 3
	maxMetalineProperties  = 5
	maxLabelLength         = 64
)

// synonymObject is Google's own object for synonyms, whose names break rules S2 and S6.
const synonymObject = "_dictionaryEntry"

var (
	definitionName = regexp.MustCompile(`^[A-Za-z][A-Za-z0-9]{0,255}$`)
	operatorName   = regexp.MustCompile(`^[a-z]{1,32}$`)
	duration       = regexp.MustCompile(`^-?[0-9]+(\.[0-9]{1,9})?s$`)

	reservedOperators = []string{
		"source", "site", "inurl", "contenttype", "mimetype", "type", "owner", "from", "before", "after",
		"createddatetimestampbefore", "createddatetimestampafter", "itemsize", "itemsizelessthan",
		"itemsizegreaterthan", "in", "is", "has", "to",
	}
	facetableTypes = []PropertyType{BooleanType, EnumType, IntegerType, TextType}
	sortableTypes  = []PropertyType{BooleanType, DateType, DoubleType, IntegerType, TimestampType}
)

// Validate returns the first of the rules S2 to S8 that the schema breaks, or nil.
func (s *Schema) Validate() *Violation {
	v := schemaValidator{operatorTypes: map[string]PropertyType{}, equalityOperators: map[string]bool{}}
	names := map[string]bool{}
	broken := cmp.Or(
		tooMany("S3", "objectDefinitions", len(s.Objects), maxObjects, "objects"),
		firstViolation("objectDefinitions", s.Objects, func(o *ObjectDefinition) *Violation {
			v.object = objectTally{isSynonyms: o.Name == synonymObject}
			return cmp.Or(v.validateName(o.Name, names), v.validateObject(o))
		}),
	)
	return cmp.Or(
		broken,
		tooMany("S3", "objectDefinitions", v.wildcard, maxWildcard, "properties with isWildcardSearchable"),
		tooMany("S3", "objectDefinitions", v.suggestable, maxSuggestable, "properties with isSuggestable"),
		tooMany("S3", "objectDefinitions", len(v.equalityOperators), maxOperators, "different values of operatorName"),
	)
}

// schemaValidator counts what rule S3 limits while it walks a schema.
type schemaValidator struct {
	wildcard, suggestable int
	operatorTypes         map[string]PropertyType
	equalityOperators     map[string]bool
	object                objectTally
}

type objectTally struct {
	isSynonyms                      bool
	properties, sortable, facetable int
}

// nesting is where in an object a property stands.
type nesting struct {
	level        int // 1 at the top
	inRepeatable bool
}

func tooMany(rule, field string, count, limit int, what string) *Violation {
	if count <= limit {
		return nil
	}
	return violation(rule, field, "it has %d %s; the limit is %d", count, what, limit)
}

func tooLong(rule, field, text string, limit int) *Violation {
	return tooMany(rule, field, utf8.RuneCountInString(text), limit, "characters")
}

// validateName adds name to siblings.
func (v *schemaValidator) validateName(name string, siblings map[string]bool) *Violation {
	if siblings[name] {
		return violation("S2", "name", "%.100q is defined twice", name)
	}
	siblings[name] = true
	if !v.object.isSynonyms && !definitionName.MatchString(name) {
		return violation("S2", "name",
			"%.100q must be an ASCII letter followed by letters or digits, 256 characters at most", name)
	}
	return nil
}

func (v *schemaValidator) validateObject(o *ObjectDefinition) *Violation {
	const field = "propertyDefinitions"
	if broken := v.validateProperties(field, o.Properties, nesting{level: 1}); broken != nil {
		return broken
	}
	options := OrZero(o.Options)
	return cmp.Or(
		tooMany("S3", field, v.object.properties, maxPropertiesPerObject, "properties, counting nested ones"),
		tooMany("S3", field, v.object.sortable, maxSortablePerObject, "properties with isSortable"),
		tooMany("S3", field, v.object.facetable, maxFacetablePerObject, "properties with isFacetable"),
		o.validateDisplay(OrZero(options.Display)).in("options.displayOptions"),
		o.validateFreshness(OrZero(options.Freshness)).in("options.freshnessOptions"),
	)
}

func (v *schemaValidator) validateProperties(field string, properties []PropertyDefinition, at nesting) *Violation {
	if len(properties) > 0 && at.level > maxLevels {
		return violation("S3", field, "its properties are nested %d levels deep; the limit is %d", at.level, maxLevels)
	}
	names := map[string]bool{}
	return firstViolation(field, properties, func(p *PropertyDefinition) *Violation {
		v.count(p)
		inner := nesting{level: at.level + 1, inRepeatable: at.inRepeatable || p.IsRepeatable}
		return cmp.Or(
			v.validateName(p.Name, names),
			p.validateType(),
			p.validateUses(at),
			p.validateOptions().in(p.Type().optionsField()),
			v.validateOperators(p).in(p.Type().optionsField()+".operatorOptions"),
			tooLong("S8", "displayOptions.displayLabel", OrZero(p.Display).Label, maxLabelLength),
			v.validateProperties("objectPropertyOptions.subobjectProperties", OrZero(p.Object).Properties, inner),
		)
	})
}

func (v *schemaValidator) count(p *PropertyDefinition) {
	v.object.properties++
	v.object.sortable += countTrue(p.IsSortable)
	v.object.facetable += countTrue(p.IsFacetable)
	v.wildcard += countTrue(p.IsWildcardSearchable)
	v.suggestable += countTrue(p.IsSuggestable)
}

func (p *PropertyDefinition) validateType() *Violation {
	switch first, second := p.types(); {
	case first == "":
		return violation("S4", "", "%.100q needs the options of one type, such as textPropertyOptions", p.Name)
	case second != "":
		return violation("S4", "", "%.100q has both %s and %s", p.Name, first.optionsField(), second.optionsField())
	case p.Boolean != nil && p.IsRepeatable:
		return violation("S4", "isRepeatable", "%.100q is a boolean, which cannot be repeatable", p.Name)
	case p.Object != nil && p.IsReturnable:
		return violation("S4", "isReturnable", "%.100q is an object, which cannot be returnable", p.Name)
	}
	return nil
}

func (p *PropertyDefinition) validateUses(at nesting) *Violation {
	for _, use := range []struct {
		field string
		isSet bool
		types []PropertyType
	}{
		{"isFacetable", p.IsFacetable, facetableTypes},
		{"isSortable", p.IsSortable, sortableTypes},
		{"isWildcardSearchable", p.IsWildcardSearchable, []PropertyType{TextType}},
	} {
		if use.isSet && !slices.Contains(use.types, p.Type()) {
			return violation("S5", use.field, "%.100q has the type %s, and this needs one of %v", p.Name, p.Type(), use.types)
		}
		if use.isSet && !p.IsReturnable {
			return violation("S5", use.field, "%.100q also needs isReturnable", p.Name)
		}
	}
	if p.IsSortable && (p.IsRepeatable || at.inRepeatable) {
		return violation("S5", "isSortable", "%.100q is repeatable, or inside a repeatable object", p.Name)
	}
	return nil
}

func (p *PropertyDefinition) validateOptions() *Violation {
	ranking := cmp.Or(OrZero(p.Enum).OrderedRanking, OrZero(p.Integer).OrderedRanking)
	switch {
	case ranking != "" && p.IsRepeatable:
		return violation("S7", "orderedRanking", "%.100q has isRepeatable, so it cannot be ranked", p.Name)
	case p.HTML != nil && p.Importance() != ImportanceDefault && p.Importance() != ImportanceNone:
		return violation("S7", "retrievalImportance.importance", "%.100q is HTML, which takes DEFAULT or NONE", p.Name)
	case p.Enum != nil:
		return p.Enum.validate()
	}
	return nil
}

func (e *EnumOptions) validate() *Violation {
	needsIntegers := e.OrderedRanking != "" ||
		slices.ContainsFunc(e.PossibleValues, func(value EnumValue) bool { return value.IntegerValue != nil })
	strings, integers := map[string]bool{}, map[int32]bool{}
	validateValue := func(value *EnumValue) *Violation {
		integer := OrZero(value.IntegerValue)
		switch {
		case value.StringValue == "":
			return violation("S7", "stringValue", "it is required")
		case strings[value.StringValue]:
			return violation("S7", "stringValue", "%.100q is listed twice", value.StringValue)
		case needsIntegers && value.IntegerValue == nil && integers[0]: // a client may leave out one 0
			return violation("S7", "integerValue", "every value needs one if any has one, or if there is an orderedRanking")
		case integer < 0:
			return violation("S7", "integerValue", "it is %d, and may not be negative", integer)
		case needsIntegers && integers[integer]:
			return violation("S7", "integerValue", "%d is listed twice", integer)
		}
		strings[value.StringValue] = true
		integers[integer] = true
		return tooLong("S7", "stringValue", value.StringValue, maxEnumValueLength)
	}
	return cmp.Or(
		tooMany("S7", "possibleValues", len(e.PossibleValues), maxEnumValues, "values"),
		firstViolation("possibleValues", e.PossibleValues, validateValue),
	)
}

func (v *schemaValidator) validateOperators(p *PropertyDefinition) *Violation {
	if v.object.isSynonyms {
		return nil
	}
	operators := p.Operators()
	if operators.Name != "" {
		v.equalityOperators[operators.Name] = true
	}
	return cmp.Or(
		v.validateOperator(operators.Name, p.Type()).in("operatorName"),
		v.validateOperator(operators.LessThan, p.Type()).in("lessThanOperatorName"),
		v.validateOperator(operators.GreaterThan, p.Type()).in("greaterThanOperatorName"),
	)
}

func (v *schemaValidator) validateOperator(name string, of PropertyType) *Violation {
	switch other := v.operatorTypes[name]; {
	case name == "":
		return nil
	case !operatorName.MatchString(name):
		return violation("S6", "", "%.100q must be 1 to 32 of the letters a to z", name)
	case slices.Contains(reservedOperators, name):
		return violation("S6", "", "%q is reserved by Google", name)
	case other != "" && other != of:
		return violation("S6", "", "%q is used for both %s and %s properties", name, other, of)
	}
	v.operatorTypes[name] = of
	return nil
}

func (o *ObjectDefinition) validateDisplay(display ObjectDisplayOptions) *Violation {
	validateShown := func(shown *DisplayedProperty) *Violation {
		if !OrZero(FindProperty(o.Properties, shown.PropertyName)).IsReturnable {
			return violation("S8", "propertyName", "%.100q is not a top-level property with isReturnable",
				shown.PropertyName)
		}
		return nil
	}
	return cmp.Or(
		tooLong("S8", "objectDisplayLabel", display.Label, maxLabelLength),
		tooMany("S8", "metalines", len(display.Metalines), maxMetalines, "lines"),
		firstViolation("metalines", display.Metalines, func(line *Metaline) *Violation {
			return cmp.Or(
				tooMany("S8", "properties", len(line.Properties), maxMetalineProperties, "properties"),
				firstViolation("properties", line.Properties, validateShown),
			)
		}),
	)
}

func (o *ObjectDefinition) validateFreshness(freshness FreshnessOptions) *Violation {
	property := OrZero(FindProperty(o.Properties, freshness.Property))
	if freshness.Property != "" && property.Date == nil && property.Timestamp == nil {
		return violation("S8", "freshnessProperty", "%.100q is not a top-level date or timestamp", freshness.Property)
	}
	if freshness.Duration != "" && !duration.MatchString(string(freshness.Duration)) {
		return violation("S8", "freshnessDuration", "%.100q is not a duration such as 86400s", freshness.Duration)
	}
	return nil
}

package cloudsearch

import (
	"cmp"
	"fmt"
	"unicode/utf8"
)

// The limits of rules M7 and A4. Google writes "MB"; we take the larger reading, 2^20 bytes.
const (
	// MaxItemBytes is the most that an item may weigh, with its content.
	MaxItemBytes = 50 << 20

	maxPartBytes          = 512 << 10 // of the metadata, and of the structured data
	maxExternalIdentities = 100
)

// Validate returns the first rule that the document breaks by itself, or nil. Decode has checked the limits of
// single fields; Schema.Check compares the document with a schema.
func (d *Document) Validate() *Violation {
	return cmp.Or(
		OrZero(d.ACL).validate().in("acl"),
		OrZero(d.Metadata).validate().in("metadata"),
		d.object().validate().in("structuredData.object"),
		OrZero(d.Content).validate().in("content"),
	)
}

// ValidateSize checks rule M7. It takes the document's JSON, whose length spares it from measuring a small document.
// Content counts by its bytes, and every other part by its JSON.
func (d *Document) ValidateSize(encoded []byte) *Violation {
	if len(encoded) <= maxPartBytes {
		return nil
	}
	metadata, data := len(Marshal(d.Metadata)), len(Marshal(d.StructuredData))
	whole := metadata + data + len(Marshal(d.ACL)) + len(OrZero(d.Content).InlineContent)
	return cmp.Or(
		sizeViolation("metadata", metadata, maxPartBytes),
		sizeViolation("structuredData", data, maxPartBytes),
		sizeViolation("content", whole, MaxItemBytes),
	)
}

func sizeViolation(field string, size, limit int) *Violation {
	if size <= limit {
		return nil
	}
	return violation("M7", field, "it comes to %d bytes; the limit is %d (%g MB)", size, limit, float64(limit)/(1<<20))
}

func (c Content) validate() *Violation {
	switch {
	case !c.isPresent():
		return nil
	case c.ContentFormat == "":
		return violation("M3", "contentFormat", "content needs a format: HTML, TEXT or RAW")
	case c.ContentFormat == FormatRaw || utf8.Valid(c.InlineContent):
		return nil
	case c.ContentDataRef != nil:
		return violation("M3", "contentDataRef", "%s content must be UTF-8", c.ContentFormat)
	}
	return violation("M3", "inlineContent", "%s content must be UTF-8", c.ContentFormat)
}

func (m Metadata) validate() *Violation {
	// Written this way round, the test also fails for NaN.
	if quality := OrZero(m.SearchQualityMetadata).Quality; !(quality >= 0 && quality <= 1) {
		return violation("M6", "searchQualityMetadata.quality", "it is %v, and must be from 0 to 1", quality)
	}
	return cmp.Or(
		firstViolation("interactions", m.Interactions, (*Interaction).validate),
		firstViolation("contextAttributes", m.ContextAttributes, (*ContextAttribute).validate),
	)
}

func (i *Interaction) validate() *Violation {
	if i.Principal == nil {
		return nil
	}
	return i.Principal.Validate().in("principal")
}

// validate lets an empty name pass, which Google only says that it should not be.
func (a *ContextAttribute) validate() *Violation {
	if a.Name == "" || definitionName.MatchString(a.Name) {
		return nil
	}
	return violation("M6", "name", "%.100q must be an ASCII letter followed by letters or digits", a.Name)
}

func (o Object) validate() *Violation {
	return firstViolation("properties", o.Properties, (*Property).validate)
}

func (p *Property) validate() *Violation {
	if first, second := p.types(); second != "" {
		return violation("M2", "", "the property %.100q has both %s and %s; it may have values of one type only",
			p.Name, first.valuesField(), second.valuesField())
	}
	return cmp.Or(
		firstViolation("dateValues.values", OrZero(p.DateValues).Values, (*Date).validate),
		firstViolation("objectValues.values", OrZero(p.ObjectValues).Values, (*Object).validate),
	)
}

func (d *Date) validate() *Violation {
	if d.Valid() {
		return nil
	}
	return violation("S13", "", "year %d, month %d, day %d is not a date in the years 1 to 9999", d.Year, d.Month, d.Day)
}

func (a ACL) validate() *Violation {
	return cmp.Or(a.checkPrincipals((*Principal).Validate), a.validateInheritance(), a.validateExternalIdentities())
}

func (a ACL) checkPrincipals(check func(*Principal) *Violation) *Violation {
	return cmp.Or(
		firstViolation("readers", a.Readers, check),
		firstViolation("deniedReaders", a.DeniedReaders, check),
		firstViolation("owners", a.Owners, check),
	)
}

func (a ACL) validateInheritance() *Violation {
	source, id, isFullName := SplitName(a.InheritFrom)
	switch {
	case a.InheritFrom == "" && a.InheritanceType == "":
		return nil
	case a.InheritFrom == "":
		return violation("A5", "inheritAclFrom", "it is required, since aclInheritanceType is %s", a.InheritanceType)
	case !isFullName || source == "" || id == "":
		return violation("A5", "inheritAclFrom", "%.200q is not an item's full name, datasources/SOURCE/items/ID",
			a.InheritFrom)
	case a.InheritanceType == "":
		return violation("A5", "aclInheritanceType",
			"inheritAclFrom needs a type: CHILD_OVERRIDE, PARENT_OVERRIDE or BOTH_PERMIT")
	}
	return nil
}

func (a ACL) validateExternalIdentities() *Violation {
	if len(a.Readers)+len(a.DeniedReaders)+len(a.Owners) <= maxExternalIdentities {
		return nil
	}
	if count := len(a.ExternalIdentities()); count > maxExternalIdentities {
		return violation("A4", "", "its readers, deniedReaders and owners name %d external identities; the limit is %d",
			count, maxExternalIdentities)
	}
	return nil
}

// Violation is a field that breaks a rule.
type Violation struct {
	Rule    string // its id in the rulebook, such as M2
	Field   string
	Problem string
	// Assumed says that Google does not state that it refuses this. Such a call is accepted and gets a finding,
	// unless the setting strict is on.
	Assumed bool
}

func (v *Violation) Error() string {
	return fmt.Sprintf("invalid value at '%s': %s", v.Field, v.Problem)
}

func violation(rule, field, format string, args ...any) *Violation {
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

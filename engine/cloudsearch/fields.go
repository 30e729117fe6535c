package cloudsearch

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
)

// Field is one field of a document, with its values as text. The values are users' text: make them safe before
// printing them.
type Field struct {
	// Path names the field as Google's JSON does, such as "metadata.title". A property of the structured data is
	// "structuredData.NAME", or "structuredData.NAME[0].INNER" inside an object.
	Path   string   `json:"path"`
	Values []string `json:"values"`
}

// The paths that callers look for.
const (
	PathTitle   = "metadata.title"
	PathURL     = "metadata.sourceRepositoryUrl"
	PathContent = "content"
)

// Fields lists the fields that are set, in the order for reading. It leaves out the hashes and the name of an upload,
// and sorts the principals of an ACL, so that two documents that mean the same have the same fields.
func (d *Document) Fields() []Field {
	list := fieldList{position: map[string]int{}}
	list.addOne("itemType", string(d.ItemType))
	list.addMetadata(OrZero(d.Metadata))
	list.addACL(d.ACL)
	list.addObject("structuredData", d.object())
	list.addOne("content.contentFormat", string(OrZero(d.Content).ContentFormat))
	list.addOne(PathContent, string(OrZero(d.Content).InlineContent))
	return list.fields
}

type fieldList struct {
	fields   []Field
	position map[string]int
}

// add joins the values of a path that comes twice, so that each path is listed once.
func (l *fieldList) add(path string, values []string) {
	if len(values) == 0 {
		return
	}
	if i, listed := l.position[path]; listed {
		l.fields[i].Values = slices.Concat(l.fields[i].Values, values)
		return
	}
	l.position[path] = len(l.fields)
	l.fields = append(l.fields, Field{Path: path, Values: values})
}

func (l *fieldList) addOne(path, value string) {
	if value != "" {
		l.add(path, []string{value})
	}
}

func (l *fieldList) addMetadata(m Metadata) {
	l.addOne(PathTitle, m.Title)
	l.addOne(PathURL, m.SourceRepositoryURL)
	l.addOne("metadata.containerName", m.ContainerName)
	l.addOne("metadata.objectType", m.ObjectType)
	l.addOne("metadata.mimeType", m.MimeType)
	l.addOne("metadata.contentLanguage", m.ContentLanguage)
	l.addOne("metadata.createTime", string(m.CreateTime))
	l.addOne("metadata.updateTime", string(m.UpdateTime))
	l.add("metadata.keywords", m.Keywords)
	for _, i := range m.Interactions {
		l.addOne("metadata.interactions", fmt.Sprintf("%s by %s at %s", i.Type, OrZero(i.Principal), i.InteractionTime))
	}
	for _, attribute := range m.ContextAttributes {
		l.add("metadata.contextAttributes."+attribute.Name, attribute.Values)
	}
	if quality := OrZero(m.SearchQualityMetadata).Quality; quality != 0 {
		l.addOne("metadata.searchQualityMetadata.quality", fmt.Sprint(quality))
	}
}

func (l *fieldList) addACL(acl *ACL) {
	if acl == nil {
		return
	}
	// An ACL without readers differs from no ACL, so it needs a field of its own.
	if len(acl.Readers) == 0 && acl.InheritFrom == "" {
		l.addOne("acl.readers", Principal{}.String())
	}
	l.add("acl.readers", sortedPrincipals(acl.Readers))
	l.add("acl.deniedReaders", sortedPrincipals(acl.DeniedReaders))
	l.add("acl.owners", sortedPrincipals(acl.Owners))
	l.addOne("acl.inheritAclFrom", acl.InheritFrom)
	l.addOne("acl.aclInheritanceType", string(acl.InheritanceType))
}

func sortedPrincipals(principals []Principal) []string {
	words := asText(principals)
	slices.Sort(words)
	return slices.Compact(words)
}

func (l *fieldList) addObject(path string, object Object) {
	byName := func(a, b Property) int { return cmp.Compare(a.Name, b.Name) }
	for _, property := range slices.SortedStableFunc(slices.Values(object.Properties), byName) {
		l.add(path+"."+property.Name, property.TextOfValues())
		for i, inner := range OrZero(property.ObjectValues).Values {
			l.addObject(path+"."+property.Name+"["+strconv.Itoa(i)+"]", inner)
		}
	}
}

// TextOfValues returns the property's values as text. An object property has none.
func (p *Property) TextOfValues() []string {
	var boolean []string
	if p.BooleanValue != nil {
		boolean = []string{strconv.FormatBool(*p.BooleanValue)}
	}
	return slices.Concat(
		boolean,
		asText(OrZero(p.DateValues).Values),
		asText(OrZero(p.DoubleValues).Values),
		OrZero(p.EnumValues).Values,
		OrZero(p.HTMLValues).Values,
		asText(OrZero(p.IntegerValues).Values),
		OrZero(p.TextValues).Values,
		asText(OrZero(p.TimestampValues).Values),
	)
}

func asText[T any](values []T) []string {
	var texts []string
	for _, value := range values {
		texts = append(texts, fmt.Sprint(value))
	}
	return texts
}

// Difference is a field whose values differ between two documents. A side that lacks the field has no values.
type Difference struct {
	Path          string
	Before, After []string
}

// Diff compares the fields of two documents. It lists those that are new or changed in their order, and then those
// that are gone.
func Diff(before, after []Field) []Difference {
	remaining := make(map[string][]string, len(before))
	for _, field := range before {
		remaining[field.Path] = field.Values
	}
	var differences []Difference
	for _, field := range after {
		if was := remaining[field.Path]; !slices.Equal(was, field.Values) {
			differences = append(differences, Difference{Path: field.Path, Before: was, After: field.Values})
		}
		delete(remaining, field.Path)
	}
	for _, field := range before {
		if _, isGone := remaining[field.Path]; isGone {
			differences = append(differences, Difference{Path: field.Path, Before: field.Values})
		}
	}
	return differences
}

package diff

import "strings"

// parts are what users need to know was compared. A field belongs to a part if its path is the part's, or below it.
var parts = [...]struct{ path, description string }{
	{"acl", "who can read the items"},
	{TextField, "content"},
	{TitleField, "titles"},
	{URLField, "URLs"},
	{"structuredData", "structured data"},
}

// Coverage records which parts of its documents the truth gave.
type Coverage struct {
	items int
	given [len(parts)]int
}

func (c *Coverage) note(listed Entry) {
	c.items++
	for i, part := range parts {
		if givesPart(listed, part.path) {
			c.given[i]++
		}
	}
}

func givesPart(listed Entry, path string) bool {
	for name := range listed.Fields {
		// The content's format says nothing of the content.
		if name == path || path != TextField && strings.HasPrefix(name, path+".") {
			return true
		}
	}
	return false
}

// Add counts the items of another comparison too.
func (c *Coverage) Add(other Coverage) {
	c.items += other.items
	for i, given := range other.given {
		c.given[i] += given
	}
}

// NotGiven lists in words the parts that the truth left out for some or all items. It is "" if there are none.
func (c *Coverage) NotGiven() string {
	var descriptions []string
	for i, part := range parts {
		switch {
		case c.given[i] == 0:
			descriptions = append(descriptions, part.description)
		case c.given[i] < c.items:
			descriptions = append(descriptions, part.description+" (for some items)")
		}
	}
	return strings.Join(descriptions, ", ")
}

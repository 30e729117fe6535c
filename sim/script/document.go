package script

import (
	"cmp"
	"slices"
	"strings"

	"github.com/indexq/indexq/engine"
	"github.com/indexq/indexq/engine/cloudsearch"
	"github.com/indexq/indexq/engine/queue"
)

var (
	inheritanceTypes = []string{"child_override", "parent_override", "both_permit"}
	itemTypes        = []string{"content_item", "container_item", "virtual_container_item"}
)

// documentDraft is the document that a command describes. It is completed when the command runs, because the name of
// its parent depends on the data source, and the meaning of an address on the groups.
type documentDraft struct {
	document cloudsearch.Document
	// asJSON says that the command gave the document with document=, and that it is to be sent as it is.
	asJSON bool
	parent string
}

// parseDocument returns nil if the command has none of the options that describe a document.
func parseDocument(a *args) *documentDraft {
	draft := parseDocumentFields(a)
	whole := parseWholeDocument(a)
	if whole == nil {
		return draft
	}
	if draft != nil {
		a.failf("document= gives the whole document, and cannot be combined with title=, readers= and the like")
	}
	return &documentDraft{document: *whole, asJSON: true}
}

// parseWholeDocument takes document=, and returns nil without it.
func parseWholeDocument(a *args) *cloudsearch.Document {
	written, given := a.lookUp("document")
	if !given {
		return nil
	}
	document, err := cloudsearch.Decode[cloudsearch.Document]([]byte(written))
	if err != nil {
		a.failf("document= is not valid: %w", err)
	}
	if document.ACL == nil { // as without readers=
		document.ACL = &cloudsearch.ACL{Readers: []cloudsearch.Principal{cloudsearch.Everyone()}}
	}
	return &document
}

func parseDocumentFields(a *args) *documentDraft {
	wordsBefore := len(a.words)
	draft := &documentDraft{parent: a.option("inherit")}
	d := &draft.document
	d.ACL = parseACL(a, draft.parent != "")
	if title, url := a.option("title"), a.option("url"); title != "" || url != "" {
		d.Metadata = &cloudsearch.Metadata{Title: title, SourceRepositoryURL: url}
	}
	if itemType := a.option("item-type"); itemType != "" {
		fullName := strings.TrimSuffix(strings.ToLower(itemType), "_item") + "_item"
		d.ItemType = cloudsearch.ItemType(strings.ToUpper(choose(a, "item type", fullName, itemTypes)))
	}
	content := a.option("text")
	if len(a.words) == wordsBefore {
		return nil
	}
	// Decoding applies the limits of single fields. Text is exempt, as if it had been uploaded.
	_, err := cloudsearch.Decode[cloudsearch.Document](cloudsearch.Marshal(d))
	a.fail(err)
	if content != "" {
		d.Content = &cloudsearch.Content{InlineContent: []byte(content), ContentFormat: cloudsearch.FormatText}
	}
	return draft
}

func parseACL(a *args, inherits bool) *cloudsearch.ACL {
	readers, hasReaders := a.lookUp("readers")
	denied := a.option("denied")
	inheritance := a.option("inheritance")
	acl := &cloudsearch.ACL{Readers: parsePrincipals(a, readers), DeniedReaders: parsePrincipals(a, denied)}
	switch {
	case inherits:
		chosen := choose(a, "type of inheritance", cmp.Or(inheritance, inheritanceTypes[0]), inheritanceTypes)
		acl.InheritanceType = cloudsearch.InheritanceType(strings.ToUpper(chosen))
	case inheritance != "":
		a.failf("inheritance= needs inherit=, the id of the item to inherit from")
	case !hasReaders:
		acl.Readers = []cloudsearch.Principal{cloudsearch.Everyone()}
	}
	return acl
}

func parsePrincipals(a *args, list string) (principals []cloudsearch.Principal) {
	for name := range strings.SplitSeq(list, ",") {
		if strings.TrimSpace(name) != "" {
			principal, err := cloudsearch.ParsePrincipal(strings.TrimSpace(name))
			a.fail(err)
			principals = append(principals, principal)
		}
	}
	return principals
}

// addTo gives a call the document, and the container and the hashes that it names, unless the call has its own.
func (draft *documentDraft) addTo(c *queue.Call, v *engine.View, source string) error {
	document, err := draft.complete(v, source)
	if err != nil {
		return err
	}
	c.SetDocument(document)
	content, metadata, data := document.Hashes()
	c.Hashes = cmp.Or(c.Hashes, queue.Hashes{Content: content, Metadata: metadata, Data: data})
	container, err := document.ContainerID(source)
	if err != nil {
		return queue.Refusef(queue.InvalidArgument, "%v", err)
	}
	if c.Container != "" || container == "" {
		return nil
	}
	found, err := findItem(v, source, container)
	c.Container = found.ID
	return err
}

// complete returns the document for one run of the command. The draft stays as it is.
func (draft *documentDraft) complete(v *engine.View, source string) (*cloudsearch.Document, error) {
	document := draft.document
	if draft.asJSON {
		return &document, nil
	}
	acl := *document.ACL
	document.ACL = &acl
	groups := map[string]bool{}
	err := v.EachNamed(queue.NamedMember, func(key queue.NamedKey, _ string) { groups[key.Scope] = true })
	acl.Readers = markGroups(acl.Readers, groups)
	acl.DeniedReaders = markGroups(acl.DeniedReaders, groups)
	acl.InheritFrom = draft.parent
	if _, _, isFullName := cloudsearch.SplitName(draft.parent); isFullName || draft.parent == "" {
		return &document, err
	}
	parent, parentErr := findItem(v, source, draft.parent)
	acl.InheritFrom = cloudsearch.ItemName(source, parent.ID)
	return &document, cmp.Or(err, parentErr)
}

// markGroups takes an address that has members as a group, although it was written without group:.
func markGroups(principals []cloudsearch.Principal, groups map[string]bool) []cloudsearch.Principal {
	marked := slices.Clone(principals)
	for i, p := range marked {
		if address := cloudsearch.OrZero(p.GSuitePrincipal).UserEmail; groups[strings.ToLower(address)] {
			marked[i].GSuitePrincipal = &cloudsearch.GSuitePrincipal{GroupEmail: address}
		}
	}
	return marked
}

// withTitleAndText returns a copy of a document, with the title and the text of another.
func withTitleAndText(document cloudsearch.Document, other *cloudsearch.Document) *cloudsearch.Document {
	if title := cloudsearch.OrZero(other.Metadata).Title; title != "" || document.Metadata != nil {
		document.Metadata = new(cloudsearch.OrZero(document.Metadata))
		document.Metadata.Title = title
	}
	if content := cloudsearch.OrZero(other.Content).InlineContent; len(content) > 0 || document.Content != nil {
		document.Content = new(cloudsearch.OrZero(document.Content))
		document.Content.InlineContent = content
	}
	return &document
}

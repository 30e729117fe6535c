package script

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/indexq/indexq/engine"
	"github.com/indexq/indexq/engine/cloudsearch"
	"github.com/indexq/indexq/engine/queue"
	"github.com/indexq/indexq/engine/text"
)

// The options that several commands about one item share.
var (
	versionOption = option{name: "version", value: "V"}
	stateOptions  = []option{
		{name: "hash", value: "H"},
		{name: "metadata-hash", value: "H"},
		{name: "data-hash", value: "H"},
		{name: "payload", value: "TEXT"},
	}
	errorOption = option{name: "error", value: "TEXT"}
)

// parseItemCall takes the id, the label and the stateOptions.
func parseItemCall(a *args, op queue.Op) queue.Call {
	return queue.Call{
		Op:      op,
		ID:      a.required("an id"),
		Queue:   a.option("queue"),
		Payload: a.option("payload"),
		Hashes: queue.Hashes{
			Content:  a.option("hash"),
			Metadata: a.option("metadata-hash"),
			Data:     a.option("data-hash"),
		},
	}
}

func formatState(c queue.Call) []string {
	return []string{
		formatOption("hash", c.Hashes.Content),
		formatOption("metadata-hash", c.Hashes.Metadata),
		formatOption("data-hash", c.Hashes.Data),
		formatOption("payload", c.Payload),
	}
}

func parseVersion(a *args, c *queue.Call) {
	version, given := a.lookUp("version")
	c.Version = version
	c.AutoVersion = !given
}

func formatVersion(c queue.Call) string {
	if c.Version == "" && c.AutoVersion {
		return ""
	}
	return "version=" + text.Word(c.Version)
}

// parseError returns nil if the command gives no details of an error.
func parseError(a *args) *queue.RepositoryError {
	message, given := a.lookUp("error")
	details := queue.RepositoryError{
		Message:    message,
		Type:       a.option("error-type"),
		HTTPStatus: a.number("error-status", a.option("error-status")),
	}
	if !given && details == (queue.RepositoryError{}) {
		return nil
	}
	return &details
}

func formatError(details *queue.RepositoryError) []string {
	if details == nil {
		return nil
	}
	return []string{
		"error=" + text.Word(details.Message),
		formatOption("error-type", details.Type),
		formatNumber("error-status", details.HTTPStatus),
	}
}

var (
	inheritanceTypes = []string{"child_override", "parent_override", "both_permit"}
	itemTypes        = []string{"content_item", "container_item", "virtual_container_item"}

	documentOptions = []option{
		{name: "title", value: "TEXT"},
		{name: "text", value: "TEXT"},
		{name: "url", value: "URL"},
		{name: "readers", value: "WHO,..."},
		{name: "denied", value: "WHO,..."},
		{name: "inherit", value: "ID"},
		{name: "inheritance", choices: inheritanceTypes},
		{name: "item-type", choices: itemTypes},
		{name: "document", value: "JSON"},
	}
)

// documentDraft is the document that a command describes. It is completed when the command runs, because the name of
// its parent depends on the data source, and the meaning of an address on the groups.
type documentDraft struct {
	document cloudsearch.Document
	// asJSON says that the command gave the document with document=, and that it is to be sent as it is.
	asJSON bool
	parent string
}

// parseDocument returns nil if the command has none of the documentOptions.
func parseDocument(a *args) *documentDraft {
	given := 0
	for _, o := range documentOptions {
		if slices.ContainsFunc(a.words, func(w word) bool { return w.hasKey(o.name) }) {
			given++
		}
	}
	written, asJSON := a.lookUp("document")
	switch {
	case given == 0:
		return nil
	case !asJSON:
		return parseDocumentFields(a)
	case given > 1:
		a.fail(errors.New("document= gives the whole document, and cannot be combined with title=, readers= and the like"))
	}
	return &documentDraft{document: *parseWholeDocument(a, written), asJSON: true}
}

func parseWholeDocument(a *args, written string) *cloudsearch.Document {
	document, err := cloudsearch.Decode[cloudsearch.Document]([]byte(written))
	if err != nil {
		a.fail(fmt.Errorf("document= is not valid: %w", err))
	}
	if document.ACL == nil { // as without readers=
		document.ACL = &cloudsearch.ACL{Readers: []cloudsearch.Principal{cloudsearch.Everyone()}}
	}
	return &document
}

func parseDocumentFields(a *args) *documentDraft {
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
	// Decoding applies the limits of single fields. Text is exempt, as if it had been uploaded.
	if _, err := cloudsearch.Decode[cloudsearch.Document](cloudsearch.Marshal(d)); err != nil {
		a.fail(err)
	}
	if content := a.option("text"); content != "" {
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
		a.fail(errors.New("inheritance= needs inherit=, the id of the item to inherit from"))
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

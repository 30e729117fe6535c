package access

import (
	"cmp"
	"context"

	"github.com/indexq/indexq/engine"
	"github.com/indexq/indexq/engine/cloudsearch"
)

// Unmapped lists, sorted, the external ids in an item's ACL that stand for nobody: users without an identity, and
// groups without a member.
func Unmapped(v *engine.View, it engine.Item) ([]string, error) {
	c, err := NewChecker(v)
	document, documentErr := v.ReadDocument(it)
	if err := cmp.Or(err, documentErr); err != nil {
		return nil, err
	}
	return c.unmapped(document), nil
}

// EachUnmapped visits what Unmapped lists, for every item of every data source.
func EachUnmapped(ctx context.Context, v *engine.View, visit func(it engine.Item, externalID string)) error {
	c, err := NewChecker(v)
	if err != nil {
		return err
	}
	for _, source := range v.Sources() {
		err := v.EachDocument(ctx, source, "", func(it engine.Item, document *cloudsearch.Document) (bool, error) {
			for _, name := range c.unmapped(document) {
				visit(it, name)
			}
			return true, nil
		})
		if err != nil {
			return err
		}
	}
	return nil
}

func (c *Checker) unmapped(document *cloudsearch.Document) []string {
	if document.ACL == nil {
		return nil
	}
	var unmapped []string
	for _, name := range document.ACL.ExternalIdentities() {
		if c.directory.addresses[name] == "" && c.directory.membersOf[name] == nil {
			unmapped = append(unmapped, name)
		}
	}
	return unmapped
}

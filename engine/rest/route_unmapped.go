package rest

import (
	"cmp"
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/indexq/indexq/engine"
	"github.com/indexq/indexq/engine/access"
	"github.com/indexq/indexq/engine/cloudsearch"
)

// In this path {source} is an identity source.
const identitySourcePath = "/v1/debug/identitysources/{source}"

// These routes list the external ids that ACLs name and that stand for nobody (rule A2).
var (
	itemUnmappedRoute = &route{
		pattern: "GET " + debugItemsPath + "/{id}/unmappedids",
		name:    "unmapped",
		prepare: prepareItemUnmapped,
	}
	sourceUnmappedRoute = &route{
		pattern: "GET " + identitySourcePath + "/unmappedids",
		name:    "unmapped",
		prepare: prepareSourceUnmapped,
	}
	itemsOfUnmappedRoute = &route{
		pattern: "GET " + identitySourcePath + "/items:forunmappedidentity",
		name:    "unmapped",
		prepare: prepareItemsOfUnmapped,
	}
)

func prepareItemUnmapped(s *Server, x *exchange) error {
	if err := s.resolveID(x); err != nil {
		return err
	}
	return s.lookAtItem(x, func(v *engine.View, it engine.Item) error {
		names, err := access.Unmapped(v, it)
		return cmp.Or(err, answerUnmapped(x, names))
	})
}

// prepareSourceUnmapped lists users only, as Google's description of the route says.
func prepareSourceUnmapped(s *Server, x *exchange) error {
	x.call.Source = ""
	query, err := cloudsearch.DecodeQuery[cloudsearch.UnmappedQuery](x.query)
	if err != nil {
		return err
	}
	if cmp.Or(query.Status, cloudsearch.IdentityNotFound) != cloudsearch.IdentityNotFound {
		return answerUnmapped(x, nil)
	}
	names := map[string]bool{}
	err = s.engine.Look(func(v *engine.View) error {
		return access.EachUnmapped(x.ctx, v, func(_ engine.Item, name string) {
			if strings.HasPrefix(name, "identitysources/"+x.source+"/users/") {
				names[name] = true
			}
		})
	})
	return cmp.Or(err, answerUnmapped(x, slices.Sorted(maps.Keys(names))))
}

func answerUnmapped(x *exchange, sorted []string) error {
	page, nextToken, err := pageOfNames(x, sorted)
	response := cloudsearch.UnmappedIdentitiesResponse{NextPageToken: nextToken}
	for _, name := range page {
		principal, _ := cloudsearch.ParsePrincipal(name) // each is a resource name
		response.UnmappedIdentities = append(response.UnmappedIdentities, cloudsearch.UnmappedIdentity{
			ExternalIdentity:     principal,
			ResolutionStatusCode: cloudsearch.IdentityNotFound,
		})
	}
	x.call.DocumentRules = engine.A2
	x.answer = cloudsearch.Marshal(response)
	return err
}

func prepareItemsOfUnmapped(s *Server, x *exchange) error {
	x.call.Source = ""
	x.call.DocumentRules = engine.A2
	query, err := cloudsearch.DecodeQuery[cloudsearch.UnmappedQuery](x.query)
	if err != nil {
		return err
	}
	if (query.User == "") == (query.Group == "") {
		return errors.New("exactly one of userResourceName and groupResourceName is required")
	}
	var names []string
	err = s.engine.Look(func(v *engine.View) error {
		return access.EachUnmapped(x.ctx, v, func(it engine.Item, name string) {
			if name == cmp.Or(query.User, query.Group) {
				names = append(names, cloudsearch.ItemName(it.Source, it.ID))
			}
		})
	})
	slices.Sort(names)
	page, nextToken, pageErr := pageOfNames(x, names)
	x.answer = cloudsearch.Marshal(cloudsearch.ItemNamesResponse{ItemNames: page, NextPageToken: nextToken})
	return cmp.Or(err, pageErr)
}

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
	"github.com/indexq/indexq/engine/queue"
)

func prepareCheckAccess(s *Server, x *exchange) error {
	x.call.DocumentRules = queue.Q5
	principal, err := message[cloudsearch.Principal](x)
	if err := cmp.Or(s.resolveID(x), err); err != nil {
		return err
	}
	if violation := cmp.Or(principal.Validate(), principal.RequireKnown()); violation != nil {
		return errors.New("the body must be a principal: " + violation.Problem)
	}
	person := cmp.Or(principal.UserResourceName, cloudsearch.OrZero(principal.GSuitePrincipal).UserEmail)
	if person == "" {
		return errors.New("the principal must be a user, not a group or the domain: " +
			"send gsuitePrincipal.gsuiteUserEmail or userResourceName")
	}
	return s.lookAtItem(x, func(v *engine.View, it queue.Item) error {
		decision, err := access.Check(v, person, it)
		x.call.DocumentRules |= decision.Rules()
		if decision.Unknown() {
			return queue.Refusef(queue.FailedPrecondition, "%s", decision.Lines()[0])
		}
		x.answer = cloudsearch.Marshal(cloudsearch.CheckAccessResponse{HasAccess: decision.Allowed()})
		return err
	})
}

// lookAtItem refuses the request if the item that its call names does not exist.
func (s *Server) lookAtItem(x *exchange, look func(*engine.View, queue.Item) error) error {
	return s.engine.Look(func(v *engine.View) error {
		it, err := v.Item(x.call.Source, x.call.ID)
		if !it.Exists() {
			return cmp.Or[error](err, queue.Refusef(queue.NotFound, "there is no item %.200q", x.call.ID))
		}
		return look(v, it)
	})
}

func prepareSearchByViewURL(s *Server, x *exchange) error {
	x.call.DocumentRules = queue.Q3
	request, err := message[cloudsearch.SearchByViewURLRequest](x)
	from, tokenErr := readPageToken(request.PageToken)
	if err := cmp.Or(err, tokenErr); err != nil {
		return err
	}
	if request.ViewURL == "" {
		return errors.New("viewUrl is required")
	}
	return s.answerPage(x, itemPage{from: from, size: pageSize, url: request.ViewURL})
}

// prepareItemUnmapped lists the external ids that an ACL names and that stand for nobody (rule A2).
func prepareItemUnmapped(s *Server, x *exchange) error {
	if err := s.resolveID(x); err != nil {
		return err
	}
	return s.lookAtItem(x, func(v *engine.View, it queue.Item) error {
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
		return access.EachUnmapped(x.ctx, v, func(_ queue.Item, name string) {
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
	x.call.DocumentRules = queue.A2
	x.answer = cloudsearch.Marshal(response)
	return err
}

func prepareItemsOfUnmapped(s *Server, x *exchange) error {
	x.call.Source = ""
	x.call.DocumentRules = queue.A2
	query, err := cloudsearch.DecodeQuery[cloudsearch.UnmappedQuery](x.query)
	if err != nil {
		return err
	}
	if (query.User == "") == (query.Group == "") {
		return errors.New("exactly one of userResourceName and groupResourceName is required")
	}
	var names []string
	err = s.engine.Look(func(v *engine.View) error {
		return access.EachUnmapped(x.ctx, v, func(it queue.Item, name string) {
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

package rest

import (
	"cmp"
	"errors"

	"github.com/indexq/indexq/engine"
	"github.com/indexq/indexq/engine/access"
	"github.com/indexq/indexq/engine/cloudsearch"
)

// debugItemsPath is the path of a data source's items among the debug routes.
const debugItemsPath = "/v1/debug/datasources/{source}/items"

var checkAccessRoute = &route{
	pattern: "POST " + debugItemsPath + "/{id}:checkAccess",
	name:    "check-access",
	prepare: prepareCheckAccess,
}

func prepareCheckAccess(s *Server, x *exchange) error {
	x.call.DocumentRules = engine.Q5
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
	return s.lookAtItem(x, func(v *engine.View, it engine.Item) error {
		decision, err := access.Check(v, person, it)
		x.call.DocumentRules |= decision.Rules()
		if decision.Unknown() {
			return engine.Refusef(engine.FailedPrecondition, "%s", decision.Lines()[0])
		}
		x.answer = cloudsearch.Marshal(cloudsearch.CheckAccessResponse{HasAccess: decision.Allowed()})
		return err
	})
}

// lookAtItem refuses the request if the item that its call names does not exist.
func (s *Server) lookAtItem(x *exchange, look func(*engine.View, engine.Item) error) error {
	return s.engine.Look(func(v *engine.View) error {
		it, err := v.Item(x.call.Source, x.call.ID)
		if err != nil {
			return err
		}
		if !it.Exists() {
			return engine.Refusef(engine.NotFound, "there is no item %.200q", x.call.ID)
		}
		return look(v, it)
	})
}

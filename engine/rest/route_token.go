package rest

// RouteToken is the engine.Wire.Route of a request for an access token.
const RouteToken = "token"

var tokenRoute = &route{pattern: "POST /token", name: RouteToken, prepare: prepareToken}

// prepareToken hands out a token without reading the request, which holds a signed assertion.
func prepareToken(_ *Server, x *exchange) error {
	x.answer = []byte(`{"access_token":"indexq","token_type":"Bearer","expires_in":3600}`)
	x.call.Wire.Answer = "(a token)"
	return nil
}

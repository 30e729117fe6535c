package rest

import (
	"encoding/base64"
	"encoding/json"
	"net/url"
	"strings"

	"github.com/indexq/indexq/engine/cloudsearch"
)

// RouteToken is the engine.Wire.Route of a request for an access token.
const RouteToken = "token"

var tokenRoute = &route{pattern: "POST /token", name: RouteToken, prepare: prepareToken}

// serviceToken is the token of a service account that acts for nobody.
const serviceToken = "indexq"

type tokenResponse struct {
	AccessToken string `json:"access_token"`
	TokenType   string `json:"token_type"`
	ExpiresIn   int    `json:"expires_in"`
}

// prepareToken hands out a token to anybody. The request holds a signed assertion, so it is not journalled.
func prepareToken(_ *Server, x *exchange) error {
	body, err := readAll(x.body, maxBody)
	x.answer = cloudsearch.Marshal(tokenResponse{
		AccessToken: claimsIn(body).token(),
		TokenType:   "Bearer",
		ExpiresIn:   3600,
	})
	x.call.Wire.Answer = "(a token)"
	return err
}

// claims say who asks for a token, and for whom.
type claims struct{ Iss, Sub string }

// claimsIn reads the JWT in a request for a token. It checks no signature, and what cannot be read names nobody.
func claimsIn(body []byte) (c claims) {
	form, _ := url.ParseQuery(string(body))
	_, rest, _ := strings.Cut(form.Get("assertion"), ".")
	encoded, _, _ := strings.Cut(rest, ".")
	decoded, _ := base64.RawURLEncoding.DecodeString(strings.TrimRight(encoded, "="))
	if json.Unmarshal(decoded, &c) != nil {
		return claims{}
	}
	return c
}

// token is the address of the user in the sub claim, if there is one (rule Q1).
func (c claims) token() string {
	if c.Sub == c.Iss || !cloudsearch.IsAddress(c.Sub) {
		return serviceToken
	}
	return c.Sub
}

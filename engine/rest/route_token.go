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
	form, _ := url.ParseQuery(string(body)) // what cannot be read names no user
	x.answer = cloudsearch.Marshal(tokenResponse{
		AccessToken: tokenFor(form.Get("assertion")),
		TokenType:   "Bearer",
		ExpiresIn:   3600,
	})
	x.call.Wire.Answer = "(a token)"
	return err
}

// tokenFor returns the address of the user whom a JWT names in its sub claim (rule Q1). It checks no signature.
func tokenFor(assertion string) string {
	_, rest, _ := strings.Cut(assertion, ".")
	encoded, _, _ := strings.Cut(rest, ".")
	decoded, _ := base64.RawURLEncoding.DecodeString(strings.TrimRight(encoded, "="))
	var claims struct{ Iss, Sub string }
	if json.Unmarshal(decoded, &claims) != nil || claims.Sub == claims.Iss || !cloudsearch.IsAddress(claims.Sub) {
		return serviceToken
	}
	return claims.Sub
}

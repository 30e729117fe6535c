package rest

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/indexq/indexq/engine"
	"github.com/indexq/indexq/engine/access"
	"github.com/indexq/indexq/engine/cloudsearch"
	"github.com/indexq/indexq/engine/queue"
	"github.com/indexq/indexq/engine/search"
	"github.com/indexq/indexq/engine/text"
)

const (
	searchPageSize    = 10
	maxSearchPageSize = 100
)

func prepareSearch(s *Server, x *exchange) error {
	x.call.DocumentRules = queue.Q1
	person, tokenErr := searcherOf(x)
	request, err := message[cloudsearch.SearchRequest](x)
	if err := cmp.Or(tokenErr, err, checkSearch(&request)); err != nil {
		return err
	}
	scopes, err := scopesOf(request.Restrictions)
	if err != nil {
		return err
	}
	query := search.Query{
		Person: person,
		Text:   request.Query,
		Scopes: scopes,
		Start:  int(request.Start),
		Limit:  cmp.Or(int(request.PageSize), searchPageSize),
	}
	x.call.DocumentRules |= queue.Q2 | queue.Q3
	return s.engine.Look(func(v *engine.View) error {
		results, err := search.Run(x.ctx, v, query)
		if results.Unknown > 0 {
			// The answer has no place to say that it may be incomplete.
			return queue.Refusef(queue.FailedPrecondition, "%s", access.DescribeUnknown(results.Unknown))
		}
		response := cloudsearch.SearchResponse{
			ResultCountExact: cloudsearch.Int64(results.Total),
			HasMoreResults:   query.Start+len(results.Hits) < results.Total,
		}
		for _, hit := range results.Hits {
			response.Results = append(response.Results, hit.SearchResult)
		}
		x.answer = cloudsearch.Marshal(response)
		// Snippets are content, which the journal does not keep.
		x.call.Wire.Answer = fmt.Sprintf("(%s for %.200s)", text.Count(results.Total, "result"), person)
		return err
	})
}

// searcherOf returns the person behind the request's token.
func searcherOf(x *exchange) (string, error) {
	token := x.query.Get("access_token")
	if scheme, value, _ := strings.Cut(x.header.Get("Authorization"), " "); strings.EqualFold(scheme, "Bearer") {
		token = strings.TrimSpace(value)
	}
	switch {
	case token == "":
		return "", queue.Refusef(queue.Unauthenticated,
			`a search needs a token: send "Authorization: Bearer ADDRESS" to search as that person`)
	case !cloudsearch.IsAddress(token):
		return "", queue.Refusef(queue.PermissionDenied, "the token names no user, and a service account cannot "+
			"search as itself: use a person's address as the token, or name one in the sub claim when you ask for it")
	}
	return token, nil
}

func checkSearch(request *cloudsearch.SearchRequest) error {
	application, named := strings.CutPrefix(request.RequestOptions.SearchApplicationID, "searchapplications/")
	switch {
	case strings.TrimSpace(request.Query) == "":
		return errors.New("query is required")
	case !named || application == "":
		return errors.New("requestOptions.searchApplicationId is required, as searchapplications/ID; any ID will do")
	case request.PageSize < 0 || request.PageSize > maxSearchPageSize:
		return fmt.Errorf("pageSize is %d, and must be from 1 to %d", request.PageSize, maxSearchPageSize)
	case request.Start < 0:
		return errors.New("start may not be negative")
	}
	return nil
}

// scopesOf gives one of Google's own sources a scope without a name, which covers nothing.
func scopesOf(restrictions []cloudsearch.DataSourceRestriction) ([]search.Scope, error) {
	var scopes []search.Scope
	for i, restriction := range restrictions {
		source, named := strings.CutPrefix(restriction.Source.Name, "datasources/")
		if (!named || source == "") && restriction.Source.PredefinedSource == "" {
			return nil, fmt.Errorf("dataSourceRestrictions[%d].source.name is required, as datasources/ID", i)
		}
		if len(restriction.FilterOptions) == 0 {
			scopes = append(scopes, search.Scope{Source: source})
		}
		for _, options := range restriction.FilterOptions {
			scopes = append(scopes, search.Scope{Source: source, ObjectType: options.ObjectType, Filter: options.Filter})
		}
	}
	return scopes, nil
}

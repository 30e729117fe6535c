package rest

import (
	"cmp"
	"encoding/base64"
	"errors"
	"slices"

	"github.com/indexq/indexq/engine/cloudsearch"
)

// pageToken names the first entry of a page, so that the token outlives that entry.
func pageToken(first string) string { return base64.RawURLEncoding.EncodeToString([]byte(first)) }

func readPageToken(token string) (first string, err error) {
	decoded, err := base64.RawURLEncoding.DecodeString(token)
	if err != nil {
		return "", errors.New("pageToken is not one that this server gave out")
	}
	return string(decoded), nil
}

// namesPageSize is the default for a list of names.
const namesPageSize = 100

// pageOfNames returns the part of a sorted list that the request's pageSize and pageToken ask for.
func pageOfNames(x *exchange, sorted []string) (page []string, nextToken string, err error) {
	query, err := cloudsearch.DecodeQuery[cloudsearch.ListQuery](x.query)
	from, tokenErr := readPageToken(query.PageToken)
	if err := cmp.Or(err, tokenErr); err != nil {
		return nil, "", err
	}
	if query.PageSize < 0 {
		return nil, "", errors.New("pageSize may not be negative")
	}
	start, _ := slices.BinarySearch(sorted, from)
	page = sorted[start:]
	if size := cmp.Or(int(query.PageSize), namesPageSize); len(page) > size {
		return page[:size], pageToken(page[size]), nil
	}
	return page, "", nil
}

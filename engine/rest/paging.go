package rest

import (
	"cmp"
	"encoding/base64"
	"errors"
	"slices"

	"github.com/indexq/indexq/engine"
	"github.com/indexq/indexq/engine/cloudsearch"
	"github.com/indexq/indexq/engine/queue"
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

func readListQuery(x *exchange) (query cloudsearch.ListQuery, from string, err error) {
	query, err = cloudsearch.DecodeQuery[cloudsearch.ListQuery](x.query)
	from, tokenErr := readPageToken(query.PageToken)
	err = cmp.Or(err, tokenErr)
	if err == nil && query.PageSize < 0 {
		err = errors.New("pageSize may not be negative")
	}
	return query, from, err
}

// itemPage selects a page of the items of a request's data source, by id.
type itemPage struct {
	from  string
	size  int
	brief bool
	url   string // if set, only the items with this sourceRepositoryUrl
}

func (s *Server) answerPage(x *exchange, p itemPage) error {
	var page cloudsearch.ListItemsResponse
	// The fingerprint spares reading the documents with other URLs.
	fingerprint := (&cloudsearch.Document{Metadata: &cloudsearch.Metadata{SourceRepositoryURL: p.url}}).Digest().URL
	scan := engine.Scan{Source: x.source, Order: engine.IDOrder, From: &queue.Item{ID: p.from}}
	err := s.engine.Look(func(v *engine.View) error {
		return v.Each(scan, func(it queue.Item) bool {
			if p.url != "" && it.Digest.URL != fingerprint {
				return x.ctx.Err() == nil
			}
			if len(page.Items) == p.size {
				page.NextPageToken = pageToken(it.ID)
				return false
			}
			document, err := v.Document(it)
			listed := it.Returned(document)
			if p.brief {
				listed.Abridge()
			}
			if p.url == "" || cloudsearch.OrZero(listed.Metadata).SourceRepositoryURL == p.url {
				page.Items = append(page.Items, listed)
			}
			return err == nil
		})
	})
	x.answer = cloudsearch.Marshal(page)
	return cmp.Or(err, x.ctx.Err())
}

// namesPageSize is the default for a list of names.
const namesPageSize = 100

// pageOfNames returns the part of a sorted list that the request's pageSize and pageToken ask for.
func pageOfNames(x *exchange, sorted []string) (page []string, nextToken string, err error) {
	query, from, err := readListQuery(x)
	if err != nil {
		return nil, "", err
	}
	start, _ := slices.BinarySearch(sorted, from)
	page = sorted[start:]
	if size := cmp.Or(int(query.PageSize), namesPageSize); len(page) > size {
		return page[:size], pageToken(page[size]), nil
	}
	return page, "", nil
}

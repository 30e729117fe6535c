package rest

import (
	"cmp"
	"errors"

	"github.com/indexq/indexq/engine"
	"github.com/indexq/indexq/engine/cloudsearch"
	"github.com/indexq/indexq/engine/internal/convert"
)

var viewURLRoute = &route{
	pattern: "POST " + debugItemsPath + ":searchByViewUrl",
	name:    "search-by-url",
	prepare: prepareSearchByViewURL,
}

func prepareSearchByViewURL(s *Server, x *exchange) error {
	x.call.DocumentRules = engine.Q3
	request, err := message[cloudsearch.SearchByViewURLRequest](x)
	from, tokenErr := readPageToken(request.PageToken)
	if err := cmp.Or(err, tokenErr); err != nil {
		return err
	}
	if request.ViewURL == "" {
		return errors.New("viewUrl is required")
	}
	return s.engine.Look(func(v *engine.View) error {
		page, err := pageWithURL(v, x, from, request.ViewURL)
		x.answer = cloudsearch.Marshal(page)
		return err
	})
}

// pageWithURL reads only the documents whose digest has the URL's fingerprint.
func pageWithURL(v *engine.View, x *exchange, from, url string) (page cloudsearch.ListItemsResponse, err error) {
	wanted := cloudsearch.Document{Metadata: &cloudsearch.Metadata{SourceRepositoryURL: url}}
	fingerprint := wanted.Digest().URL
	scan := engine.Scan{Source: x.source, Order: engine.IDOrder, From: &engine.Item{ID: from}}
	scanErr := v.Each(scan, func(it engine.Item) bool {
		if it.Digest.URL != fingerprint {
			return x.ctx.Err() == nil
		}
		if len(page.Items) == pageSize {
			page.NextPageToken = pageToken(it.ID)
			return false
		}
		var document []byte
		document, err = v.Document(it)
		if found := convert.Returned(&it, document); cloudsearch.OrZero(found.Metadata).SourceRepositoryURL == url {
			page.Items = append(page.Items, found)
		}
		return err == nil
	})
	return page, cmp.Or(scanErr, err, x.ctx.Err())
}

package rest

import (
	"cmp"
	"errors"

	"github.com/indexq/indexq/engine"
	"github.com/indexq/indexq/engine/cloudsearch"
	"github.com/indexq/indexq/engine/internal/convert"
)

var listRoute = &route{pattern: "GET " + itemsPath, name: "list", prepare: prepareList}

const (
	pageSize      = 10 // the default, and the most for whole items
	briefPageSize = 1000
)

// prepareList pages by id.
func prepareList(s *Server, x *exchange) error {
	query, err := cloudsearch.DecodeQuery[cloudsearch.ListQuery](x.query)
	if err != nil {
		return err
	}
	from, err := readPageToken(query.PageToken)
	if err != nil {
		return err
	}
	if query.PageSize < 0 {
		return errors.New("pageSize may not be negative")
	}
	size := min(cmp.Or(int(query.PageSize), pageSize), briefPageSize)
	if !query.Brief {
		size = min(size, pageSize)
	}
	scan := engine.Scan{Source: x.source, Order: engine.IDOrder, From: &engine.Item{ID: from}}
	return s.engine.Look(func(v *engine.View) error {
		page, err := listPage(v, scan, size, query.Brief)
		x.answer = cloudsearch.Marshal(page)
		return err
	})
}

func listPage(v *engine.View, scan engine.Scan, size int, brief bool) (page cloudsearch.ListItemsResponse, err error) {
	scanErr := v.Each(scan, func(it engine.Item) bool {
		if len(page.Items) == size {
			page.NextPageToken = pageToken(it.ID)
			return false
		}
		var document []byte
		document, err = v.Document(it)
		listed := convert.Returned(&it, document)
		if brief {
			listed.Abridge()
		}
		page.Items = append(page.Items, listed)
		return err == nil
	})
	return page, cmp.Or(scanErr, err)
}

package doctor

import (
	"cmp"

	"github.com/indexq/indexq/engine"
	"github.com/indexq/indexq/engine/access"
	"github.com/indexq/indexq/engine/cloudsearch"
	"github.com/indexq/indexq/engine/queue"
)

// itemJudge is a check that judges each item as it is stored now, and so works on an imported snapshot too.
type itemJudge interface {
	// concerns picks out, without reading a document, the items that judge must see.
	concerns(item *queue.Item) bool
	judge(scan *itemScan, item *queue.Item) error
}

// itemCheck is the state of a check that a J carries out. It remembers only whether a scan can be of use.
type itemCheck[J itemJudge] struct{ SawConcern bool }

func (s *itemCheck[J]) changed(c *call, change *queue.Change) {
	var j J
	// A journal from format 1 does not describe its documents.
	undescribed := change.After.Digest.Document == 0 &&
		(c.Call.Op == queue.OpImport || c.Call.Op == queue.OpIndex && c.Call.OverHTTP())
	s.SawConcern = s.SawConcern || undescribed || j.concerns(&change.After)
}

func (s *itemCheck[J]) review(r *review) error {
	if !s.SawConcern && r.examination.MissedCalls == 0 && !r.check.record.Late {
		return nil
	}
	result, err := scanned(r, scanItems[J])
	for _, fault := range result.faults {
		r.report(fault.occurrence, "%s", fault.story)
	}
	r.concernsAtLeast(result.faulty)
	if result.unjudged > 0 {
		r.notJudged("%s: %s not judged, because %s.",
			r.check.mistake, countOf(result.unjudged, "item"), result.whyUnjudged)
	}
	return err
}

// itemFindings is the result of a scan. The type parameter keeps the results of different checks apart.
type itemFindings[J itemJudge] struct{ itemTally }

type itemTally struct {
	faults           []itemFault // the first few
	faulty, unjudged int
	whyUnjudged      phrase
}

type itemFault struct {
	occurrence
	story phrase
}

// itemScan is one check's pass over the items of a data source.
type itemScan struct {
	view    *engine.View
	checker *access.Checker
	schema  *cloudsearch.Schema // nil if the data source has none
	itemTally
	sawUnexcused bool
}

func scanItems[J itemJudge](r *review) (itemFindings[J], error) {
	var j J
	checker, err := access.NewChecker(r.view)
	schema, schemaErr := r.view.Schema(r.source.name)
	scan := itemScan{view: r.view, checker: checker, schema: cloudsearch.ReadSchema(schema)}
	scanErr := r.eachItem(func(item *queue.Item) {
		if err == nil && j.concerns(item) {
			err = j.judge(&scan, item)
		}
	})
	return itemFindings[J]{scan.itemTally}, cmp.Or(schemaErr, scanErr, err)
}

// report takes at most one case for an item. However many come before it, it keeps the first without an excuse.
func (s *itemScan) report(o occurrence, format string, args ...any) {
	s.faulty++
	if len(s.faults) < listLimit || o.innocent == "" && !s.sawUnexcused {
		s.faults = append(s.faults, itemFault{o, phrase(formatMessage(format, args))})
	}
	s.sawUnexcused = s.sawUnexcused || o.innocent == ""
}

func (s *itemScan) cannotJudge(why phrase) {
	s.unjudged++
	s.whyUnjudged = why
}

// occurrenceIn leads to the last calls about an item and about the others that have a part in its fault.
func occurrenceIn(item *queue.Item, others ...queue.Item) occurrence {
	o := occurrence{id: item.ID, calls: []uint64{item.LastCall()}}
	for _, other := range others {
		o.calls = append(o.calls, other.LastCall())
	}
	return o
}

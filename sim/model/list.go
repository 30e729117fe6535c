package model

import "github.com/indexq/indexq/engine"

// listConnector pushes bare ids and polls every status, as the Connector SDK's
// ListingConnector does. It notices a change or a deletion when an ACCEPTED item
// comes round again, and needs accepted-hold (rule L7) to ever get an empty poll.
type listConnector struct{}

func (listConnector) traverse(w *worker, saved *checkpoint) bool {
	documents, whole := w.list(saved.resumeAfter)
	for _, d := range documents {
		pushID(w, d, engine.PushUnspecified)
		saved.resumeAfter = d.id
	}
	w.drain(engine.DefaultQueue, 0, indexIfChanged)
	return whole
}

func (listConnector) update(w *worker, _ *checkpoint, changed []document) {
	for _, d := range changed {
		pushID(w, d, engine.PushModified)
	}
	w.drain(engine.DefaultQueue, 0, indexIfChanged)
}

func pushID(w *worker, d document, kind engine.PushType) {
	w.call(engine.Call{Op: engine.OpPush, ID: d.id, Type: kind, Payload: d.payload()})
}

// indexIfChanged also indexes an ERROR again, whose hash was stored although its processing failed.
func indexIfChanged(w *worker, it engine.Item, d document) {
	if it.Hashes.Content == d.hash() && it.ProcessingError == "" {
		pushID(w, d, engine.PushNotModified)
	} else {
		w.index(d, engine.DefaultQueue, it.Payload)
	}
}

package model

import "github.com/indexq/indexq/engine"

// graphConnector never lists the whole repository. It pushes the root, and a
// worker that polls a folder pushes its children. The queue is its checkpoint.
type graphConnector struct{}

func (c graphConnector) traverse(w *worker, _ *checkpoint) bool {
	pushID(w, folderAt(root, 0), engine.PushUnspecified)
	w.drain(engine.DefaultQueue, 0, c.visit)
	return true
}

func (c graphConnector) update(w *worker, _ *checkpoint, changed []document) {
	for _, d := range changed {
		pushID(w, d, engine.PushModified)
	}
	w.drain(engine.DefaultQueue, 0, c.visit)
}

// visit answers for a folder last, so that after a crash its children are pushed again.
func (graphConnector) visit(w *worker, it engine.Item, d document) {
	for _, child := range w.children(d) {
		pushID(w, child, engine.PushUnspecified)
	}
	indexIfChanged(w, it, d)
}

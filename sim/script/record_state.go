package script

import (
	"context"
	"fmt"
	"strings"

	"github.com/indexq/indexq/engine"
	"github.com/indexq/indexq/engine/cloudsearch"
	"github.com/indexq/indexq/engine/explain"
	"github.com/indexq/indexq/engine/text"
	"github.com/indexq/indexq/engine/transfer"
)

// This file writes state that the script has no calls for: what is older than the journal, or was imported.

// writeStart restores what was there before the journal's oldest call.
func (r *recorder) writeStart(ctx context.Context) error {
	if r.view.FirstSeq == 1 {
		first, found, err := r.view.Entry(1)
		r.now = r.view.Now
		if found {
			r.now = first.At
		}
		return err
	}
	past, err := r.view.Rewind(ctx, r.view.FirstSeq-1)
	if err != nil {
		return err
	}
	r.now = past.Now
	r.line("# The journal no longer has the calls that led to this state.")
	r.writeSettings(engine.DefaultSettings(), past.Settings)
	for _, kind := range engine.NamedKinds() {
		r.fail(past.EachNamed(kind, r.writeNamed))
	}
	for _, source := range past.Sources() {
		r.fail(past.Each(engine.Scan{Source: source, Order: engine.AgeOrder}, func(it engine.Item) bool {
			r.writeItem(it)
			return r.err == nil && ctx.Err() == nil
		}))
	}
	return past.EachDeleted(r.writeItem)
}

func (r *recorder) writeSettings(before, after engine.Settings) {
	for _, s := range engine.AllSettings() {
		if after[s] != before[s] {
			r.callLine(Format(engine.Call{Op: engine.OpSet, Setting: s, Duration: after[s]}))
		}
	}
}

func (r *recorder) writeNamed(key engine.NamedKey, value string) {
	c := key.Call(value)
	if verbFor(c.Op) != nil && r.affectsFocus(c) {
		r.switchToCaller(c)
		r.callLine(Format(c))
	}
}

func (r *recorder) writeItem(it engine.Item) {
	if !r.inFocus(it.Key()) {
		return
	}
	stored := r.document(it)
	line := r.restoreLine(it, stored)
	if len(line) >= maxLine {
		// The ACL stays, since nothing could be said of access without it.
		document := cloudsearch.ReadDocument(stored)
		document.Content = nil
		r.omit("content", it)
		line = r.restoreLine(it, cloudsearch.Marshal(document))
		if len(line) >= maxLine {
			r.omit("metadata and structured data", it)
			kept := cloudsearch.Document{ItemType: document.ItemType, ACL: document.ACL}
			line = r.restoreLine(it, cloudsearch.Marshal(kept))
		}
	}
	r.callLine(line)
}

func (r *recorder) restoreLine(it engine.Item, document []byte) string {
	var record strings.Builder
	r.fail(transfer.WriteRecord(&record, it, document, r.now))
	return "restore " + text.Word(strings.TrimSpace(record.String()))
}

func (r *recorder) document(it engine.Item) []byte {
	document, err := r.view.Document(it)
	r.fail(err)
	return document
}

func (r *recorder) omit(part string, it engine.Item) {
	warning := fmt.Sprintf("the script leaves out the %s of %s, because a line holds at most %d MiB",
		part, explain.ID(it.ID), maxLine>>20)
	r.line("# " + warning)
	r.warnings = append(r.warnings, warning)
}

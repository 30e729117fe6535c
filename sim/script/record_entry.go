package script

import (
	"fmt"
	"slices"
	"strings"

	"github.com/indexq/indexq/engine"
	"github.com/indexq/indexq/engine/cloudsearch"
	"github.com/indexq/indexq/engine/text"
)

// writeEntry writes the commands that replay one call of the journal.
func (r *recorder) writeEntry(e engine.Entry) {
	changes := r.changesInFocus(e)
	if !r.keeps(e, changes) {
		return
	}
	c := e.Call
	if e.Refusal != nil && !refusedAgainInReplay(e) {
		r.line(text.Safe(fmt.Sprintf("# never ran: %.500s: %s", strings.TrimPrefix(Format(c), "# "), e.Refusal.Message)))
		return
	}
	r.advanceTo(e.At)
	r.switchToCaller(c)
	first := r.calls
	r.writeCall(e, changes)
	r.replayed[e.Seq] = replayedCalls{first: first, end: r.calls}
	r.now = r.now.Add(e.Shift)
}

// refusedAgainInReplay is false for a call that a fault or the server refused, and for one that may have been refused
// for its document, which is not kept.
func refusedAgainInReplay(e engine.Entry) bool {
	c := e.Call
	forItsDocument := c.Digest != engine.Digest{} && e.Refusal.Code == engine.InvalidArgument && e.DocumentRules != 0
	return c.Refuse == nil && !forItsDocument && c.Op.HasSource() && validSource(c.Source) && verbFor(c.Op) != nil
}

// changesInFocus is nil where nothing needs the changes, of which a sweep may have millions.
func (r *recorder) changesInFocus(e engine.Entry) (changes []engine.Change) {
	op := e.Call.Op
	if r.focusedIDs != nil || op == engine.OpPoll || op == engine.OpImport || op == engine.OpRevert {
		r.fail(r.view.EachChange(e, func(change engine.Change) {
			if r.inFocus(change.After.Key()) {
				changes = append(changes, change)
			}
		}))
	}
	return changes
}

func (r *recorder) keeps(e engine.Entry, changesInFocus []engine.Change) bool {
	c := e.Call
	if c.Op == engine.OpRequest {
		return e.Refusal != nil && r.focusedIDs == nil
	}
	miss := c.Op == engine.OpSweep || c.Op == engine.OpPoll && e.Count == 0
	return r.affectsFocus(c) || len(changesInFocus) > 0 || miss && r.focus.Misses && c.Source == r.focus.Source
}

// affectsFocus reports whether a call names an item in focus, or sets something that such an item depends on.
func (r *recorder) affectsFocus(c engine.Call) bool {
	switch {
	case r.focusedIDs == nil || !c.Op.HasSource():
		return true
	case c.Op == engine.OpSchema:
		return c.Source == r.focus.Source
	case c.Op == engine.OpCheckpoint || c.Op == engine.OpTraversal:
		return false
	}
	return r.inFocus(engine.ItemKey{Source: c.Source, ID: c.ID})
}

func (r *recorder) writeCall(e engine.Entry, changes []engine.Change) {
	switch c := e.Call; {
	case e.Refusal != nil:
		r.callLine(formatExactly(e))
		r.line("expect refused " + e.Refusal.Code.String())
	case c.Op == engine.OpPoll:
		r.writePoll(c, changes)
	case c.Op == engine.OpRevert && (len(c.Targets) == 0 || c.Targets[0] >= r.view.FirstSeq):
		r.writeRevert(c.Targets)
	case verbFor(c.Op) == nil || c.Op == engine.OpIndex && !r.affectsFocus(c):
		// An import, the undo of a call that is older than the script, or an index call that created a container.
		r.writeOutcome(e, changes)
	case c.Op == engine.OpIndex:
		r.writeIndex(e)
	default:
		r.callLine(formatExactly(e))
	}
}

// formatExactly keeps a call that met no item from meeting one that spells the id otherwise.
func formatExactly(e engine.Entry) string {
	c := e.Call
	needsItem := slices.Contains([]engine.Op{engine.OpGet, engine.OpDelete, engine.OpFail, engine.OpExpire}, c.Op)
	if needsItem && len(e.Changes) == 0 && len(cloudsearch.Spellings(c.ID)) > 1 && (e.Found == nil || !e.Found.Exists()) {
		return Format(c) + " " + exactKeyword
	}
	return Format(c)
}

func (r *recorder) writePoll(c engine.Call, returned []engine.Change) {
	if r.focusedIDs != nil {
		c.Limit = len(returned)
	}
	r.callLine(Format(c))
	expected := "expect polled"
	for _, change := range returned {
		expected += " " + text.Word(change.After.ID)
	}
	r.line(expected)
}

func (r *recorder) writeIndex(e engine.Entry) {
	line := Format(e.Call)
	indexed := e.Changes[0].After
	stored := r.document(indexed)
	if len(stored) == 0 {
		r.callLine(line)
		return
	}
	withDocument := line + " " + formatOption("document", string(stored))
	if len(withDocument) < maxLine && passesIndexCommand(e.Call, stored) {
		r.callLine(withDocument)
		return
	}
	r.callLine(line)
	r.writeItem(indexed)
}

// passesIndexCommand is false for a document that was stored unchecked, by a program or an earlier release, and that
// the index command might refuse, or make readable by all.
func passesIndexCommand(c engine.Call, stored []byte) bool {
	document, err := cloudsearch.Decode[cloudsearch.Document](stored)
	if err != nil || c.Digest == (engine.Digest{}) || document.ACL == nil {
		return false
	}
	c.SetDocument(&document)
	return c.Refuse == nil
}

func (r *recorder) writeOutcome(e engine.Entry, changes []engine.Change) {
	if e.SettingsBefore != nil {
		r.writeSettings(*e.SettingsBefore, e.Settings)
	}
	for _, change := range e.Named {
		r.writeNamed(change.Key, change.After)
	}
	for _, change := range changes {
		r.writeItem(change.After)
	}
}

func (r *recorder) writeRevert(targets []uint64) {
	var ranges []callsAgo
	for _, seq := range slices.Backward(targets) {
		calls := r.replayed[seq]
		if calls.first == calls.end {
			continue
		}
		next := callsAgo{newest: r.calls - calls.end + 1, oldest: r.calls - calls.first}
		if last := len(ranges) - 1; last >= 0 && ranges[last].oldest+1 == next.newest {
			ranges[last].oldest = next.oldest
		} else {
			ranges = append(ranges, next)
		}
	}
	if len(ranges) > 0 {
		r.callLine("revert " + strings.Join(lowerNames(ranges), " "))
	}
}

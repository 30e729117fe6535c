package script

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/indexq/indexq/engine"
	"github.com/indexq/indexq/engine/cloudsearch"
	"github.com/indexq/indexq/engine/explain"
	"github.com/indexq/indexq/engine/queue"
	"github.com/indexq/indexq/engine/text"
	"github.com/indexq/indexq/engine/transfer"
	"github.com/indexq/indexq/sim/app"
)

// Focus narrows a recording to some items of a source, with their containers.
// Without IDs it narrows nothing.
type Focus struct {
	Source string
	IDs    []string
	// Misses keeps the source's sweeps, empty polls and calls refused by a fault, although they did not touch them.
	Misses bool
	// Captions holds what the script says before each call, by the call's number, whether or not it keeps the call.
	Captions map[uint64][]string
	// Output, if set, is shown among the calls.
	Output *app.Output
}

// Record writes the journal as a script that brings a new store to the same state, and returns how many calls that
// makes.
func Record(ctx context.Context, w io.Writer, v *engine.View, focus Focus) (calls int, err error) {
	r := newRecorder(ctx, v, focus)
	if err = r.writeCalls(); err == nil {
		_, err = io.WriteString(w, r.out.String())
	}
	return r.calls, err
}

// recorder writes a script. It keeps its first error.
type recorder struct {
	ctx      context.Context
	out      strings.Builder
	view     *engine.View
	err      error
	warnings []string

	// identities is for the items that are being restored, and not replayed.
	identities transfer.IdentityHistory

	focus      Focus
	focusedIDs map[string]bool // nil for all

	// The state that a replay of the lines so far ends in.
	source   string
	caller   caller
	now      queue.Time
	calls    int
	replayed map[uint64]replayedCalls // by journal entry
}

// replayedCalls are the calls of a replay that stand for one journal entry. They count from 0, and end is excluded.
type replayedCalls struct{ first, end int }

func newRecorder(ctx context.Context, v *engine.View, focus Focus) *recorder {
	return &recorder{ctx: ctx, view: v, focus: focus, source: FirstSource, replayed: map[uint64]replayedCalls{}}
}

func (r *recorder) writeCalls() error {
	r.line("# Recorded by indexq. Replay it with indexq run, or step through it with indexq open.")
	if len(r.focus.IDs) > 0 {
		r.focusedIDs = map[string]bool{}
	}
	for _, id := range r.focus.IDs {
		r.addToFocus(id)
	}
	r.writeJournal(func(e queue.Entry) {
		for _, caption := range r.focus.Captions[e.Seq] {
			r.line("say", text.Word(caption))
		}
		r.writeOutput(e.Seq - 1)
		r.writeEntry(e)
	})
	r.writeOutput(r.view.Seq)
	r.advanceTo(r.view.Now)
	return r.err
}

// writeJournal restores what was there before the journal's oldest call, and then visits each call.
func (r *recorder) writeJournal(write func(queue.Entry)) {
	r.now = r.view.Now
	if r.view.FirstSeq > 1 {
		r.fail(r.writeStart())
	}
	r.fail(r.view.Entries(0, r.view.Seq, func(e queue.Entry) bool {
		if e.Seq == 1 {
			r.now = e.At
		}
		write(e)
		return r.goesOn()
	}))
}

func (r *recorder) goesOn() bool {
	r.fail(r.ctx.Err())
	return r.err == nil
}

// fail ignores nil.
func (r *recorder) fail(err error) { r.err = cmp.Or(r.err, err) }

func (r *recorder) line(words ...string) {
	// A call takes three commands at most: a change of connector or source, itself, and an expect.
	const mostCalls = maxCommands / 3
	line := joinWords(words...)
	r.out.WriteString(line + "\n")
	if r.out.Len() > maxBytes || len(line) >= maxLine || r.calls > mostCalls {
		r.fail(errors.New("the script would be over the limits of a script; save the calls of one item instead"))
	}
}

// callLine writes a command that makes one call.
func (r *recorder) callLine(words ...string) {
	r.calls++
	r.line(words...)
}

// advanceTo lets the time pass that passed on a wall clock.
func (r *recorder) advanceTo(t queue.Time) {
	if t > r.now {
		r.callLine(Format(queue.Call{Op: queue.OpAdvance, Duration: t.Sub(r.now)}))
		r.now = t
	}
}

func (r *recorder) switchTo(source string, next caller) {
	if source != r.source {
		r.line("source", text.Word(source))
	}
	if next != r.caller {
		r.line("connector", onlyIf(next.name != "", text.Word(next.name)), onlyIf(next.overHTTP, "over=http"))
	}
	r.source, r.caller = source, next
}

// switchToCaller prepares the replay's session for a call.
func (r *recorder) switchToCaller(c queue.Call) {
	source := r.source
	if c.Op.HasSource() || c.Op == queue.OpRequest {
		source = c.Source
	}
	r.switchTo(source, caller{c.Connector, c.OverHTTP()})
}

func (r *recorder) inFocus(it queue.ItemKey) bool {
	return r.focusedIDs == nil || it.Source == r.focus.Source && r.focusedIDs[it.ID]
}

// addToFocus adds an item and each container that it ever had, whose removal takes it along.
func (r *recorder) addToFocus(id string) {
	if id == "" || r.focusedIDs[id] {
		return
	}
	r.focusedIDs[id] = true
	it, err := r.view.Item(r.focus.Source, id)
	r.fail(err)
	events, err := r.view.HistoryOf(it, maxCommands)
	r.fail(err)
	r.addParentsToFocus(it)
	for _, event := range events {
		r.addParentsToFocus(event.Before)
		r.addParentsToFocus(event.After)
	}
}

// addParentsToFocus also adds the item whose ACL this one inherits, which decides who can read it.
func (r *recorder) addParentsToFocus(it queue.Item) {
	r.addToFocus(it.Container)
	if it.ACLParent.Source == r.focus.Source {
		r.addToFocus(it.ACLParent.ID)
		r.addToFocus(cloudsearch.SlashedID(it.ACLParent.ID))
	}
}

// writeEntry writes the commands that replay one call of the journal.
func (r *recorder) writeEntry(e queue.Entry) {
	changes := r.changesInFocus(e)
	if !r.keeps(e, changes) {
		return
	}
	c := e.Call
	if e.Refusal != nil && !refusedAgainInReplay(e) && !struckByFault(e) {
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
func refusedAgainInReplay(e queue.Entry) bool {
	c := e.Call
	forItsDocument := c.Digest != queue.Digest{} && e.Refusal.Code == queue.InvalidArgument && e.DocumentRules != 0
	return c.Refuse == nil && !forItsDocument && c.Op.HasSource() && validSource(c.Source) && hasCommand(c.Op)
}

// changesInFocus is nil where nothing needs the changes, of which a sweep may have millions.
func (r *recorder) changesInFocus(e queue.Entry) (changes []queue.Change) {
	op := e.Call.Op
	if r.focusedIDs != nil || op == queue.OpPoll || op == queue.OpImport || op == queue.OpRevert {
		r.fail(r.view.EachChange(e, func(change queue.Change) {
			if r.inFocus(change.After.Key()) {
				changes = append(changes, change)
			}
		}))
	}
	return changes
}

func (r *recorder) keeps(e queue.Entry, changesInFocus []queue.Change) bool {
	c := e.Call
	if c.Op == queue.OpRequest {
		return e.Refusal != nil && (r.focusedIDs == nil || r.focus.Misses && struckByFault(e))
	}
	miss := c.Op == queue.OpSweep || c.Op == queue.OpPoll && e.Count == 0 || struckByFault(e)
	return r.affectsFocus(c) || len(changesInFocus) > 0 || miss && r.focus.Misses && c.Source == r.focus.Source
}

// affectsFocus reports whether a call names an item in focus, or sets something that such an item depends on.
func (r *recorder) affectsFocus(c queue.Call) bool {
	switch {
	case r.focusedIDs == nil || !c.Op.HasSource():
		return true
	case c.Op == queue.OpSchema:
		return c.Source == r.focus.Source
	case c.Op == queue.OpCheckpoint || c.Op == queue.OpTraversal:
		return false
	}
	return r.inFocus(queue.ItemKey{Source: c.Source, ID: c.ID})
}

func (r *recorder) writeCall(e queue.Entry, changes []queue.Change) {
	if e.Call.Op != queue.OpIndex || e.Refusal != nil {
		r.writeNextCall(e, nil)
	}
	switch c := e.Call; {
	case e.Refusal != nil:
		r.callLine(formatExactly(e))
		r.line("expect refused", e.Refusal.Code.String())
	case c.Op == queue.OpPoll:
		r.writePoll(c, changes)
	case c.Op == queue.OpRevert && (len(c.Targets) == 0 || c.Targets[0] >= r.view.FirstSeq):
		r.writeRevert(c.Targets)
	case !hasCommand(c.Op) || c.Op == queue.OpIndex && !r.affectsFocus(c):
		// An import, the undo of a call that is older than the script, or an index call that created a container.
		r.writeOutcome(e, changes)
	case c.Op == queue.OpIndex:
		r.writeIndex(e)
	default:
		r.callLine(formatExactly(e))
	}
}

// formatExactly is Format for a replay. It keeps a call that met no item from meeting one that spells the id otherwise.
func formatExactly(e queue.Entry) string {
	c := e.Call
	if c.Op == queue.OpRequest {
		return joinWords("request", text.Word(c.Name()), onlyIf(c.ID != "", text.Word(c.ID)))
	}
	needsItem := slices.Contains([]queue.Op{queue.OpGet, queue.OpDelete, queue.OpFail, queue.OpExpire}, c.Op)
	metNone := len(e.Changes) == 0 && (e.Found == nil || !e.Found.Exists())
	return joinWords(Format(c), onlyIf(needsItem && metNone && len(cloudsearch.Spellings(c.ID)) > 1, exactKeyword))
}

func (r *recorder) writePoll(c queue.Call, returned []queue.Change) {
	if r.focusedIDs != nil {
		c.Limit = len(returned)
	}
	r.callLine(Format(c))
	expected := []string{"expect polled"}
	for _, change := range returned {
		expected = append(expected, text.Word(change.After.ID))
	}
	r.line(expected...)
}

func (r *recorder) writeIndex(e queue.Entry) {
	indexed := e.Changes[0].After
	stored := r.document(indexed)
	if r.writeIndexAsText(e, stored) {
		return
	}
	r.writeNextCall(e, nil)
	whole := joinWords(Format(e.Call), formatOption("document", string(stored)))
	if len(stored) == 0 || len(whole) < maxLine && passesIndexCommand(e.Call, stored) {
		r.callLine(whole)
		return
	}
	r.callLine(Format(e.Call))
	r.writeItem(indexed)
}

// passesIndexCommand is false for a document that was stored unchecked, by a program or an earlier release, and that
// the index command might refuse, or make readable by all.
func passesIndexCommand(c queue.Call, stored []byte) bool {
	document, err := cloudsearch.Decode[cloudsearch.Document](stored)
	if err != nil || c.Digest == (queue.Digest{}) || document.ACL == nil {
		return false
	}
	c.SetDocument(&document)
	return c.Refuse == nil
}

// writeNextCall writes nothing for a call that met no fault, unless it is given a document.
func (r *recorder) writeNextCall(e queue.Entry, document []byte) {
	wire := e.Call.Facts()
	var refusal string
	if wire.Injected && e.Refusal != nil {
		refusal = joinWords("refused="+e.Refusal.Code.String(), formatOption("message", e.Refusal.Message))
	}
	options := joinWords(
		formatOption("fault", wire.Fault),
		refusal,
		formatNumber("status", wire.Status),
		onlyIf(wire.UnfinishedUntil > e.At, "unfinished="+text.Duration(max(0, wire.UnfinishedUntil.Sub(e.At)))),
		formatOption("document", string(document)),
		onlyIf(wire.Dropped, "dropped"),
	)
	if options != "" {
		r.line("next-call", options)
	}
}

// struckByFault reports whether next-call can say why a call was refused.
func struckByFault(e queue.Entry) bool {
	c := e.Call
	replayable := c.Op.HasSource() && hasCommand(c.Op) || c.Op == queue.OpRequest && c.Facts().Route != ""
	return c.Facts().Injected && replayable && validSource(c.Source)
}

// writeIndexAsText writes the title and the text where a reader sees them. It reports false, and writes nothing, if
// the replay would not store the same document.
func (r *recorder) writeIndexAsText(e queue.Entry, stored []byte) bool {
	whole := cloudsearch.ReadDocument(stored)
	title, content := cloudsearch.OrZero(whole.Metadata).Title, cloudsearch.OrZero(whole.Content).InlineContent
	if whole.ACL == nil || e.Call.Digest == (queue.Digest{}) || len(content) == 0 || !utf8.Valid(content) {
		return false
	}
	rest := cloudsearch.Marshal(withTitleAndText(*whole, &cloudsearch.Document{}))
	decoded, err := cloudsearch.Decode[cloudsearch.Document](rest)
	replayed := e.Call
	replayed.SetDocument(withTitleAndText(decoded, whole))
	line := joinWords(Format(e.Call), formatOption("title", title), formatOption("text", string(content)))
	fits := max(len(line), len(strconv.Quote(string(rest)))) < maxLine-1000
	if err != nil || replayed.Refuse != nil || string(replayed.Document) != string(stored) || !fits {
		return false
	}
	r.writeNextCall(e, rest)
	r.callLine(line)
	return true
}

// writeOutput writes the last of the lines that follow a call.
func (r *recorder) writeOutput(after uint64) {
	const most = 40
	if r.focus.Output == nil {
		return
	}
	lines := r.focus.Output.After(after)
	if len(lines) > most {
		leftOut := lines[len(lines)-most].Number - lines[0].Number
		r.line("output", text.Word(fmt.Sprintf("(%s left out)", text.Count(int(leftOut), "line"))))
		lines = lines[len(lines)-most:]
	}
	for _, line := range lines {
		if r.out.Len() < maxBytes/2 { // output must not cost the calls their room
			r.line("output", text.Word(line.Text))
		}
	}
}

func (r *recorder) writeOutcome(e queue.Entry, changes []queue.Change) {
	if e.SettingsBefore != nil {
		r.writeSettings(*e.SettingsBefore, e.Settings)
	}
	replaced := map[string][]queue.FormerAddress{} // by this call
	for _, change := range e.Named {
		if change.Key.Kind == queue.NamedFormerIdentity {
			before, after := queue.FormerAddresses(change.Before), queue.FormerAddresses(change.After)
			replaced[change.Key.Name] = after[min(len(before), len(after)):]
		}
	}
	for _, change := range e.Named {
		r.writeNamed(change.Key, change.After, replaced[change.Key.Name])
	}
	for _, change := range changes {
		if e.Call.Op == queue.OpImport && change.After.Exists() && change.After.Place == change.Before.Place {
			// The import only counted it as indexed again, which keeps its place in line.
			r.identities.NoteItem(change.After, cloudsearch.ReadDocument(r.document(change.After)).ACL)
		} else {
			r.writeItem(change.After)
		}
	}
	r.writeLaterIdentities()
}

func (r *recorder) writeLaterIdentities() {
	for _, line := range r.identities.Later() {
		r.callLine("restore", text.Word(line))
	}
	r.identities = transfer.IdentityHistory{}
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
		r.callLine("revert", strings.Join(lowerNames(ranges), " "))
	}
}

// writeStart writes the state that is older than the journal.
func (r *recorder) writeStart() error {
	past, err := r.view.Rewind(r.ctx, r.view.FirstSeq-1)
	if err != nil {
		return err
	}
	r.now = past.Now
	r.line("# The journal no longer has the calls that led to this state.")
	r.writeSettings(queue.DefaultSettings(), past.Settings)
	for _, kind := range queue.NamedKinds() {
		r.fail(past.EachNamed(kind, func(key queue.NamedKey, value string) {
			former, _ := past.Named(queue.NamedKey{Kind: queue.NamedFormerIdentity, Name: key.Name}) // past keeps the error
			r.writeNamed(key, value, queue.FormerAddresses(former))
		}))
	}
	for _, source := range past.Sources() {
		r.fail(past.Each(engine.Scan{Source: source, Order: engine.AgeOrder}, func(it queue.Item) bool {
			r.writeItem(it)
			return r.goesOn()
		}))
	}
	r.writeLaterIdentities()
	return past.EachDeleted(r.writeItem)
}

func (r *recorder) writeSettings(before, after queue.Settings) {
	for _, s := range queue.AllSettings() {
		if after[s] != before[s] {
			r.callLine(Format(queue.Call{Op: queue.OpSet, Setting: s, Duration: after[s]}))
		}
	}
}

// writeNamed takes the former addresses of the identity that has the key's name.
func (r *recorder) writeNamed(key queue.NamedKey, value string, former []queue.FormerAddress) {
	if key.Kind == queue.NamedIdentity {
		value = r.identities.Earliest(key, value, former)
	}
	c := key.Call(value)
	if hasCommand(c.Op) && r.affectsFocus(c) {
		r.switchToCaller(c)
		r.callLine(Format(c))
	}
}

func (r *recorder) writeItem(it queue.Item) {
	if !r.inFocus(it.Key()) {
		return
	}
	stored := r.document(it)
	r.identities.NoteItem(it, cloudsearch.ReadDocument(stored).ACL)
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

func (r *recorder) restoreLine(it queue.Item, document []byte) string {
	var record strings.Builder
	r.fail(transfer.WriteRecord(&record, it, document, r.now))
	return "restore " + text.Word(strings.TrimSpace(record.String()))
}

func (r *recorder) document(it queue.Item) []byte {
	document, err := r.view.Document(it)
	r.fail(err)
	return document
}

func (r *recorder) omit(part string, it queue.Item) {
	warning := fmt.Sprintf("the script leaves out the %s of %s, because a line holds at most %d MiB",
		part, explain.ID(it.ID), maxLine>>20)
	r.line("# " + warning)
	r.warnings = append(r.warnings, warning)
}

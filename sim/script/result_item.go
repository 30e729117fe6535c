package script

import (
	"cmp"
	"fmt"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/indexq/indexq/engine"
	"github.com/indexq/indexq/engine/cloudsearch"
	"github.com/indexq/indexq/engine/text"
)

// Item is an item in a Result.
type Item struct {
	// ID is the id as it is stored. DisplayID is set if that has percent-escapes, and has them decoded.
	ID              string    `json:"id"`
	DisplayID       string    `json:"displayId,omitempty"`
	Queue           string    `json:"queue"`
	Status          string    `json:"status"`
	Reserved        bool      `json:"reserved"`
	Payload         string    `json:"payload"`
	Version         string    `json:"version,omitempty"`
	Hash            string    `json:"hash,omitempty"`
	MetadataHash    string    `json:"metadataHash,omitempty"`
	DataHash        string    `json:"dataHash,omitempty"`
	Container       string    `json:"container,omitempty"`
	Errors          []string  `json:"errors,omitempty"`
	ProcessingError string    `json:"processingError,omitempty"`
	Since           time.Time `json:"since"`
	ReservedUntil   time.Time `json:"reservedUntil,omitzero"`
	WaitingUntil    time.Time `json:"waitingUntil,omitzero"`
}

func itemOf(it engine.Item, now engine.Time) Item {
	out := Item{
		ID:              it.ID,
		Queue:           it.Queue,
		Status:          it.Status.String(),
		Payload:         it.Payload,
		Version:         it.Version,
		Hash:            it.Hashes.Content,
		MetadataHash:    it.Hashes.Metadata,
		DataHash:        it.Hashes.Data,
		Container:       it.Container,
		ProcessingError: it.ProcessingError,
		Since:           it.Since.UTC(),
	}
	if decoded := cloudsearch.DisplayID(it.ID); decoded != it.ID {
		out.DisplayID = decoded
	}
	for _, e := range it.Errors {
		out.Errors = append(out.Errors, e.Message)
	}
	switch it.HoldAt(now) {
	case engine.Reserved:
		out.Reserved = true
		out.ReservedUntil = it.Until.UTC()
	case engine.Backoff, engine.AcceptedHold:
		out.WaitingUntil = it.Until.UTC()
	}
	return out
}

// itemRows writes items as an indented table.
func itemRows(items []Item) (rows []string) {
	var out strings.Builder
	table := tabwriter.NewWriter(&out, 0, 0, 2, ' ', 0)
	for _, it := range items {
		id := text.Word(cmp.Or(it.DisplayID, it.ID))
		fmt.Fprintf(table, "%s\t%s\t%s\t%s\n", id, text.Word(it.Queue), text.Safe(it.Status), it.details())
	}
	_ = table.Flush() // a strings.Builder cannot fail
	for row := range strings.Lines(out.String()) {
		rows = append(rows, "  "+strings.TrimRight(row, " \n"))
	}
	return rows
}

func (it Item) details() string {
	var details []string
	for _, field := range []struct{ name, value string }{
		{"version", it.Version},
		{"hash", it.Hash},
		{"metadata-hash", it.MetadataHash},
		{"data-hash", it.DataHash},
		{"payload", it.Payload},
		{"container", cloudsearch.DisplayID(it.Container)},
	} {
		if field.value != "" {
			details = append(details, field.name+"="+text.Brief(field.value))
		}
	}
	if it.Reserved {
		details = append(details, "reserved until "+it.ReservedUntil.Format(time.DateTime))
	} else if !it.WaitingUntil.IsZero() {
		details = append(details, "waiting until "+it.WaitingUntil.Format(time.DateTime))
	}
	return strings.Join(details, " ")
}

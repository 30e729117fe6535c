package script

import (
	"github.com/indexq/indexq/engine"
	"github.com/indexq/indexq/engine/text"
)

// The options that several commands about one item share.
var (
	versionOption = option{name: "version", value: "V"}
	stateOptions  = []option{
		{name: "hash", value: "H"},
		{name: "metadata-hash", value: "H"},
		{name: "data-hash", value: "H"},
		{name: "payload", value: "TEXT"},
	}
	errorOption = option{name: "error", value: "TEXT"}
)

// parseItemCall takes the id, the label and the stateOptions.
func parseItemCall(a *args, op engine.Op) engine.Call {
	return engine.Call{
		Op:      op,
		ID:      a.required("an id"),
		Queue:   a.option("queue"),
		Payload: a.option("payload"),
		Hashes: engine.Hashes{
			Content:  a.option("hash"),
			Metadata: a.option("metadata-hash"),
			Data:     a.option("data-hash"),
		},
	}
}

func formatState(c engine.Call) []string {
	return []string{
		formatOption("hash", c.Hashes.Content),
		formatOption("metadata-hash", c.Hashes.Metadata),
		formatOption("data-hash", c.Hashes.Data),
		formatOption("payload", c.Payload),
	}
}

func parseVersion(a *args, c *engine.Call) {
	version, given := a.lookUp("version")
	c.Version = version
	c.AutoVersion = !given
}

func formatVersion(c engine.Call) string {
	if c.Version == "" && c.AutoVersion {
		return ""
	}
	return "version=" + text.Word(c.Version)
}

// parseError returns nil if the command gives no details of an error.
func parseError(a *args) *engine.RepositoryError {
	message, given := a.lookUp("error")
	details := engine.RepositoryError{
		Message:    message,
		Type:       a.option("error-type"),
		HTTPStatus: a.number("error-status", a.option("error-status")),
	}
	if !given && details == (engine.RepositoryError{}) {
		return nil
	}
	return &details
}

func formatError(details *engine.RepositoryError) []string {
	if details == nil {
		return nil
	}
	return []string{
		"error=" + text.Word(details.Message),
		formatOption("error-type", details.Type),
		formatNumber("error-status", details.HTTPStatus),
	}
}

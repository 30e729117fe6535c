package script

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/indexq/indexq/engine/rest"
)

// RunRemote runs commands on the server at a URL. A save writes its file here, and not on the server.
func RunRemote(ctx context.Context, url string, commands []Command, each func(Result) error) error {
	var source strings.Builder
	for _, c := range commands {
		line := c.Text
		if c.saving != nil {
			line = c.saving.withoutFile()
		}
		source.WriteString(line + "\n")
	}
	answers, err := rest.RunRemote(ctx, url, source.String())
	if err != nil {
		return err
	}
	if len(answers) != len(commands) {
		return fmt.Errorf("the server gave %d results for %d commands", len(answers), len(commands))
	}
	for i, c := range commands {
		result, err := remoteResult(c, answers[i])
		if err != nil {
			return err
		}
		if err := each(result); err != nil {
			return err
		}
	}
	return nil
}

func remoteResult(c Command, answer json.RawMessage) (Result, error) {
	result := newResult(c)
	if err := json.Unmarshal(answer, &result); err != nil {
		return Result{}, err
	}
	result.Command = c.Text
	result.Line = c.Line
	if c.saving != nil && result.OK {
		if refusal := checkScriptWrites(c.Line, c.saving.path); refusal != nil {
			result.Script, result.Count = "", nil
			result.refuse(refusal)
		} else if refusal := c.saving.moveToFile(&result); refusal != nil {
			result.refuse(refusal)
		}
	}
	return result, nil
}

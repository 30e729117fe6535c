package rest

import (
	"bytes"
	"encoding/json"
	"net/url"
	"regexp"
	"strings"
	"time"

	"github.com/indexq/indexq/engine"
)

// What the journal keeps of a request: little, and no secrets or content.

// wireOf keeps no header, and only the parameters that hold no secret.
func wireOf(method, path string, query url.Values) *engine.Wire {
	kept := url.Values{}
	for _, name := range [...]string{"version", "mode", "brief", "pageSize", "uploadType"} {
		if values, ok := query[name]; ok {
			kept[name] = values
		}
	}
	if len(kept) > 0 {
		path += "?" + kept.Encode()
	}
	return &engine.Wire{Method: clipped(method), URL: clipped(path), Arrived: time.Now()}
}

func clipped(s string) string {
	if len(s) > maxJournalled {
		return strings.ToValidUTF8(s[:maxJournalled], "") + "…"
	}
	return s
}

var inlineContent = regexp.MustCompile(`"inline_?[cC]ontent"\s*:\s*`)

// excerpt returns the start of a JSON body, even a broken one, less inline content.
func excerpt(body []byte) string {
	if len(body) <= maxJournalled && !bytes.Contains(body, []byte("inline")) {
		return string(body)
	}
	var kept []byte
	for len(kept) <= maxJournalled {
		start := body[:min(len(body), maxJournalled+1)]
		key := inlineContent.FindIndex(start)
		if key == nil {
			kept = append(kept, start...)
			break
		}
		kept = append(append(kept, body[:key[1]]...), `"…"`...)
		value := json.NewDecoder(bytes.NewReader(body[key[1]:]))
		if value.Decode(new(json.RawMessage)) != nil {
			break // there is no telling where the content ends
		}
		body = body[key[1]+int(value.InputOffset()):]
	}
	return clipped(string(kept))
}

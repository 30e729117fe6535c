package harness

import (
	"fmt"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"unicode/utf16"

	"github.com/indexq/indexq/sim/script"
)

// property is one setting of Google's Connector SDK.
type property struct{ name, value string }

// sdkProperties returns the settings with which the SDK reaches the server through its proxy.
func sdkProperties(address *url.URL, key, stateDir string, runOnce bool) []property {
	return []property{
		{"api.sourceId", script.FirstSource},
		{"api.serviceAccountPrivateKeyFile", key},
		{"transport.proxy.type", "HTTP"},
		{"transport.proxy.hostname", address.Hostname()},
		{"transport.proxy.port", address.Port()},
		{"connector.checkpointDirectory", stateDir},
		{"connector.runOnce", strconv.FormatBool(runOnce)},
		{"schedule.pollQueueIntervalSecs", "1"},
		// A larger batch waits for seconds to fill, and SDK v1-0.0.5 was seen never to send a last one that did not.
		{"batch.batchSize", "1"},
	}
}

// arguments returns the command and, if asked, the SDK's settings after it. There they override those of the
// connector's own configuration file, its real key among them.
func (c connection) arguments(command []string, withSDK bool) []string {
	if !withSDK {
		return command
	}
	arguments := slices.Clone(command)
	for _, p := range c.sdk {
		arguments = append(arguments, "-D"+p.name+"="+p.value)
	}
	return arguments
}

// propertiesFile escapes all but plain ASCII, since Java does not read such a file as UTF-8.
func propertiesFile(properties []property) []byte {
	var file strings.Builder
	for _, p := range properties {
		for _, unit := range utf16.Encode([]rune(p.name + "=" + p.value)) {
			if unit < ' ' || unit > '~' || unit == '\\' {
				fmt.Fprintf(&file, `\u%04x`, unit)
			} else {
				file.WriteByte(byte(unit))
			}
		}
		file.WriteByte('\n')
	}
	return []byte(file.String())
}

package harness

import (
	"context"
	"fmt"
	"net/url"
	"strconv"
	"strings"
	"time"
	"unicode/utf16"

	"github.com/indexq/indexq/sim/script"
)

// sdkProperties returns the settings with which Google's Connector SDK reaches the server through its proxy.
func sdkProperties(address *url.URL, key, stateDir string, runOnce bool) []string {
	return []string{
		"api.sourceId=" + script.FirstSource,
		"api.serviceAccountPrivateKeyFile=" + key,
		"transport.proxy.type=HTTP",
		"transport.proxy.hostname=" + address.Hostname(),
		"transport.proxy.port=" + address.Port(),
		"connector.checkpointDirectory=" + stateDir,
		"connector.runOnce=" + strconv.FormatBool(runOnce),
		"schedule.pollQueueIntervalSecs=1",
		// A larger batch waits for seconds to fill, and SDK v1-0.0.5 was seen never to send a last one that did not.
		"batch.batchSize=1",
	}
}

// propertiesFile escapes all but plain ASCII, since Java does not read such a file as UTF-8.
func propertiesFile(properties []string) []byte {
	var file strings.Builder
	for _, property := range properties {
		for _, unit := range utf16.Encode([]rune(property)) {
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

// The SDK's ListingConnector polls only while it keeps running, and until a poll is empty. So a test lets it run on,
// holds back the items that it has accepted (rule L7), and ends each run when it is idle.
const (
	listingIdle = 5 * time.Second
	listingHold = "set accepted-hold 4h"
)

func (t *tester) isListing(first *playedRun) bool {
	calls := first.tally.byKind
	return t.options.SDK && t.options.Idle == 0 && calls[pushCall] > 0 && calls[pollCall]+calls[sweepCall] == 0 &&
		calls[indexCall] < calls[pushCall]
}

// calibrateAndAdapt also prepares the later runs of a connector on the SDK.
func (t *tester) calibrateAndAdapt(ctx context.Context) (failed *playback, err error) {
	failed, err = t.calibrate(ctx)
	if !t.options.SDK || t.paced || failed != nil || err != nil {
		return failed, err
	}
	if err := t.archiveClasses(ctx); err != nil || !t.calibration.isListing {
		return nil, err
	}
	hold, err := script.ParseLine(listingHold)
	if err != nil {
		return nil, err
	}
	t.options.SetUp = append([]script.Command{hold}, t.options.SetUp...) // the user's own setting comes later
	t.options.Idle = listingIdle
	t.endsAtEmptyPolls = t.options.Change == "" // another repository may be slow to list
	return t.calibrate(ctx)
}

// noCallAdvice says what to check when no call of a run has reached the API.
func noCallAdvice(usesSDK bool) string {
	if usesSDK {
		return "Check that the -D options at the end of the command reach the SDK as the arguments of main, " +
			"and see its output for an error at start-up."
	}
	return "Check that it sends its calls to the API's routes at INDEXQ_URL, or give --sdk if it uses Google's Java SDK."
}

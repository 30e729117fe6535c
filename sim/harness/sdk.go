package harness

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf16"

	"github.com/indexq/indexq/sim/repo"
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

// The SDK's ListingConnector polls only while it keeps running, and until a poll is empty. So a test lets it run on,
// holds back the items that it has accepted (rule L7), and ends each run when it is idle.
const (
	listingIdle = 5 * time.Second
	listingHold = "set accepted-hold 4h"
)

// errListing says that the first run under the SDK's runOnce was that of a ListingConnector.
var errListing = errors.New("the connector pushes, and does not poll")

func (t *tester) isListing(first *playedRun) bool {
	calls := first.tally.byKind
	return t.options.SDK && t.options.Idle == 0 && calls[pushCall] > 0 && calls[pollCall]+calls[sweepCall] == 0 &&
		calls[indexCall] < calls[pushCall]
}

// calibrateAndAdapt also prepares the later runs of a connector on the SDK.
func (t *tester) calibrateAndAdapt(ctx context.Context) (failed *outcome, err error) {
	failed, err = t.calibrate(ctx)
	isListing := errors.Is(err, errListing)
	if !t.options.SDK || t.paced || failed != nil || err != nil && !isListing {
		return failed, err
	}
	if err := t.archiveClasses(ctx); err != nil || !isListing {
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

// runOnceFromNothing makes a run that nothing judges.
func (t *tester) runOnceFromNothing(ctx context.Context) (run *playedRun, err error) {
	h := history{seed: t.options.FirstSeed}
	if t.options.Change == "" {
		h.changes, _ = repo.Draw(h.seed, 1, nil)
	}
	s, err := t.newSession(ctx, h, false, func() {})
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, s.close()) }()
	s.current, err = s.newBranch(ctx)
	if err != nil {
		return nil, err
	}
	if err := s.changeRepository(ctx); err != nil {
		return nil, err
	}
	return s.current.run(ctx, nil)
}

// noCallAdvice says what to check when no call of a run has reached the API.
func noCallAdvice(usesSDK bool) string {
	if usesSDK {
		return "Check that the -D options at the end of the command reach the SDK as the arguments of main, " +
			"and see its output for an error at start-up."
	}
	return "Check that it sends its calls to the API's routes at INDEXQ_URL, or give --sdk if it uses Google's Java SDK."
}

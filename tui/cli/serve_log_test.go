package cli

import (
	"io"
	"strings"
	"testing"
	"testing/synctest"
	"time"
)

func TestTheLogWaitsForNoReader(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		reader, writer := io.Pipe()
		log := newServerLog(writer)
		log.print("first")
		synctest.Wait() // the log is stuck in writing that line
		const lines, kept = 10, 4
		for range lines {
			log.print(strings.Repeat("x", maxUnwrittenLog/kept))
		}
		log.notify("hint")
		log.close()

		go func() {
			<-log.flushed
			writer.Close()
		}()
		written, _ := io.ReadAll(reader)
		got := strings.ReplaceAll(string(written), "x", "")
		want := "first\n" + strings.Repeat("\n", kept) + "hint\n" +
			"warning: the log skips 6 calls here, because it was not read fast enough\n"
		if got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	})
}

func TestTheLogIsWholeAfterClose(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var got, want strings.Builder
		log := newServerLog(&got)
		for i := range 1000 {
			line := strings.Repeat("x", i%7)
			log.print(line)
			want.WriteString(line + "\n")
		}
		log.close()
		if got.String() != want.String() {
			t.Errorf("got %q, want %q", got.String(), want.String())
		}
	})
}

func TestProgressShowsAtOnceAndThenEverySecond(t *testing.T) {
	var got strings.Builder
	progress, start := itemProgress{out: &got}, time.Now()
	for page := 1; page <= 5; page++ {
		progress.show(10*page, start.Add(time.Duration(page)*400*time.Millisecond))
	}
	if want := "10 items so far\n40 items so far\n"; got.String() != want {
		t.Errorf("got %q, want %q", got.String(), want)
	}
}

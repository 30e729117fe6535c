package record

import (
	"fmt"
	"sort"
	"time"
	"unicode/utf8"

	"github.com/indexq/indexq/engine/text"
	"github.com/indexq/indexq/tui/internal/workbench"
)

// How far a recording may be hurried.
const (
	timePerLetter = 40 * time.Millisecond // of a caption: 25 letters a second
	mostHurry     = 4                     // times the normal pace
)

// passage is the frames that share a caption.
type passage []workbench.Frame

func passagesOf(frames []workbench.Frame) (passages []passage) {
	start := 0
	for end := 1; end <= len(frames); end++ {
		if end == len(frames) || frames[end].Caption != frames[start].Caption {
			passages = append(passages, frames[start:end])
			start = end
		}
	}
	return passages
}

// shortest leaves time to read the caption, unless the script itself does not.
func (p passage) shortest() time.Duration {
	reading := time.Duration(utf8.RuneCountInString(p[0].Caption)) * timePerLetter
	return max(min(reading, lengthOf(p)), lengthOf(p)/mostHurry)
}

// resize hurries all frames alike. To last longer it holds the stills, and leaves the motion at its pace.
func (p passage) resize(length time.Duration) {
	const motionFrame = 100 * time.Millisecond
	change := length - lengthOf(p)
	gives := func(i int) bool { return change < 0 || p[i].Duration > motionFrame || i == len(p)-1 }
	var elastic time.Duration
	for i := range p {
		if gives(i) {
			elastic += p[i].Duration
		}
	}
	for i := range p {
		if gives(i) {
			p[i].Duration += time.Duration(float64(change) * float64(p[i].Duration) / float64(elastic))
		}
	}
}

// fit gives frames a length. All passages change by one factor, except those that would become too short to read.
func fit(frames []workbench.Frame, length time.Duration) error {
	passages, natural := passagesOf(frames), lengthOf(frames)
	scaled := func(p passage, whole time.Duration) time.Duration {
		return max(p.shortest(), time.Duration(float64(lengthOf(p))*float64(whole)/float64(natural)))
	}
	total := func(whole time.Duration) (sum time.Duration) {
		for _, p := range passages {
			sum += scaled(p, whole)
		}
		return sum
	}
	if least := total(0); least > length {
		return tooLong(least, natural/mostHurry, length)
	}
	whole := time.Millisecond * time.Duration(sort.Search(int(length.Milliseconds()), func(milliseconds int) bool {
		return total(time.Duration(milliseconds)*time.Millisecond) >= length
	}))
	for _, p := range passages {
		p.resize(scaled(p, whole))
	}
	return nil
}

// tooLong says what has to go. Even without captions the steps would take leastForSteps.
func tooLong(least, leastForSteps, length time.Duration) error {
	const lettersPerWord = 6
	advice := "take out steps, or join them with together"
	if leastForSteps < length {
		words := int((least-length)/timePerLetter)/lettersPerWord + 1
		advice = fmt.Sprintf("cut about %s from its captions", text.Count(words, "word"))
	}
	seconds := (least + time.Second - 1).Truncate(time.Second)
	return fmt.Errorf("the demo needs %s to stay readable: to fit %s, %s",
		text.Duration(seconds), text.Duration(length), advice)
}

package diff

import (
	"crypto/sha256"
	"fmt"
	"strconv"
	"strings"

	"github.com/indexq/indexq/engine/text"
)

// longestWhole is the size of the longest value that is kept whole. Only a shortened value is longer.
const longestWhole = 128

// shorten bounds the size of a value, and keeps different values different. A long value becomes its start, its size
// and a digest.
func shorten(value string) string {
	if len(value) <= longestWhole {
		return value
	}
	digest := sha256.Sum256([]byte(value))
	return fmt.Sprintf("%s%d %x", value[:longestWhole], len(value), digest[:12])
}

// briefValue shows a result of shorten, without the digest.
func briefValue(value string) string {
	if value == "" {
		return "empty"
	}
	if len(value) <= longestWhole {
		return text.Brief(value)
	}
	digits, _, _ := strings.Cut(value[longestWhole:], " ")
	size, _ := strconv.Atoi(digits) // shorten wrote it
	start := fmt.Sprintf("%.40s…", strings.ToValidUTF8(value[:longestWhole], ""))
	return fmt.Sprintf("%s (%s)", text.Word(start), text.Count(size, "byte"))
}

func (d FieldDifference) describe() string {
	name, got, want := text.Safe(d.Name), briefValue(d.Got), briefValue(d.Want)
	if got == want {
		return fmt.Sprintf("%s is %s on both sides, and differs in the part that is not shown", name, got)
	}
	return fmt.Sprintf("%s is %s, and should be %s", name, got, want)
}

package script

import (
	"slices"
	"strconv"
	"strings"

	"github.com/indexq/indexq/engine"
	"github.com/indexq/indexq/engine/text"
)

// Format writes a call as the command that makes it. A call that has no command comes out as a comment.
func Format(c engine.Call) string {
	if v := verbFor(c.Op); v != nil {
		words := slices.DeleteFunc(v.format(c), func(w string) bool { return w == "" })
		return strings.Join(slices.Insert(words, 0, v.name), " ")
	}
	if c.OverHTTP() {
		return text.Safe("# " + c.Wire.Method + " " + c.Wire.URL)
	}
	return "# " + c.Op.String()
}

// verbFor returns the command that makes a kind of call, or nil.
func verbFor(op engine.Op) *verb {
	if op == engine.OpStrict {
		op = engine.OpSet
	}
	for _, v := range verbs {
		if v.format != nil && v.op == op {
			return v
		}
	}
	return nil
}

// formatOption returns name=value, or "" for an empty value. Format leaves that out.
func formatOption(name, value string) string {
	if value == "" {
		return ""
	}
	return name + "=" + text.Word(value)
}

// formatNumber returns name=n, or "" for 0.
func formatNumber(name string, n int) string {
	if n == 0 {
		return ""
	}
	return name + "=" + strconv.Itoa(n)
}

package record

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"path/filepath"
	"regexp"
	"strings"
	"time"
)

// A tape carries its script, so that it runs in any folder. Out of sight it types the script into a shell variable,
// and then has the workbench play that. Users' text reaches the tape only through escapeForShell and outputName.

// What a tape waits for: the workbench's first box, and then a playback that is complete and no longer says "playing".
const (
	tapeStart    = "╭"
	tapeEnd      = "─ 100% ─╮"
	presentedEnd = "─ the end ─╮"
)

const tapeSettings = `# Made by indexq record. Run it with vhs, which needs indexq on the PATH.
Output "%s.gif"
Require indexq

Set Shell bash
Set FontFamily "DejaVu Sans Mono, Menlo, Consolas, monospace"
Set FontSize %d
Set Width %d
Set Height %d
Set Padding %d
Set Theme %s
Set Framerate 10
Set TypingSpeed 0ms
Set CursorBlink false

Hide
`

func (r *Recording) tape(context.Context) ([]byte, error) {
	theme, err := json.Marshal(tapeColors(r.Theme))
	// VHS is told pixels, and the browser's cells are not quite ours. So there is room to spare, and stty sets the size.
	cell := cellSize(r.FontSize)
	width, height := (r.Size.Columns+6)*cell.X, (r.Size.Rows+2)*cell.Y
	var tape bytes.Buffer
	fmt.Fprintf(&tape, tapeSettings, outputName(r.lesson.Name), r.FontSize, width, height, cell.X, theme)
	run := func(command string) { fmt.Fprintf(&tape, "Type `%s` Enter\n", command) }
	run(fmt.Sprintf("unset CI NO_COLOR; stty cols %d rows %d", r.Size.Columns, r.Size.Rows))
	run(`script=; add() { script+="$1\n"; }`)
	for _, command := range r.lesson.Commands {
		run("add '" + escapeForShell(command.Text) + "'")
	}
	flags, end := fmt.Sprintf("--play --speed %.4g", r.Speed), tapeEnd
	if r.Present {
		flags, end = flags+" --present", presentedEnd
	}
	run(fmt.Sprintf(`clear; indexq open %s <(printf %%b "$script")`, flags))
	timeLimit := time.Minute + 3*r.Length()
	fmt.Fprintf(&tape, "Wait+Screen@60s /%s/\nShow\nWait+Screen@%ds /%s/\n", tapeStart, timeLimit/time.Second, end)
	return tape.Bytes(), err
}

func tapeColors(t Theme) map[string]string {
	colors := map[string]string{"background": t.background.String(), "foreground": t.text.String()}
	for i, name := range []string{"Black", "Red", "Green", "Yellow", "Blue", "Magenta", "Cyan", "White"} {
		colors[strings.ToLower(name)] = t.palette[i].String()
		colors["bright"+name] = t.palette[i].String()
	}
	return colors
}

// escapeForShell writes text for printf's %b. The result is printable ASCII, and ends neither the shell's single
// quotes nor the tape's backquotes.
func escapeForShell(s string) string {
	var out strings.Builder
	for _, b := range []byte(s) {
		if b < ' ' || b > '~' || b == '\'' || b == '`' || b == '\\' {
			fmt.Fprintf(&out, `\x%02x`, b)
		} else {
			out.WriteByte(b)
		}
	}
	return out.String()
}

var unsafeInName = regexp.MustCompile(`^[^\pL\pN]+|[^\pL\pM\pN._-]+`)

// outputName names the GIF after the script, so that the tape's own name does not change its bytes.
func outputName(scriptPath string) string {
	name := filepath.Base(scriptPath)
	return unsafeInName.ReplaceAllString(strings.TrimSuffix(name, filepath.Ext(name)), "_")
}

package record

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"image"
	"image/gif"
	"math"
	"slices"
	"strings"

	"github.com/indexq/indexq/engine/text"
	"github.com/indexq/indexq/tui/internal/ui"
)

// image/gif wants all frames in memory at once, which for a long recording is gigabytes. So each frame is encoded as
// a GIF of its own, and what lies between its header and its trailer is copied out.
const (
	gifHeaderSize = 13 // without a global palette
	gifLoop       = "\x21\xff\x0bNETSCAPE2.0\x03\x01\x00\x00\x00"
	gifTrailer    = ";"
	longestDelay  = math.MaxUint16 * timeStep
)

func (r *Recording) gif(ctx context.Context) (out []byte, err error) {
	p, err := newPainter(r.Options)
	if err != nil {
		return nil, err
	}
	for _, frame := range r.frames {
		for rest := frame.Duration; rest > 0; rest -= longestDelay {
			var one bytes.Buffer
			err := gif.EncodeAll(&one, &gif.GIF{
				Image:    []*image.Paletted{p.paint(frame.Screen)},
				Delay:    []int{int(min(rest, longestDelay) / timeStep)},
				Disposal: []byte{gif.DisposalNone},
				Config:   image.Config{Width: p.bounds().Dx(), Height: p.bounds().Dy()},
			})
			if err := cmp.Or(err, ctx.Err()); err != nil {
				return nil, err
			}
			if header := one.Next(gifHeaderSize); out == nil {
				out = slices.Concat(header, []byte(gifLoop))
			}
			out = append(out, one.Next(one.Len()-len(gifTrailer))...)
		}
	}
	r.Warning = describeLacking(p.lacking)
	return append(out, gifTrailer...), nil
}

func describeLacking(characters []rune) string {
	if len(characters) == 0 {
		return ""
	}
	const examplesShown = 4
	first := characters[:min(len(characters), examplesShown)]
	examples := ui.Map(first, func(r rune) string { return fmt.Sprintf("%#U", r) })
	if len(characters) > examplesShown {
		examples = append(examples, "and others")
	}
	return fmt.Sprintf("The font for GIFs lacks %s (%s), so the GIF has empty boxes there. "+
		"To show them, record a .cast or a .tape, which use the fonts of the machine that plays them.",
		text.Count(len(characters), "character"), strings.Join(examples, ", "))
}

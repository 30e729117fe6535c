package record

import (
	"bytes"
	"context"
	"fmt"
	"image"
	"image/gif"
	"io"
	"math"
	"strings"

	"github.com/indexq/indexq/engine/text"
)

// image/gif wants all frames in memory at once, which for a long recording is gigabytes. So each frame is encoded as
// a GIF of its own, and what lies between its header and its trailer is copied out.
const (
	gifHeaderSize = 13 // without a global palette
	gifLoop       = "\x21\xff\x0bNETSCAPE2.0\x03\x01\x00\x00\x00"
	gifTrailer    = ";"
	longestDelay  = math.MaxUint16 * timeStep
)

func (r *Recording) writeGIF(ctx context.Context, w io.Writer) error {
	p, err := newPainter(r.Options)
	if err != nil {
		return err
	}
	out := gifWriter{out: w, canvas: image.Config{Width: p.bounds().Dx(), Height: p.bounds().Dy()}}
	for _, frame := range r.frames {
		for rest := frame.Duration; rest > 0; rest -= longestDelay {
			picture, err := p.paint(frame.Screen)
			if err != nil {
				return err
			}
			if err := out.add(picture, int(min(rest, longestDelay)/timeStep)); err != nil {
				return err
			}
		}
		if err := ctx.Err(); err != nil {
			return err
		}
	}
	r.Warning = describeLacking(p.glyphs.lacking)
	_, err = io.WriteString(w, gifTrailer)
	return err
}

type gifWriter struct {
	out     io.Writer
	canvas  image.Config
	started bool
}

func (w *gifWriter) add(picture *image.Paletted, delay int) error {
	var encoded bytes.Buffer
	err := gif.EncodeAll(&encoded, &gif.GIF{
		Image:    []*image.Paletted{picture},
		Delay:    []int{delay},
		Disposal: []byte{gif.DisposalNone},
		Config:   w.canvas,
	})
	if err != nil {
		return err
	}
	header := encoded.Next(gifHeaderSize)
	encoded.Truncate(encoded.Len() - len(gifTrailer))
	if !w.started {
		w.started = true
		if _, err := io.WriteString(w.out, string(header)+gifLoop); err != nil {
			return err
		}
	}
	_, err = encoded.WriteTo(w.out)
	return err
}

func describeLacking(characters []rune) string {
	if len(characters) == 0 {
		return ""
	}
	const examplesShown = 4
	var examples []string
	for _, r := range characters[:min(len(characters), examplesShown)] {
		examples = append(examples, fmt.Sprintf("%#U", r))
	}
	if len(characters) > examplesShown {
		examples = append(examples, "and others")
	}
	return fmt.Sprintf("The font for GIFs lacks %s (%s), so the GIF has empty boxes there. "+
		"To show them, record a .cast or a .tape, which use the fonts of the machine that plays them.",
		text.Count(len(characters), "character"), strings.Join(examples, ", "))
}

package record

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"image"
	"image/draw"
	"image/gif"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/indexq/indexq/tui/internal/workbench"
)

// gifOf encodes screens that are each shown for a second.
func gifOf(t *testing.T, options Options, screens ...string) (*gif.GIF, *Recording) {
	t.Helper()
	r := &Recording{Options: options}
	for _, screen := range screens {
		r.frames = append(r.frames, workbench.Frame{Screen: screen, Duration: time.Second})
	}
	return decodeGIF(t, r), r
}

func decodeGIF(t *testing.T, r *Recording) *gif.GIF {
	t.Helper()
	decoded, err := gif.DecodeAll(bytes.NewReader(mustEncode(t, r, formats[".gif"])))
	if err != nil {
		t.Fatal(err)
	}
	return decoded
}

// lastPicture lays the frames over one another, as a viewer does.
func lastPicture(g *gif.GIF) *image.RGBA {
	canvas := image.NewRGBA(image.Rect(0, 0, g.Config.Width, g.Config.Height))
	for _, frame := range g.Image {
		draw.Draw(canvas, frame.Rect, frame, frame.Rect.Min, draw.Over)
	}
	return canvas
}

func pictureOf(t *testing.T, options Options, screens ...string) *image.RGBA {
	t.Helper()
	g, _ := gifOf(t, options, screens...)
	return lastPicture(g)
}

func TestAFrameOverTheLastEqualsAWholeOne(t *testing.T) {
	tests := []struct{ name, before, after string }{
		{"other letters", "first\nsecond", "first\nsecund"},
		{"a shorter screen", "first\nsecond line", "fir"},
		{"only the colour", "\x1b[31mred\x1b[0m", "\x1b[7mred\x1b[0m"},
		{"a wide letter moves", "a漢字b", "漢字ab"},
		{"nothing that shows", "same", "\x1b[0msame"},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			got, want := pictureOf(t, smallest(), test.before, test.after), pictureOf(t, smallest(), test.after)
			if !bytes.Equal(got.Pix, want.Pix) {
				t.Errorf("got another picture of %q after %q than of it alone", test.after, test.before)
			}
		})
	}
}

func TestOnlyWhatChangedIsStored(t *testing.T) {
	g, _ := gifOf(t, smallest(), "first\nsecond", "first\nsecund")
	if got, want := g.Image[1].Rect.Size(), cellSize(smallest().FontSize); got != want {
		t.Errorf("got a second frame of %v; want one cell, %v", got, want)
	}
}

func TestStylesShow(t *testing.T) {
	tests := []struct{ name, screen string }{
		{"another letter", "f"},
		{"bold", "\x1b[1me"},
		{"faint", "\x1b[2me"},
		{"underlined", "\x1b[4me"},
		{"reversed", "\x1b[7me"},
		{"a colour", "\x1b[32me"},
		{"a background", "\x1b[42me"},
		{"an accent that has no composed form", "e\u0305"},
	}
	plain := pictureOf(t, smallest(), "e")
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			if bytes.Equal(pictureOf(t, smallest(), test.screen).Pix, plain.Pix) {
				t.Errorf("got the picture of a plain e for %q; want another", test.screen)
			}
		})
	}
}

// A box is closed if the background outside it, spreading from pixel to pixel, cannot reach the inside.
func TestBordersJoin(t *testing.T) {
	for _, box := range []string{"╭─┬╮\n│  ┤\n╰┴─╯", "┌──┐\n├  │\n└──┘"} {
		for _, fontSize := range []int{8, 13, 16, 21, 30, 48} {
			t.Run(fmt.Sprintf("%.1s at %d", box, fontSize), func(t *testing.T) {
				options := smallest()
				options.FontSize = fontSize
				picture, cell := pictureOf(t, options, box), cellSize(fontSize)
				area := image.Rect(0, 0, 6*cell.X, 4*cell.Y)
				outside := spread(picture, area)
				if inside := image.Pt(3*cell.X, cell.X+cell.Y*3/2); outside[inside] || !outside[area.Max.Sub(image.Pt(1, 1))] {
					t.Error("got a box with a gap; want a closed one")
				}
			})
		}
	}
}

// spread returns the pixels of an area that have the colour of its first one, and are joined to that by their sides.
func spread(picture *image.RGBA, area image.Rectangle) map[image.Point]bool {
	reached := map[image.Point]bool{}
	for next := []image.Point{{}}; len(next) > 0; next = next[1:] {
		p := next[0]
		if p.In(area) && !reached[p] && picture.RGBAAt(p.X, p.Y) == picture.RGBAAt(0, 0) {
			reached[p] = true
			next = append(next, image.Pt(p.X+1, p.Y), image.Pt(p.X-1, p.Y), image.Pt(p.X, p.Y+1), image.Pt(p.X, p.Y-1))
		}
	}
	return reached
}

func TestCharactersThatTheFontLacks(t *testing.T) {
	tests := []struct{ name, screen, want string }{
		{"those of the workbench", "·×…←↑→↓▸●✓✗ \x1b[1m·×…←↑→↓▸●✓✗", ""},
		{"Turkish, Spanish, Greek and Russian", "ğİışñ¿ λόγος слово", ""},
		{"a heart with its selector", "❤\ufe0f", ""},
		{"Bengali", "ক খ ক", "lacks 2 characters (U+0995 'ক', U+0996 'খ')"},
		{"many", "一二三四五", "U+56DB '四', and others)"},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			_, r := gifOf(t, smallest(), test.screen)
			if !strings.Contains(r.Warning, test.want) || test.want == "" && r.Warning != "" {
				t.Errorf("got the warning %q; want %q", r.Warning, test.want)
			}
		})
	}
	if bytes.Equal(pictureOf(t, smallest(), "ক").Pix, pictureOf(t, smallest(), " ").Pix) {
		t.Error("got a blank for a character that the font lacks; want a box")
	}
}

func TestADelayTooLongForOneFrameIsSplit(t *testing.T) {
	r := &Recording{Options: smallest(), frames: []workbench.Frame{{Screen: "a", Duration: 1000 * time.Second}}}
	if got, want := fmt.Sprint(decodeGIF(t, r).Delay), "[65535 34465]"; got != want {
		t.Errorf("got the delays %s; want %s", got, want)
	}
}

// The sum pins the pixels, so that a library that draws otherwise is noticed.
func TestPixelsStayTheSame(t *testing.T) {
	if runtime.GOARCH != "amd64" {
		t.Skip("other processors may round the curves of letters otherwise")
	}
	picture := pictureOf(t, smallest(), "╭─ \x1b[1;35mQueue\x1b[0m ▁▄░▓\n│ \x1b[2mSphinx of black quartz, 0123456789 ✓ é")
	const want = "8758243cd141d4e6"
	if got := fmt.Sprintf("%.8x", sha256.Sum256(picture.Pix)); got != want {
		t.Errorf("got pixels with the sum %s; want %s", got, want)
	}
}

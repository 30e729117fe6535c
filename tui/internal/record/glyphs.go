package record

import (
	"cmp"
	"image"
	"image/color"
	"image/draw"
	"slices"
	"unicode"

	"github.com/go-fonts/dejavu/dejavusansmono"
	"github.com/go-fonts/dejavu/dejavusansmonobold"
	"golang.org/x/image/font"
	"golang.org/x/image/font/opentype"
	"golang.org/x/image/math/fixed"
	"golang.org/x/text/unicode/norm"
)

// glyph is all that decides the shape in a cell.
type glyph struct {
	text             string // one grapheme cluster
	columns          int
	bold, underlined bool
}

// glyphCache draws each glyph once.
type glyphCache struct {
	regular, bold font.Face
	cell          image.Point
	masks         map[glyph]*image.Alpha
	// lacking lists the characters that the font does not have, in the order in which they were met.
	lacking []rune
}

func newGlyphCache(fontSize int) (glyphCache, error) {
	regular, regularErr := newFace(dejavusansmono.TTF, fontSize)
	bold, boldErr := newFace(dejavusansmonobold.TTF, fontSize)
	cache := glyphCache{regular: regular, bold: bold, cell: cellSize(fontSize), masks: map[glyph]*image.Alpha{}}
	return cache, cmp.Or(regularErr, boldErr)
}

func newFace(ttf []byte, fontSize int) (font.Face, error) {
	parsed, err := opentype.Parse(ttf)
	if err != nil {
		return nil, err
	}
	return opentype.NewFace(parsed, &opentype.FaceOptions{Size: float64(fontSize), DPI: 72}) // a point is a pixel
}

// cellSize returns the pixels of one cell of the terminal at a size of DejaVu Sans Mono.
func cellSize(fontSize int) image.Point {
	const advance, unitsPerEm = 1233, 2048
	return image.Pt(divideRounded(fontSize*advance, unitsPerEm), divideRounded(fontSize*5, 4))
}

func divideRounded(a, b int) int { return (2*a + b) / (2 * b) }

// drawLetter adds a character to the middle of a mask that is one or two cells wide, if the face has it.
func (c *glyphCache) drawLetter(mask *image.Alpha, face font.Face, r rune) (found bool) {
	if _, found := face.GlyphAdvance(r); !found {
		return false
	}
	start := fixed.P((mask.Rect.Dx()-c.cell.X)/2, divideRounded(c.cell.Y*3, 4))
	drawer := font.Drawer{Dst: mask, Src: image.Opaque, Face: face, Dot: start}
	drawer.DrawString(string(r))
	return true
}

func (c *glyphCache) mask(g glyph) *image.Alpha {
	if mask := c.masks[g]; mask != nil {
		return mask
	}
	mask := image.NewAlpha(image.Rect(0, 0, c.cell.X*g.columns, c.cell.Y))
	whole := true
	for _, r := range norm.NFC.String(g.text) {
		if unicode.In(r, unicode.Variation_Selector, unicode.Cf) || drawShape(mask, r) {
			continue
		}
		// The bold font has fewer characters than the regular one.
		drawn := g.bold && c.drawLetter(mask, c.bold, r) || c.drawLetter(mask, c.regular, r)
		whole = whole && drawn
		if !drawn && !slices.Contains(c.lacking, r) {
			c.lacking = append(c.lacking, r)
		}
	}
	if !whole {
		clear(mask.Pix) // a letter without its mark would read as another letter
		drawEmptyBox(mask)
	}
	if g.underlined {
		drawUnderline(mask)
	}
	c.masks[g] = mask
	return mask
}

// Borders and bars are drawn on whole pixels, and not from the font, so that those of neighbouring cells join.

// arms says towards which edges of its cell a piece of a border reaches.
type arms uint8

const (
	left arms = 1 << iota
	right
	up
	down
	rounded // a corner
)

var borders = map[rune]arms{
	'─': left | right,
	'│': up | down,
	'┌': right | down,
	'┐': left | down,
	'└': right | up,
	'┘': left | up,
	'├': up | down | right,
	'┤': up | down | left,
	'┬': left | right | down,
	'┴': left | right | up,
	'┼': left | right | up | down,
	'╭': right | down | rounded,
	'╮': left | down | rounded,
	'╰': right | up | rounded,
	'╯': left | up | rounded,
}

var shades = map[rune]uint8{'░': 0x60, '▒': 0x90, '▓': 0xc0, '█': 0xff}

// drawShape draws a piece of a border or of a bar, and reports whether r is one.
func drawShape(mask *image.Alpha, r rune) bool {
	size := mask.Rect.Size()
	switch {
	case borders[r] != 0:
		drawBorder(mask, borders[r])
	case shades[r] != 0:
		fill(mask, mask.Rect, shades[r])
	case r >= '▁' && r <= '▇':
		eighths := int(r-'▁') + 1
		fill(mask, image.Rect(0, size.Y-size.Y*eighths/8, size.X, size.Y), 0xff)
	case r >= '▉' && r <= '▏':
		eighths := int('▏'-r) + 1
		fill(mask, image.Rect(0, 0, size.X*eighths/8, size.Y), 0xff)
	default:
		return false
	}
	return true
}

func fill(mask *image.Alpha, area image.Rectangle, coverage uint8) {
	draw.Draw(mask, area, image.NewUniform(color.Alpha{A: coverage}), image.Point{}, draw.Src)
}

func lineWidth(mask *image.Alpha) int { return max(1, mask.Rect.Dy()/18) }

func drawBorder(mask *image.Alpha, reach arms) {
	size, width := mask.Rect.Size(), lineWidth(mask)
	middle := image.Rect(0, 0, width, width).Add(size.Sub(image.Pt(width, width)).Div(2))
	// A rounded corner is a quarter of a circle about centre, and its arms begin where that ends.
	radius := 0
	if reach&rounded != 0 {
		radius = (size.X - width) / 2
	}
	centre := middle.Min.Add(middle.Max) // in half pixels
	if reach&left != 0 {
		fill(mask, image.Rect(0, middle.Min.Y, middle.Max.X-radius, middle.Max.Y), 0xff)
		centre.X -= 2 * radius
	}
	if reach&right != 0 {
		fill(mask, image.Rect(middle.Min.X+radius, middle.Min.Y, size.X, middle.Max.Y), 0xff)
		centre.X += 2 * radius
	}
	if reach&up != 0 {
		fill(mask, image.Rect(middle.Min.X, 0, middle.Max.X, middle.Max.Y-radius), 0xff)
		centre.Y -= 2 * radius
	}
	if reach&down != 0 {
		fill(mask, image.Rect(middle.Min.X, middle.Min.Y+radius, middle.Max.X, size.Y), 0xff)
		centre.Y += 2 * radius
	}
	if radius > 0 {
		drawArc(mask, middle.Union(image.Rect(0, 0, 1, 1).Add(centre.Div(2))), centre, radius)
	}
}

// drawArc draws the part of a circle that lies in an area. The centre is in half pixels.
func drawArc(mask *image.Alpha, area image.Rectangle, centre image.Point, radius int) {
	width := lineWidth(mask)
	inner, outer := 2*radius-width, 2*radius+width
	for y := area.Min.Y; y < area.Max.Y; y++ {
		for x := area.Min.X; x < area.Max.X; x++ {
			offset := image.Pt(2*x+1, 2*y+1).Sub(centre)
			if squared := offset.X*offset.X + offset.Y*offset.Y; squared >= inner*inner && squared <= outer*outer {
				mask.SetAlpha(x, y, color.Alpha{A: 0xff})
			}
		}
	}
}

// drawEmptyBox stands in for a character that the font lacks.
func drawEmptyBox(mask *image.Alpha) {
	size, width := mask.Rect.Size(), lineWidth(mask)
	box := image.Rect(width, size.Y/5, size.X-width, size.Y*4/5)
	fill(mask, box, 0xff)
	fill(mask, box.Inset(width), 0)
}

func drawUnderline(mask *image.Alpha) {
	size, width := mask.Rect.Size(), lineWidth(mask)
	fill(mask, image.Rect(0, size.Y-3*width, size.X, size.Y-2*width), 0xff)
}

package record

import (
	"cmp"
	"image"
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
	if c.masks[g] == nil {
		c.masks[g] = c.draw(g)
	}
	return c.masks[g]
}

func (c *glyphCache) draw(g glyph) *image.Alpha {
	mask := image.NewAlpha(image.Rect(0, 0, c.cell.X*g.columns, c.cell.Y))
	whole := true
	for _, r := range norm.NFC.String(g.text) {
		if unicode.In(r, unicode.Variation_Selector, unicode.Cf) || drawShape(mask, r) {
			continue
		}
		// The bold font has fewer characters than the regular one.
		drawn := g.bold && c.drawLetter(mask, c.bold, r) || c.drawLetter(mask, c.regular, r)
		if !drawn {
			whole = false
			c.noteLacking(r)
		}
	}
	if !whole {
		clear(mask.Pix) // a letter without its mark would read as another letter
		drawEmptyBox(mask)
	}
	if g.underlined {
		drawUnderline(mask)
	}
	return mask
}

func (c *glyphCache) noteLacking(r rune) {
	if !slices.Contains(c.lacking, r) {
		c.lacking = append(c.lacking, r)
	}
}

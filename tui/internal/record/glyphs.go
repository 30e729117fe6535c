package record

import (
	"image"
	"slices"
	"unicode"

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
	typeface *typeface
	masks    map[glyph]*image.Alpha
	// lacking lists the characters that the font does not have, in the order in which they were met.
	lacking []rune
}

func (c *glyphCache) mask(g glyph) *image.Alpha {
	if c.masks[g] == nil {
		c.masks[g] = c.draw(g)
	}
	return c.masks[g]
}

func (c *glyphCache) draw(g glyph) *image.Alpha {
	cell := cellSize(c.typeface.size)
	mask := image.NewAlpha(image.Rect(0, 0, cell.X*g.columns, cell.Y))
	whole := true
	for _, r := range norm.NFC.String(g.text) {
		if unicode.In(r, unicode.Variation_Selector, unicode.Cf) || drawShape(mask, r) {
			continue
		}
		if !c.typeface.draw(mask, r, g.bold) {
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

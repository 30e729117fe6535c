package record

import (
	"image"
	"image/draw"

	"github.com/go-fonts/dejavu/dejavusansmono"
	"github.com/go-fonts/dejavu/dejavusansmonobold"
	"golang.org/x/image/font/sfnt"
	"golang.org/x/image/math/fixed"
	"golang.org/x/image/vector"
)

// typeface draws the letters of DejaVu Sans Mono, which is part of the program.
type typeface struct {
	regular, bold *sfnt.Font
	size          int // pixels to the em
	buffer        sfnt.Buffer
}

// The font's measures, in its own units.
const (
	unitsPerEm = 2048
	advance    = 1233
	xHeight    = 1120
)

func newTypeface(size int) (*typeface, error) {
	regular, err := sfnt.Parse(dejavusansmono.TTF)
	if err != nil {
		return nil, err
	}
	bold, err := sfnt.Parse(dejavusansmonobold.TTF)
	return &typeface{regular: regular, bold: bold, size: size}, err
}

func divideRounded(a, b int) int { return (2*a + b) / (2 * b) }

// cellSize returns the pixels of one cell of the terminal at a size of the font.
func cellSize(fontSize int) image.Point {
	return image.Pt(divideRounded(fontSize*advance, unitsPerEm), divideRounded(fontSize*5, 4))
}

// outline returns a character's shape in the font's units. The bold font has fewer characters than the regular one.
func (t *typeface) outline(r rune, bold bool) (outline sfnt.Segments, found bool) {
	font := t.regular
	if bold {
		font = t.bold
	}
	index, err := font.GlyphIndex(&t.buffer, r)
	if err == nil && index != 0 {
		outline, err = font.LoadGlyph(&t.buffer, index, unitsPerEm, nil)
		return outline, err == nil
	}
	if bold {
		return t.outline(r, false)
	}
	return nil, false
}

// draw adds a character to the middle of a mask that is one or two cells wide, and reports whether the font has it.
//
// It does not use opentype.Face, whose curves are computed in floating point, which rounds differently on processors
// that fuse a multiplication with an addition. Straight lines between whole 64ths of a pixel are the same everywhere.
func (t *typeface) draw(mask *image.Alpha, r rune, bold bool) (found bool) {
	outline, found := t.outline(r, bold)
	if !found {
		return false
	}
	size := mask.Rect.Size()
	rasterizer := vector.NewRasterizer(size.X, size.Y)
	rasterizer.DrawOp = draw.Over
	var pen fixed.Point26_6
	for _, segment := range outline {
		from, to := pen, t.place(segment.Args[0], size)
		switch segment.Op {
		case sfnt.SegmentOpMoveTo:
			rasterizer.MoveTo(inPixels(to))
		case sfnt.SegmentOpQuadTo: // TrueType has no other curves
			control := to
			to = t.place(segment.Args[1], size)
			addCurve(rasterizer, from, control, to)
		default:
			rasterizer.LineTo(inPixels(to))
		}
		pen = to
	}
	rasterizer.Draw(mask, mask.Rect, image.Opaque, image.Point{})
	return true
}

// place scales a point so that the baseline and the top of small letters lie between pixels, which keeps them crisp.
func (t *typeface) place(p fixed.Point26_6, mask image.Point) fixed.Point26_6 {
	cell := cellSize(t.size)
	left := fixed.I((mask.X - cell.X) / 2)
	baseline := fixed.I(divideRounded(cell.Y*3, 4))
	smallLetter := fixed.I(divideRounded(t.size*xHeight, unitsPerEm))
	return fixed.Point26_6{X: left + p.X*fixed.I(cell.X)/advance, Y: baseline + p.Y*smallLetter/xHeight}
}

func addCurve(rasterizer *vector.Rasterizer, from, control, to fixed.Point26_6) {
	const steps = 6
	for step := fixed.Int26_6(1); step <= steps; step++ {
		rest := steps - step
		between := func(a, b, c fixed.Int26_6) fixed.Int26_6 {
			return (a*rest*rest + 2*b*rest*step + c*step*step) / (steps * steps)
		}
		point := fixed.Point26_6{X: between(from.X, control.X, to.X), Y: between(from.Y, control.Y, to.Y)}
		rasterizer.LineTo(inPixels(point))
	}
}

func inPixels(p fixed.Point26_6) (x, y float32) { return float32(p.X) / 64, float32(p.Y) / 64 }

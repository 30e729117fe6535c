package record

import (
	"image"
	"image/color"
	"image/draw"
)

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

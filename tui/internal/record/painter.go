package record

import (
	"fmt"
	"image"
	"image/color"

	uv "github.com/charmbracelet/ultraviolet"
	"github.com/charmbracelet/x/ansi"
	"github.com/charmbracelet/x/vt"
)

// painter turns screens into pictures. After the first, a picture covers only the cells that changed.
type painter struct {
	Options
	glyphCache
	terminal *vt.Emulator

	screen string // the one painted last
	cells  []cell // of that screen, row by row; nil before the first
}

// cell is a place on the screen as it looks. A wide glyph takes several, each with its own column of the glyph.
type cell struct {
	glyph  glyph
	column int
	ink    ink
}

func newPainter(o Options) (*painter, error) {
	glyphs, err := newGlyphCache(o.FontSize)
	return &painter{Options: o, glyphCache: glyphs, terminal: vt.NewEmulator(o.Size.Columns, o.Size.Rows)}, err
}

// area returns the pixels of a cell. The screen has a margin as wide as a cell.
func (p *painter) area(position int) image.Rectangle {
	margin := p.cell.X
	x, y := position%p.Size.Columns, position/p.Size.Columns
	return image.Rectangle{Max: p.cell}.Add(image.Pt(margin+x*p.cell.X, margin+y*p.cell.Y))
}

func (p *painter) bounds() image.Rectangle {
	return p.area(0).Union(p.area(p.Size.Columns*p.Size.Rows - 1)).Inset(-p.cell.X)
}

// paint returns the picture that turns the last screen into this one, when it is laid over it.
func (p *painter) paint(screen string) *image.Paletted {
	_, _ = p.terminal.WriteString(redraw(p.screen, screen)) // only a closed terminal fails
	cells := p.readCells()
	var changed []int
	var bounds image.Rectangle
	for position := range cells {
		if p.cells == nil || cells[position] != p.cells[position] {
			changed = append(changed, position)
			bounds = bounds.Union(p.area(position))
		}
	}
	var blank color.Color = color.Transparent
	switch {
	case p.cells == nil:
		bounds, blank = p.bounds(), p.Theme.background.color()
	case len(changed) == 0:
		bounds = image.Rect(0, 0, 1, 1) // a GIF has no empty frames
	}
	picture := picture{Paletted: image.NewPaletted(bounds, color.Palette{blank}), ramps: map[ink]ramp{}}
	for _, position := range changed {
		c := cells[position]
		picture.stamp(p.area(position), p.mask(c.glyph), c.column*p.cell.X, c.ink)
	}
	p.screen, p.cells = screen, cells
	return picture.Paletted
}

func (p *painter) readCells() []cell {
	cells := make([]cell, 0, p.Size.Columns*p.Size.Rows)
	for y := range p.Size.Rows {
		for x := 0; x < p.Size.Columns; {
			c := p.cellOf(p.terminal.CellAt(x, y))
			for ; c.column < c.glyph.columns && x < p.Size.Columns; c.column++ {
				cells = append(cells, c)
				x++
			}
		}
	}
	return cells
}

func (p *painter) cellOf(c *uv.Cell) cell {
	g := glyph{
		text:       c.Content,
		columns:    max(1, c.Width),
		bold:       c.Style.Attrs&uv.AttrBold != 0,
		underlined: c.Style.Underline != uv.UnderlineNone,
	}
	return cell{glyph: g, ink: p.Theme.inkOf(c.Style)}
}

// ramp holds the palette's indexes for the steps from an ink's background to its text. Few steps keep a GIF small.
type ramp [6]uint8

// picture is an image whose palette grows as inks are used.
type picture struct {
	*image.Paletted
	ramps map[ink]ramp
}

// stamp fills an area from a mask, whose first columns up to left are skipped.
func (p picture) stamp(area image.Rectangle, mask *image.Alpha, left int, in ink) {
	steps := p.rampOf(in)
	for y := range area.Dy() {
		row := p.Pix[p.PixOffset(area.Min.X, area.Min.Y+y):][:area.Dx()]
		for x, coverage := range mask.Pix[mask.PixOffset(left, y):][:len(row)] {
			row[x] = steps[divideRounded(int(coverage)*(len(steps)-1), 0xff)]
		}
	}
}

func (p picture) rampOf(in ink) ramp {
	steps, known := p.ramps[in]
	if !known {
		for step := range steps {
			steps[step] = p.indexOf(in.background.towards(in.text, step, len(steps)-1).color())
		}
		p.ramps[in] = steps
	}
	return steps
}

// indexOf adds a colour to the palette. Once that is full, the nearest colour has to do.
func (p picture) indexOf(c color.RGBA) uint8 {
	const paletteLimit = 256
	nearest := p.Palette.Index(c)
	if p.Palette[nearest] == color.Color(c) || len(p.Palette) == paletteLimit {
		return uint8(nearest)
	}
	p.Palette = append(p.Palette, c)
	return uint8(len(p.Palette) - 1)
}

// rgb is a colour as 0xRRGGBB.
type rgb uint32

func (c rgb) String() string { return fmt.Sprintf("#%06x", uint32(c)) }

func (c rgb) color() color.RGBA {
	return color.RGBA{R: uint8(c >> 16), G: uint8(c >> 8), B: uint8(c), A: 0xff}
}

// towards returns the colour that lies part/whole of the way from c to other.
func (c rgb) towards(other rgb, part, whole int) (mixed rgb) {
	for _, shift := range []int{16, 8, 0} {
		from, to := int(uint8(c>>shift)), int(uint8(other>>shift))
		mixed |= rgb(from+(to-from)*part/whole) << shift
	}
	return mixed
}

// Theme gives the colours of the terminal that a recording shows.
type Theme struct {
	name             string
	background, text rgb
	// palette holds black, red, green, yellow, blue, magenta, cyan and white. Their bright forms are the same.
	palette [8]rgb
}

func (t Theme) String() string { return t.name }

// Themes lists them all.
func Themes() []Theme {
	return []Theme{
		{
			name:       "dark",
			background: 0x171a21,
			text:       0xe2e5ea,
			palette:    [8]rgb{0x30343e, 0xff7b80, 0x7fd88f, 0xf0c865, 0x79b0ff, 0xd49cff, 0x66d4e0, 0xe2e5ea},
		},
		{
			name:       "light",
			background: 0xffffff,
			text:       0x1c2026,
			palette:    [8]rgb{0x1c2026, 0xc4202c, 0x17752f, 0x8f6200, 0x1658c4, 0x8838c2, 0x08717e, 0xd5d8dd},
		},
	}
}

// ink is the two colours of a cell.
type ink struct{ text, background rgb }

func (t Theme) inkOf(style uv.Style) ink {
	text, background := t.resolve(style.Fg, t.text), t.resolve(style.Bg, t.background)
	if style.Attrs&uv.AttrFaint != 0 {
		text = text.towards(background, 2, 5)
	}
	if style.Attrs&uv.AttrReverse != 0 {
		return ink{text: background, background: text}
	}
	return ink{text: text, background: background}
}

// resolve needs only the terminal's 16 colours, because the headless workbench draws in no others.
func (t Theme) resolve(c color.Color, otherwise rgb) rgb {
	if basic, ok := c.(ansi.BasicColor); ok {
		return t.palette[int(basic)%len(t.palette)]
	}
	return otherwise
}

package record

import (
	"fmt"
	"image/color"

	uv "github.com/charmbracelet/ultraviolet"
	"github.com/charmbracelet/x/ansi"
)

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

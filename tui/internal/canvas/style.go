package canvas

import "github.com/tapgate/tapgate/themes"

// Color is a theme's role or a fixed colour. The zero Color leaves a cell's
// background as it is, and draws text in the theme's text colour.
type Color uint32

const (
	isRole Color = 1 << 24
	isRGB  Color = 1 << 25
)

// The theme's colours. They are looked up when a frame is rendered, so nothing
// that draws needs to know the theme.
const (
	Background = isRole | Color(themes.Background)
	Surface    = isRole | Color(themes.Surface)
	Border     = isRole | Color(themes.Border)
	Foreground = isRole | Color(themes.Text)
	Muted      = isRole | Color(themes.Muted)
	Accent     = isRole | Color(themes.Accent)
	Success    = isRole | Color(themes.Success)
	Warning    = isRole | Color(themes.Warning)
	Danger     = isRole | Color(themes.Danger)
)

// RGB returns a fixed colour.
func RGB(r, g, b uint8) Color { return isRGB | Color(r)<<16 | Color(g)<<8 | Color(b) }

// Fixed reports whether c is the same in every theme.
func (c Color) Fixed() bool { return c&isRGB != 0 }

// Style is how a cell looks. Without colour, only its attributes are left.
type Style struct {
	Fg, Bg                   Color
	Bold, Reverse, Underline bool
}

// Plain is text with no style.
func Plain(text string) Span { return Span{Text: text} }

// Strong is bold text.
func Strong(text string) Span { return Span{text, Style{Bold: true}} }

// Text is text in this colour.
func (c Color) Text(text string) Span { return Span{text, Style{Fg: c}} }

// Strong is bold text in this colour.
func (c Color) Strong(text string) Span { return Span{text, Style{Fg: c, Bold: true}} }

// Badge is text on a patch of this colour, which stands out without colour too.
func (c Color) Badge(text string) Span {
	return Span{" " + text + " ", Style{Fg: c, Bg: Background, Bold: true, Reverse: true}}
}

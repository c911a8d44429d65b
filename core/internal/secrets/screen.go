package secrets

import (
	"context"
	"errors"
	"image"
	"image/draw"
	"regexp"
	"slices"
	"strings"

	"github.com/tapgate/tapgate/adb"
	"github.com/tapgate/tapgate/adb/screen"
	"github.com/tapgate/tapgate/internal/base/ocr"
	"github.com/tapgate/tapgate/internal/base/otp"
)

// Notifications reads a phone's notifications.
type Notifications func(context.Context) ([]adb.Notification, error)

// Conceal takes passwords and one-time codes out of a look that nobody else
// holds yet, and returns the codes. A look with a picture must have asked for
// the tree too. Codes are painted over; if a password shows, the picture goes.
func (v *Vault) Conceal(ctx context.Context, device string, look *adb.Observation, posted Notifications) []Code {
	look.Tree = look.Tree.Redacted()
	shown := textsOf(look.Tree)
	var withhold error
	if look.Tree == nil && look.Picture != nil && !look.Blank {
		phrases, err := ocr.Read(ctx, look.Picture, 0)
		for _, p := range phrases {
			shown = append(shown, shownText{text: &p.Text, bounds: p.Bounds})
		}
		if err != nil && holdsCode(ctx, posted) {
			withhold = errors.New("the picture is withheld because a one-time code has arrived, and this screen cannot be searched for it")
		}
	}
	passwords := v.Values()
	for _, s := range shown {
		if masked := passwords.mask(*s.text, password); masked != *s.text {
			*s.text, withhold = masked, errors.New("the picture is withheld because a stored secret shows on the screen")
		}
	}
	codes, areas := v.maskCodes(device, shown)
	switch {
	case look.Picture == nil:
	case withhold != nil:
		look.Picture, look.Reduced, look.PictureErr = nil, nil, withhold
	default:
		// A banner and the keyboard's suggestions are in the picture, but not in the tree.
		if len(look.State.Covers) > 0 && holdsCode(ctx, posted) {
			areas = append(areas, coverAreas(look.State)...)
		}
		paint(look, areas)
	}
	return codes
}

// shownText is a text of a screen, and where it shows.
type shownText struct {
	text   *string
	bounds screen.Rect
	// forCode marks the text of a view that is there to hold a code.
	forCode bool
	// draft marks what is being typed.
	draft bool
}

var authenticator = regexp.MustCompile(`(?i)authenticator|authy|aegis|twofas|otp|duomobile`)

func textsOf(tree *screen.Tree) (texts []shownText) {
	for n := range tree.All() {
		for _, text := range []*string{&n.Hint, &n.Description, &n.Text} {
			if *text == "" {
				continue
			}
			_, alone := otp.Alone(*text)
			forCode := alone && (otp.NamesSecret(n.ID()) || authenticator.MatchString(n.Package))
			texts = append(texts, shownText{text, n.Bounds, forCode, n.Editable() && text == &n.Text})
		}
	}
	return texts
}

func (v *Vault) maskCodes(device string, shown []shownText) (codes []Code, areas []screen.Rect) {
	texts := make([]string, len(shown))
	for i, s := range shown {
		texts[i] = *s.text
	}
	var spared []string
	if own, ok := v.spared.Load(device); ok {
		spared = *own.(*[]string)
	}
	spans, given := otp.FindAmong(texts), v.GivenCodes()
	for i, s := range shown {
		lone, alone := otp.Alone(texts[i])
		switch {
		case s.forCode:
			spans[i] = []otp.Span{lone}
		case s.draft && !alone: // or a list of guesses would show which one is right
			spans[i] = otp.Find(texts[i])
		}
		if len(spans[i]) == 0 && len(given) > 0 {
			spans[i] = otp.Repeats(texts[i], func(text string) bool { return slices.Contains(given, value{text, code}) })
		}
		spans[i] = except(spared, texts[i], spans[i])
		if len(spans[i]) > 0 {
			codes, areas = append(codes, codesAmong(texts, spans, i)...), append(areas, s.bounds)
			*s.text = otp.Replace(texts[i], spans[i])
		} else if strings.Contains(texts[i], otp.Mask) { // the tree is from an earlier look
			areas = append(areas, s.bounds)
		}
	}
	return codes, areas
}

// holdsCode says yes in doubt.
func holdsCode(ctx context.Context, posted Notifications) bool {
	all, err := posted(ctx)
	return err != nil || slices.ContainsFunc(all, func(n adb.Notification) bool {
		return len(slices.Concat(otp.FindAmong([]string{n.Title, n.Text})...)) > 0
	})
}

// coverAreas returns the windows above the app, and of a keyboard its top strip.
func coverAreas(state adb.State) (areas []screen.Rect) {
	for _, cover := range state.Covers {
		area := cover.Bounds
		switch {
		case area.Empty() && !cover.Keyboard:
			area = screen.Rect{Right: state.Size.Width, Bottom: state.Size.Height / 3}
		case cover.Keyboard:
			area.Bottom = area.Top + area.Height()/5
		}
		areas = append(areas, area)
	}
	return areas
}

// paint leaves the picture that it was given alone, since the helper may hand it out again.
func paint(look *adb.Observation, areas []screen.Rect) {
	if len(areas) == 0 {
		return
	}
	painted := image.NewRGBA(look.Picture.Bounds())
	draw.Draw(painted, painted.Rect, look.Picture, painted.Rect.Min, draw.Src)
	for _, area := range areas {
		draw.Draw(painted, image.Rect(area.Left, area.Top, area.Right, area.Bottom).Inset(-2), image.Black, image.Point{}, draw.Src)
	}
	look.Picture, look.Reduced = painted, screen.Reduce(painted)
}

package android

import (
	"context"
	"fmt"
	"strings"

	"github.com/tapgate/tapgate/adb"
	"github.com/tapgate/tapgate/adb/screen"
	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/internal/base/ocr"
	"github.com/tapgate/tapgate/internal/base/printable"
	"github.com/tapgate/tapgate/internal/base/schema"
)

func (p *plugin) screenTools() []core.Capability {
	return []core.Capability{{
		Name:        "look",
		Description: "Read the screen: its app, text and numbered elements. Start here.",
		Parameters:  schema.Of[view](),
		Includes:    []string{observeCapability},
		Tool:        tool(groupScreen, core.Read),
		Similes:     words("read screen, see, describe screen"),
		Keywords:    words("elements, text, what is on the screen"),
		Prepare:     summarised("Read the screen"),
		Run:         core.WithParams(look),
	}, {
		Name:        "observe",
		Description: "The same as android_look.",
		Parameters:  schema.Of[withImage](),
		Includes:    []string{lookCapability},
		Tool:        tool(groupScreen, core.Read),
		Similes:     words("watch, perceive"),
		Keywords:    words("elements, state"),
		Prepare:     summarised("Read the screen"),
		Run:         core.WithParams(look),
	}, {
		Name:        "ui_dump",
		Description: "The screen's tree of views, with ids and bounds.",
		Parameters:  schema.Of[noParams](),
		Includes:    []string{lookCapability, observeCapability},
		Tool:        tool(groupScreen, core.Read),
		Similes:     words("hierarchy, ui tree"),
		Keywords:    words("uiautomator, accessibility, views, resource id"),
		Prepare:     summarised("Read the screen's views"),
		Run:         dumpUI,
	}, {
		Name:        "screenshot",
		Description: "A picture of the screen, scaled down.",
		Parameters:  schema.Of[screenshotParams](),
		Includes:    []string{lookCapability, observeCapability},
		Tool:        tool(groupScreen, core.Read),
		Similes:     words("capture screen, screencap"),
		Keywords:    words("picture, image, photo"),
		Prepare:     summarised("Take a screenshot"),
		Run:         core.WithParams(p.screenshot),
	}, {
		Name:        "screen_state",
		Description: "The app in front, size, lock and keyboard. Fast.",
		Parameters:  schema.Of[stateParams](),
		Tool:        tool(groupScreen, core.Read),
		Similes:     words("foreground app, current activity"),
		Keywords:    words("orientation, rotation, keyboard, back stack"),
		Prepare:     summarised("See which app is in front"),
		Run:         core.WithParams(screenState),
	}, {
		Name:        "ocr",
		Description: "Read words off the screen's picture, or a saved one, with their positions.",
		Parameters:  schema.Of[ocrParams](),
		Includes:    []string{lookCapability, observeCapability},
		Tool:        tool(groupScreen, core.Read),
		Similes:     words("recognise text, read image"),
		Keywords:    words("tesseract, game, canvas, video"),
		Prepare:     summarised("Read the words in a picture"),
		Run:         core.WithParams(p.ocr),
	}}
}

type withImage struct {
	IncludeImage bool `json:"include_image,omitempty" jsonschema:"add a picture with the numbers on it"`
}

// view says how much of a screen to show.
type view struct {
	withImage
	AllElements bool `json:"all_elements,omitempty" jsonschema:"list every view"`
}

// lookData is the Data of a look.
type lookData struct {
	adb.State
	Elements int     `json:"elements"`
	Blank    bool    `json:"blank,omitempty"`
	Scale    float64 `json:"scale,omitempty"`
}

const blankNote = "The picture is black: the app marks this window as secure, or the screen is off."

func look(ctx context.Context, call *core.Call, v view) (core.Result, error) {
	o, err := call.Phone.Look(ctx, adb.ObserveOptions{Tree: true, Picture: v.IncludeImage})
	if err != nil {
		return core.Result{}, err
	}
	if o.Tree == nil {
		return showWithoutTree(ctx, call, o)
	}
	return show(ctx, call, o, v)
}

func dumpUI(ctx context.Context, call *core.Call) (core.Result, error) {
	o, err := lookAtTree(ctx, call)
	if err != nil {
		return core.Result{}, err
	}
	return show(ctx, call, o, view{AllElements: true})
}

// lookAtTree is a look that is of no use without its tree.
func lookAtTree(ctx context.Context, call *core.Call) (*adb.Observation, error) {
	o, err := call.Phone.Look(ctx, adb.ObserveOptions{Tree: true})
	if err == nil && o.Tree == nil {
		return nil, fmt.Errorf("%w; android_look falls back to the picture", o.TreeErr)
	}
	return o, err
}

// lookAtPicture is a look that is of no use without its picture.
func lookAtPicture(ctx context.Context, call *core.Call) (*adb.Observation, error) {
	o, err := call.Phone.Look(ctx, adb.ObserveOptions{Picture: true})
	if err == nil && o.Picture == nil {
		return nil, o.PictureErr
	}
	return o, err
}

// show gives the agent a screen that has a tree.
func show(ctx context.Context, call *core.Call, o *adb.Observation, v view) (core.Result, error) {
	listing := o.Tree.Describe()
	if v.AllElements {
		if err := mayAlso(call, dumpCapability, o.State.App, core.Read); err != nil {
			return core.Result{}, err
		}
		listing = outline(o.Tree)
	}
	if listing == "" {
		listing = "The screen has no text or controls to list; try include_image or android_ocr."
	}
	return present(ctx, call, o, listing)
}

// showWithoutTree gives the agent the picture, and the words that can be read off it.
func showWithoutTree(ctx context.Context, call *core.Call, o *adb.Observation) (core.Result, error) {
	cause, err := o.TreeErr, o.PictureErr
	if o.Picture == nil && err == nil {
		o, err = lookAtPicture(ctx, call)
	}
	if err != nil {
		return core.Result{}, fmt.Errorf("%w; nor is there a picture: %w", cause, err)
	}
	listing := fmt.Sprintf("No elements: %v. Aim with x and y.\n", cause)
	if !o.Blank {
		phrases, err := ocr.Read(ctx, o.Picture, usualConfidence)
		if err != nil {
			listing += fmt.Sprintf("No words were read off the picture: %v.", err)
		} else {
			listing += listPhrases(phrases)
		}
	}
	return present(ctx, call, o, listing)
}

// present makes o the screen that the agent's numbers and scaled points refer to.
func present(ctx context.Context, call *core.Call, o *adb.Observation, listing string) (core.Result, error) {
	if err := mayAlso(call, lookCapability, o.State.App, core.Read); err != nil {
		return core.Result{}, err
	}
	if o.Picture != nil {
		o.PictureErr = mayAlso(call, screenshotCapability, o.State.App, core.Read)
	}
	elements := o.Tree.Elements()
	data := lookData{State: o.State, Elements: len(elements), Blank: o.Blank}
	lines := []string{describeState(o.State)}
	var images []core.Image
	switch {
	case o.PictureErr != nil:
		lines = append(lines, fmt.Sprintf("No picture: %v.", o.PictureErr))
	case o.Picture != nil:
		picture, err := o.Reduced.Compress(elements)
		if err != nil {
			return core.Result{}, err
		}
		data.Scale, images = picture.Scale, []core.Image{{MIME: "image/jpeg", Data: picture.JPEG}}
		lines = append(lines, fmt.Sprintf("Picture: %s, scale %.3f. For points read off it, pass scaled=true.", picture.Size, picture.Scale))
	}
	if o.Blank {
		lines = append(lines, blankNote)
	}
	if !o.Unread.Empty() {
		lines = append(lines, fmt.Sprintf("This Android leaves out the elements in %s. Use the picture there, or ask the person to install the helper.", o.Unread))
	}
	if err := call.Phone.Shown(ctx, o, data.Scale); err != nil {
		return core.Result{}, err
	}
	result := report(data, append(lines, listing)...)
	result.Text, result.Images = strings.TrimSpace(result.Text), images
	return result, nil
}

func describeState(s adb.State) string {
	app := either(s.App == "", "unknown", s.App)
	if s.Activity != "" {
		app += "/" + strings.TrimPrefix(s.Activity, s.App)
	}
	unknown := either(len(s.Unknown) == 0, "", " The phone does not say, so the worst is assumed of: "+strings.Join(s.Unknown, ", ")+".")
	return printable.Line(fmt.Sprintf("App: %s. Screen: %s, %s, %s, keyboard %s.%s", app, s.Size,
		either(s.Awake, "on", "off"), either(s.Locked, "locked", "unlocked"), either(s.Keyboard, "shown", "hidden"), unknown))
}

// outline lists every visible view, indented, under the numbers of a look.
func outline(tree *screen.Tree) string {
	const deepest = 24
	tree = tree.Redacted()
	numbers := map[*screen.Node]int{}
	for _, e := range tree.Elements() {
		numbers[e.Node] = e.Number
	}
	var b strings.Builder
	depths := map[*screen.Node]int{}
	for n := range tree.All() {
		depths[n] = depths[n.Parent]
		if n.Visible().Empty() {
			continue
		}
		b.WriteString(strings.Repeat(" ", min(depths[n], deepest)))
		depths[n]++
		if number := numbers[n]; number > 0 {
			fmt.Fprintf(&b, "[%d] ", number)
		}
		b.WriteString(describeNode(n) + "\n")
	}
	return b.String()
}

func describeNode(n *screen.Node) string {
	parts := []string{printable.Line(n.Kind())}
	for _, attribute := range [...][2]string{{"", n.Text}, {"desc=", n.Description}, {"hint=", n.Hint}, {"id=", n.ResourceID}} {
		if attribute[1] != "" {
			parts = append(parts, attribute[0]+printable.Quote(attribute[1]))
		}
	}
	parts = append(parts, n.Visible().String())
	for _, flag := range [...]struct {
		set  bool
		word string
	}{
		{n.Clickable, "clickable"}, {n.LongClickable, "long-clickable"}, {n.Scrollable, "scrollable"},
		{n.Checkable, either(n.Checked, "checked", "unchecked")}, {n.Selected, "selected"},
		{n.Focused, "focused"}, {n.Password, "password"}, {!n.Enabled, "disabled"},
	} {
		if flag.set {
			parts = append(parts, flag.word)
		}
	}
	return strings.Join(parts, " ")
}

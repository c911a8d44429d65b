package android

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/tapgate/tapgate/adb"
	"github.com/tapgate/tapgate/internal/base/printable"
)

var errUnreadableTarget = invalid("element numbers and scaled points belong to one screen, and the person cannot tell what they mean; name the target by text or selector")

// describe words a step for the operator, before its screen exists.
func (s step) describe() (string, error) {
	switch s.name() {
	case "android.plan", "android.macro", "android.flow":
		return "", invalid("%s cannot be a step; list its steps instead", s.name())
	case "android.tap":
		return wordsFor(s, describeTap)
	case "android.find_and_tap":
		return wordsFor(s, func(p findParams) (string, error) {
			target, err := p.target()
			return "Tap " + target.String(), err
		})
	case "android.type":
		return wordsFor(s, func(p typeParams) (string, error) {
			return either(p.ClearFirst, "Clear the field and type ", "Type ") + printable.Quote(p.Text) +
				either(strings.ContainsAny(p.Text, "\r\n"), ", pressing Enter at each line break", ""), nil
		})
	case "android.swipe":
		return wordsFor(s, describeSwipe)
	case "android.scroll":
		return wordsFor(s, func(p scrollParams) (string, error) { return "Scroll " + p.Direction, nil })
	case "android.key":
		return wordsFor(s, func(p keyParams) (string, error) {
			key, err := adb.ParseKey(p.Key)
			return "Press " + key.String(), asInvalid(err)
		})
	case "android.app":
		return wordsFor(s, func(p appParams) (string, error) { return p.String(), checkPackage(p.Package) })
	case "android.open_link":
		return wordsFor(s, func(p linkParams) (string, error) {
			return "Open " + printable.Quote(p.URL) + either(p.Package == "", "", " in "+p.Package), p.check()
		})
	case "android.wait":
		return wordsFor(s, func(p waitParams) (string, error) {
			condition, err := p.condition()
			return "Wait until " + condition, err
		})
	}
	return wordsFor(s, func(params map[string]json.RawMessage) (string, error) {
		var given []string
		for _, name := range slices.Sorted(maps.Keys(params)) {
			value := string(params[name])
			if text := ""; json.Unmarshal(params[name], &text) == nil {
				value = printable.Quote(text) // in one spelling, which the gate knows if it is a secret
			}
			given = append(given, name+" "+value)
		}
		return printable.Line("Run " + s.name() + either(len(given) > 0, " with ", "") + strings.Join(given, ", ")), nil
	})
}

func wordsFor[P any](s step, describe func(P) (string, error)) (string, error) {
	var params P
	if err := json.Unmarshal(s.params(), &params); err != nil {
		return "", invalid("parameters of %s: %v", s.name(), err)
	}
	return describe(params)
}

func describeTap(p tapParams) (string, error) {
	in, err := p.input()
	verb := either(in.Kind == adb.LongPress, "Long-press ", either(in.Double, "Double-tap ", "Tap "))
	switch {
	case err != nil:
		return "", err
	case in.On.Element > 0 || in.On.Scaled:
		return "", errUnreadableTarget
	case in.On.Locator != "":
		return verb + "the point named " + printable.Quote(in.On.Locator), nil
	case p.Text != "" && p.ResourceID == "":
		return verb + printable.Quote(p.Text), nil
	case !in.On.Selector.IsZero():
		return verb + in.On.Selector.String(), nil
	}
	return verb + "whatever is at " + in.At.String(), nil
}

func describeSwipe(p swipeParams) (string, error) {
	if p.Scaled {
		return "", errUnreadableTarget
	}
	return fmt.Sprintf("Swipe from %s to %s", point(p.X1, p.Y1), point(p.X2, p.Y2)), nil
}

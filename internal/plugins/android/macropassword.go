package android

import (
	"encoding/json"
	"regexp"
	"slices"
	"strings"

	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/internal/base/otp"
)

var (
	placeholder = regexp.MustCompile(`\{\{secret:[^{}]*\}\}`)
	pinLike     = regexp.MustCompile(`^\d{4,8}$`)
)

// refusePasswords keeps passwords out of a macro's file. There is no screen to
// say where text would go, so it goes by the tap before it and by its looks.
// unsure reports text for a field that the macro does not name.
func refusePasswords(gate core.Gate, steps []step) (unsure bool, err error) {
	var field []string // what the last tap called its target
	for i, s := range steps {
		if gate.HasSecret(s.name(), s.params()) {
			return false, invalid("step %d holds a secret, which a macro would store; run that step by itself", i+1)
		}
		var p struct {
			named
			Selector, Description, Point string
		}
		_ = json.Unmarshal(s.params(), &p) // other capabilities may give these names other types
		switch s.name() {
		case "android.tap", "android.find_and_tap":
			field = slices.DeleteFunc([]string{p.Text, p.ResourceID, p.Selector, p.Description, p.Point}, func(name string) bool { return name == "" })
		case "android.type":
			for n, text := range strings.Split(strings.NewReplacer("\r", "\n", "\t", "\n").Replace(p.Text), "\n") {
				if n > 0 {
					field = nil
				}
				if text = placeholder.ReplaceAllString(text, ""); text == "" {
					continue
				}
				if slices.ContainsFunc(field, otp.NamesSecret) || otp.LooksLikePassword(text) || len(field) == 0 && pinLike.MatchString(text) {
					return false, invalid("step %d seems to type a password, which a macro would store; type {{secret:NAME}} instead, or ask the person to write the macro", i+1)
				}
				unsure = unsure || len(field) == 0
			}
		case "android.wait", "android.wait_activity":
		default:
			field = nil
		}
	}
	return unsure, nil
}

package policy

import (
	"fmt"
	"slices"
)

// Phone is a phone that the runtime has seen.
type Phone struct {
	// Names are its ID, serial, alias and groups.
	Names []string
	// Apps is nil if they have not been listed.
	Apps []string
}

// Unmatched returns an error if the rule names a phone or an app that none of
// these is or has. A mistyped name would otherwise void a denial without a word.
func (r Rule) Unmatched(phones []Phone) error {
	phones = slices.DeleteFunc(slices.Clone(phones), func(p Phone) bool { return !matchesAny(r.Device, p.Names) })
	listed := func(p Phone) bool { return p.Apps != nil }
	hasApp := func(p Phone) bool { return slices.ContainsFunc(p.Apps, r.namesApp) }
	switch {
	case r.Device != "" && len(phones) == 0:
		return fmt.Errorf("no known phone has the ID, alias or group %q; tapgate devices lists them", r.Device)
	case r.App != "" && slices.ContainsFunc(phones, listed) && !slices.ContainsFunc(phones, hasApp):
		return fmt.Errorf("no installed app matches %q; check the name of the package", r.App)
	}
	return nil
}

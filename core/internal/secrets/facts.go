package secrets

import (
	"slices"

	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/internal/base/otp"
)

const (
	maxFacts      = 20
	maxFactLength = 500 // in characters
)

// ScrubFacts is [Values.Scrub] for a request's context, in which one line may
// announce the code that the next gives. It shortens them only once they are masked.
func (h Values) ScrubFacts(facts []core.Fact) (scrubbed []core.Fact) {
	scrubbed = append(scrubbed, facts[:min(len(facts), maxFacts)]...)
	var texts, all []*string
	for i := range scrubbed {
		texts, all = append(texts, &scrubbed[i].Text), append(all, &scrubbed[i].Label, &scrubbed[i].Text)
	}
	for _, text := range all {
		*text = h.mask(*text, password)
	}
	otp.HideAmong(texts...)
	otp.HideAmong(all...)
	for _, text := range all {
		if letters := []rune(*text); len(letters) > maxFactLength {
			*text = string(letters[:maxFactLength-1]) + "…"
		}
	}
	return scrubbed
}

// UnlessHidden returns a request's resolved values, or none if any must be masked: a masked one would name something else.
func (h Values) UnlessHidden(resolved map[string][]string) map[string][]string {
	for _, values := range resolved {
		if !slices.Equal(h.ScrubAll(values), values) {
			return nil
		}
	}
	return resolved
}

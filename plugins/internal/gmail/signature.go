package gmail

import (
	"slices"
	"strings"

	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/plugins/appkit"
)

// Gmail may add a signature below the body, which cannot be read until a draft
// is open. So the operator is asked about it then, unless the request showed it.

func signatureNote(signature string) string {
	return "Gmail adds the signature " + appkit.Quote(signature) + "."
}

func signatureKey(s *appkit.Session) string { return "gmail signature on " + s.Phone.Info().ID }

// expectedSignature tells the operator of the signature that the last email had.
func expectedSignature(s *appkit.Session) []string {
	var signature string
	if _, err := s.Recall(s.Context(), signatureKey(s), &signature); err != nil || signature == "" {
		return nil
	}
	return []string{signatureNote(signature)}
}

// signed waits for a draft that starts with body, and has any signature below
// it approved. It returns a check that the draft still reads just so.
func signed(s *appkit.Session, body string, drafted appkit.Check) appkit.Check {
	var whole, signature string
	s.Await(drafted, appkit.Reads(bodyField, appkit.Quote(body), func(words string) bool {
		whole = appkit.Tidy(words)
		rest, starts := strings.CutPrefix(whole, body)
		signature = appkit.Tidy(rest)
		return starts && (rest == "" || strings.HasPrefix(strings.TrimLeft(rest, " "), "\n"))
	}))
	if note := signatureNote(signature); s.Err() == nil && signature != "" && !slices.Contains(s.Request.Warnings, note) {
		_, err := s.Ask(s.Context(), core.ApproveOrDeny(note+" Send the email with it?"))
		s.Fail(err)
		s.Look()
	}
	if s.Err() == nil {
		_ = s.Remember(s.Context(), signatureKey(s), signature) // at worst, the next email asks too
	}
	return appkit.All(drafted, appkit.Holds(bodyField, whole))
}

package secrets

import (
	"encoding/json"
	"errors"
	"reflect"
	"slices"
	"strings"

	"github.com/tapgate/tapgate/adb/screen"
	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/internal/base/otp"
)

// InParams returns the parameters that a capability declares as secret or as typed.
func InParams(c core.Capability, params json.RawMessage) Values {
	return append(valuesOf(secret, named(c.Secret, params)...), inParams(c.Typed, params)...)
}

// Unread returns whatever may be typed in parameters that their capability has not got to read.
func Unread(params json.RawMessage) Values {
	return inParams([]string{"text", "macro", "password", "files", "env"}, params)
}

// inParams keeps a text of very many lines whole, since each part costs a search of all that is recorded.
func inParams(keys []string, params json.RawMessage) (values Values) {
	const mostParts = 20
	for _, text := range named(keys, params) {
		parts := valuesOf(unplaced, text)
		if len(parts) > mostParts {
			parts = Values{{text, unplaced}}
		}
		values = append(values, parts...)
	}
	return values
}

// ToType returns text that is yet to be typed on a screen, whose tree may be
// nil. The focus may still move, so no field counts as ordinary.
func ToType(text string, on *screen.Tree) Values {
	if field := on.Focused(); field != nil && field.Password {
		return valuesOf(password, text)
	}
	return valuesOf(unplaced, text)
}

// Typing returns text that is being typed on a screen now. What follows an
// Enter or a Tab goes into a field that nobody has seen.
func Typing(text string, on *screen.Tree) Values {
	if asksForSecret(on) {
		return valuesOf(password, text)
	}
	if field := on.Focused(); field == nil || !field.Editable() {
		return valuesOf(unplaced, text)
	}
	end := strings.IndexAny(text+"\n", focusKeys)
	return append(valuesOf(ordinary, text[:end]), valuesOf(unplaced, text[end:])...)
}

// MayBeSecret reports whether text that a plugin types now may end up elsewhere than in an ordinary field.
func MayBeSecret(text string, on *screen.Tree) bool {
	return on.Focused() == nil || asksForSecret(on) || strings.Contains(text, "\t")
}

// asksForSecret reports whether the focused field is for a password or a code, even one that shows what is typed.
func asksForSecret(on *screen.Tree) bool {
	field := on.Focused()
	return field != nil && (field.Password || otp.NamesSecret(field.Hint) || otp.NamesSecret(field.Description) || otp.NamesSecret(field.ID()))
}

// HasPassword reports whether some of the text went into a password field.
func (h Values) HasPassword() bool {
	return slices.ContainsFunc(h, func(v value) bool { return v.kind == password })
}

// Wording is the part of a request that may hold what an agent would type.
type Wording struct {
	Params  json.RawMessage `json:"params"`
	Summary string          `json:"summary"`
	Reason  string          `json:"reason"`
	Details []string        `json:"details"`
}

func wordingOf(req *core.Request) Wording {
	return Wording{req.Params, req.Summary, req.Reason, req.Details}
}

func (w Wording) write(req *core.Request) {
	req.Params, req.Summary, req.Reason, req.Details = w.Params, w.Summary, w.Reason, w.Details
}

// Record writes w into a request as the journal may keep it, and reports whether that changed it.
func (h Values) Record(req *core.Request, w Wording) bool {
	was := *req
	Wording{h.ScrubJSON(w.Params), h.Scrub(w.Summary), h.scrubAgentsWords(w.Reason), h.ScrubAll(w.Details)}.write(req)
	req.Proposed, req.Inputs = h.ScrubJSON(req.Proposed), h.ScrubAll(req.Inputs)
	return !reflect.DeepEqual(was, *req)
}

// Describe is [Values.Record], and seals in the request what else the operator
// needs in order to decide: typed text, and the codes that the agent itself wrote.
func (v *Vault) Describe(req *core.Request, w Wording, hidden Values) {
	hidden.Record(req, w)
	never := slices.DeleteFunc(slices.Clone(hidden), func(v value) bool { return v.kind > password })
	own := ownCodes(w.Params)
	scrub := func(text string) string {
		text = never.mask(text, password)
		return otp.Replace(text, except(own, text, otp.Find(text)))
	}
	shown := Wording{mapStrings(w.Params, scrub), scrub(w.Summary), scrub(w.Reason), each(w.Details, scrub)}
	req.Sealed = nil
	if !reflect.DeepEqual(shown, wordingOf(req)) {
		plain, _ := json.Marshal(shown) // the parameters have been validated
		req.Sealed = v.cipher.Seal(nil, nil, plain, wordingKey(req))
	}
}

func wordingKey(req *core.Request) []byte { return []byte("wording of " + req.ID) }

// Reveal undoes the masking that [Vault.Describe] sealed. Only the vault that sealed it can.
func (v *Vault) Reveal(req *core.Request) error {
	plain, err := v.cipher.Open(nil, nil, req.Sealed, wordingKey(req))
	var w Wording
	if err != nil || json.Unmarshal(plain, &w) != nil {
		return errors.New("the key that sealed it is gone")
	}
	if len(w.Details) == 0 {
		w.Details = req.Details
	}
	w.write(req)
	return nil
}

package secrets

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/internal/base/otp"
)

// codeLife is how long a code is kept, in memory only, after it was masked or given.
const codeLife = 15 * time.Minute

// codeNote follows a result from which a code was taken.
const codeNote = "A one-time code is hidden here, as " + otp.Mask + ". If the task needs it, run codes.reveal (android_plugin_action with plugin=codes, action=reveal), which asks the person."

// GivenNote stands in a recorded result for the codes that its agent was given.
const GivenNote = "A one-time code was given to the agent. It is kept for 15 minutes, and not recorded."

// Code is a one-time code that was masked.
type Code struct {
	code    string
	context string // the text that it stood in, masked
}

func codesAt(text string, spans []otp.Span) (codes []Code) {
	const around = 120
	for _, s := range spans {
		start := max(0, s.Start-around)
		context := strings.ToValidUTF8(text[start:min(len(text), s.End+around)], "")
		for _, other := range spans[:min(len(spans), around)] {
			context = strings.ReplaceAll(context, other.In(text), otp.Mask)
		}
		codes = append(codes, Code{otp.Bare(s.In(text)), strings.ReplaceAll(context, s.In(text), otp.Mask)})
	}
	return codes
}

// codesAmong gives a code that stands alone the text before it as its context.
func codesAmong(texts []string, spans [][]otp.Span, i int) []Code {
	codes := codesAt(texts[i], spans[i])
	if _, alone := otp.Alone(texts[i]); alone && i > 0 && len(codes) == 1 {
		codes[0].context = fmt.Sprintf("%.120s %s", otp.Replace(texts[i-1], spans[i-1]), codes[0].context)
	}
	return codes
}

// ownCodes returns what could be a code in an agent's parameters. There are too few to guess with.
func ownCodes(params json.RawMessage) (codes []string) {
	const most = 8
	for _, text := range StringsIn(params) {
		otp.Repeats(text, func(code string) bool {
			if len(codes) < most {
				codes = append(codes, code)
			}
			return false
		})
	}
	return codes
}

func except(codes []string, text string, spans []otp.Span) []otp.Span {
	return slices.DeleteFunc(spans, func(s otp.Span) bool { return slices.Contains(codes, otp.Bare(s.In(text))) })
}

// ScrubResult masks a result whose Data, if it has any, is encoded. seen are
// the codes that were masked on the screen that it shows. It tells the agent of
// them and of the result's own, and returns them all.
func (h Values) ScrubResult(result *core.Result, seen []Code) []Code {
	var codes []Code
	if data, ok := result.Data.(json.RawMessage); ok {
		texts := StringsIn(data)
		spans, i := otp.FindAmong(texts), -1
		findInTexts(data, spans)
		result.Data = mapStrings(data, func(text string) string {
			i++
			codes = append(codes, codesAmong(texts, spans, i)...)
			return h.mask(otp.Replace(text, spans[i]), password)
		})
	}
	known := map[string]bool{}
	for _, c := range codes {
		known[c.code] = true
	}
	for _, text := range []*string{&result.Text, &result.LogEntry} {
		if len(known) > 0 {
			*text = otp.Replace(*text, otp.Repeats(*text, func(code string) bool { return known[code] }))
		}
		spans := otp.Find(*text)
		codes = append(codes, codesAt(*text, spans)...)
		*text = h.mask(otp.Replace(*text, spans), password)
	}
	codes = append(codes, seen...)
	if len(codes) > 0 && !strings.Contains(result.Text, codeNote) {
		result.Text = strings.TrimSpace(result.Text + "\n" + codeNote)
	}
	return codes
}

// findInTexts adds to the spans of a document's strings a code that one row's
// text announces and the next gives, with a time or a sender between them.
func findInTexts(data json.RawMessage, spans [][]otp.Span) {
	places, texts := stringsUnder("text", data)
	for i, found := range otp.FindAmong(texts) {
		if len(spans[places[i]]) == 0 {
			spans[places[i]] = found
		}
	}
}

// kept is codes, and when they were put by.
type kept struct {
	codes []Code
	at    time.Time
}

// keep also forgets what is too old.
func (v *Vault) keep(in map[string]kept, key string, codes []Code) {
	v.mu.Lock()
	defer v.mu.Unlock()
	maps.DeleteFunc(in, func(_ string, k kept) bool { return time.Since(k.at) > codeLife })
	in[key] = kept{codes, time.Now()}
}

func (v *Vault) recall(in map[string]kept, key string) []Code {
	v.mu.Lock()
	defer v.mu.Unlock()
	if k := in[key]; time.Since(k.at) <= codeLife {
		return k.codes
	}
	return nil
}

// Withhold notes the codes that were last masked for a reader. It can ask for no others.
func (v *Vault) Withhold(reader string, codes []Code) {
	if len(codes) > 0 {
		v.keep(v.withheld, reader, codes)
	}
}

// idOf is keyed, since a plain hash of six digits gives them away.
func (v *Vault) idOf(c Code) string {
	mac := hmac.New(sha256.New, v.codeKey)
	mac.Write([]byte(c.code))
	return fmt.Sprintf("%x", mac.Sum(nil)[:8])
}

// Withheld lists the codes that a reader can ask for, each once.
func (v *Vault) Withheld(reader string) (masked []core.MaskedCode) {
	listed := map[string]bool{}
	for _, c := range v.recall(v.withheld, reader) {
		if !listed[c.code] {
			listed[c.code] = true
			masked = append(masked, core.MaskedCode{ID: v.idOf(c), Context: c.context})
		}
	}
	return masked
}

// Give lets [Vault.Given] return some withheld codes for a request.
func (v *Vault) Give(reader, request string, wanted []core.MaskedCode) error {
	var given []Code
	all := v.recall(v.withheld, reader)
	for _, w := range wanted {
		i := slices.IndexFunc(all, func(c Code) bool { return v.idOf(c) == w.ID })
		if i < 0 {
			return core.Errorf(core.NotFound, "that one-time code is no longer kept; read it again, then ask again")
		}
		given = append(given, all[i])
	}
	v.keep(v.given, request, given)
	return nil
}

// Given words the codes that a person gave in answer to a request, if any.
func (v *Vault) Given(request string) string {
	var lines []string
	for _, c := range v.recall(v.given, request) {
		lines = append(lines, fmt.Sprintf("The code is %s, in %q.", c.code, c.context))
	}
	return strings.Join(lines, "\n")
}

// MayHaveGiven reports whether it is worth asking the request's runtime for [Vault.Given].
func MayHaveGiven(req core.Request) bool {
	return req.Result != nil && strings.Contains(req.Result.Text, GivenNote)
}

// GivenCodes returns the codes that agents know, which stay out of the journal even with no words around them.
func (v *Vault) GivenCodes() (values Values) {
	v.mu.Lock()
	defer v.mu.Unlock()
	for _, k := range v.given {
		for _, c := range k.codes {
			values = append(values, value{c.code, code})
		}
	}
	return values
}

// Spare leaves the numbers of an approved request unmasked on its phone's
// screen until done is called, so that a plugin can check the draft that it sends.
func (v *Vault) Spare(device string, params json.RawMessage) (done func()) {
	own := ownCodes(params)
	v.spared.Store(device, &own)
	return func() { v.spared.CompareAndDelete(device, &own) }
}

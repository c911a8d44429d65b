package secrets

import (
	"context"
	"crypto/aes"
	"crypto/cipher"
	"crypto/rand"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/tapgate/tapgate/adb"
	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/core/store"
	"github.com/tapgate/tapgate/internal/base/otp"
	"github.com/tapgate/tapgate/internal/core/config"
	"github.com/tapgate/tapgate/internal/store/kv"
)

// focusKeys are the characters that are typed as Enter or Tab.
const focusKeys = "\r\n\t"

var (
	placeholder = regexp.MustCompile(`\{\{secret:([^{}]*)\}\}`)
	misspelt    = regexp.MustCompile(`(?i)\{\{\s*secrets?\s*[:.]`)
)

// HasPlaceholder reports whether a text names a stored secret.
func HasPlaceholder(text string) bool { return placeholder.MatchString(text) }

// OnlyPlaceholders reports whether a text gives nothing away.
func OnlyPlaceholders(text string) bool {
	return strings.Trim(placeholder.ReplaceAllString(text, ""), focusKeys) == ""
}

// Vault fills in stored secrets, keeps those that were typed off every screen,
// and holds the redacted parameters of waiting requests, encrypted.
type Vault struct {
	home   string
	cipher cipher.AEAD
	sealed kv.Bucket[[]byte] // by request
	used   kv.Bucket[string] // the names of secrets that were ever typed

	hashKey [sha256.Size]byte
	codeKey []byte
	spared  sync.Map // *[]string, by device

	mu       sync.Mutex
	typed    Values
	withheld map[string]kept // by reader
	given    map[string]kept // by request
}

// Open opens the vault of a home folder. Its keys are derived from seed.
func Open(ctx context.Context, home, seed string, records store.Records) (*Vault, error) {
	key := sha256.Sum256([]byte(seed))
	block, err := aes.NewCipher(key[:])
	if err != nil {
		return nil, err
	}
	v := &Vault{
		home: home, codeKey: []byte(rand.Text()), withheld: map[string]kept{}, given: map[string]kept{},
		hashKey: sha256.Sum256([]byte("hashes " + seed)),
		sealed:  kv.Bucket[[]byte]{Records: records, Kind: "sealed_params"},
		used:    kv.Bucket[string]{Records: records, Kind: "used_secret"},
	}
	if v.cipher, err = cipher.NewGCMWithRandomNonce(block); err != nil {
		return nil, err
	}
	names, err := v.used.All(ctx)
	for _, name := range names {
		if value, err := config.Secret(home, name); err == nil {
			v.typed = append(v.typed, valuesOf(secret, value)...)
		}
	}
	return v, err
}

// Fill returns an input with its secrets in place.
func (v *Vault) Fill(in adb.Input) (adb.Input, error) {
	if misspelt.MatchString(placeholder.ReplaceAllString(in.Text, "")) {
		return in, core.Errorf(core.Invalid, "the text seems to name a secret, but would be typed as it is; write {{secret:NAME}}, with no spaces")
	}
	places := placeholder.FindAllStringSubmatchIndex(in.Text, -1)
	if in.Kind != adb.Type || len(places) == 0 {
		return in, nil
	}
	if strings.ContainsAny(in.Text[:places[len(places)-1][0]], focusKeys) {
		return in, core.Errorf(core.Invalid, "a newline or tab before a secret would move it to another field; type them in separate calls")
	}
	var failed error
	in.Text = placeholder.ReplaceAllStringFunc(in.Text, func(place string) string {
		name := placeholder.FindStringSubmatch(place)[1]
		value, err := config.Secret(v.home, name)
		if err == nil && strings.ContainsAny(value, focusKeys) {
			err = errors.New("it holds a newline or a tab")
		}
		if err != nil {
			failed = core.Errorf(core.Invalid, "the secret %q cannot be used; ask the person to store it: %v", name, err)
		}
		return value
	})
	return in, failed
}

// Use is Fill for an input that is about to be sent.
func (v *Vault) Use(ctx context.Context, in adb.Input) (adb.Input, error) {
	for _, place := range placeholder.FindAllStringSubmatch(in.Text, -1) {
		text, err := config.Secret(v.home, place[1])
		if err == nil {
			err = v.used.Set(ctx, place[1], place[1], time.Time{})
		}
		if err != nil {
			return in, err
		}
		v.mu.Lock()
		if text != "" && !slices.Contains(v.typed, value{text, secret}) {
			v.typed = append(v.typed, value{text, secret})
		}
		v.mu.Unlock()
	}
	return v.Fill(in)
}

// Learn keeps the passwords among some values off later screens too, as after
// "show password". One that could be a word or a number of any screen is left out.
func (v *Vault) Learn(values Values) {
	v.mu.Lock()
	defer v.mu.Unlock()
	for _, value := range values {
		if value.kind == password && otp.LooksLikePassword(value.text) && !slices.Contains(v.typed, value) {
			v.typed = append(v.typed, value)
		}
	}
}

// Values returns the secrets and passwords that have been typed.
func (v *Vault) Values() Values {
	v.mu.Lock()
	defer v.mu.Unlock()
	return slices.Clone(v.typed)
}

// NotIn returns those of [Vault.Values] that a request could only have from the phone.
// What its parameters hold is left for the operator to see, since it may be sent.
func (v *Vault) NotIn(params json.RawMessage) Values {
	return slices.DeleteFunc(v.Values(), func(typed value) bool {
		return slices.ContainsFunc(StringsIn(params), func(text string) bool { return strings.Contains(text, typed.text) })
	})
}

// Seal keeps the real parameters of a request whose recorded ones are redacted.
func (v *Vault) Seal(ctx context.Context, req core.Request, params json.RawMessage) error {
	if !IsMasked(req.Params) {
		return nil
	}
	return v.sealed.Set(ctx, req.ID+req.Seal, v.cipher.Seal(nil, nil, params, []byte(req.ID)), req.ExpiresAt)
}

// Unseal returns a request's real parameters, and the values that were hidden in them.
func (v *Vault) Unseal(ctx context.Context, req core.Request) (json.RawMessage, Values, error) {
	if !IsMasked(req.Params) {
		return req.Params, nil, nil
	}
	box, _, err := v.sealed.Get(ctx, req.ID+req.Seal)
	if err != nil {
		return nil, nil, err
	}
	params, err := v.cipher.Open(nil, nil, box, []byte(req.ID))
	if err != nil {
		return nil, nil, errors.New("its redacted parameters could not be recovered after a restart; propose it again")
	}
	shown := StringsIn(req.Params)
	masked := slices.DeleteFunc(StringsIn(params), func(text string) bool { return slices.Contains(shown, text) })
	return params, valuesOf(unplaced, masked...), nil
}

// Discard drops what [Vault.Seal] kept.
func (v *Vault) Discard(ctx context.Context, req core.Request) {
	if IsMasked(req.Params) {
		_ = v.sealed.Delete(ctx, req.ID+req.Seal) // it expires with the request anyway
	}
}

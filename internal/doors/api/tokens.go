package api

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"crypto/subtle"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/core/store"
	"github.com/tapgate/tapgate/internal/base/operation"
	"github.com/tapgate/tapgate/internal/store/kv"
)

// Token lets its holder reach a runtime over TCP.
type Token struct {
	Name      string    `json:"name"`
	Role      core.Role `json:"role"`
	CreatedBy string    `json:"created_by"`
	CreatedAt time.Time `json:"created_at"`
	// Token is the secret. It is given once, on creation, and never stored.
	Token string `json:"token,omitempty"`
}

type newToken struct {
	Name string    `json:"name"`
	Role core.Role `json:"role"`
}

type tokenName struct {
	Name string `json:"name"`
}

var (
	createToken = operation.New("POST /v1/tokens", core.Owner, operation.Here, "Create a token", (*caller).createToken)
	listTokens  = operation.New("GET /v1/tokens", core.Owner, operation.Here, "List the tokens", operation.NoInput((*caller).listTokens))
	revokeToken = operation.New("DELETE /v1/tokens/{name}", core.Owner, operation.Here, "Revoke a token and end its connections", operation.NoOutput((*caller).revokeToken))
)

// CreateToken returns a new token with its secret.
func (o *Operator) CreateToken(ctx context.Context, name string, role core.Role) (Token, error) {
	return createToken.Call(ctx, o.client.carrier(true), newToken{name, role})
}

// Tokens lists the tokens, without their secrets.
func (o *Operator) Tokens(ctx context.Context) ([]Token, error) {
	return listTokens.Call(ctx, o.client.carrier(true), none{})
}

// RevokeToken removes a token and ends its connections.
func (o *Operator) RevokeToken(ctx context.Context, name string) error {
	return revokeToken.Send(ctx, o.client.carrier(true), tokenName{name})
}

// Roles lists the roles that a token can have.
func Roles() []core.Role { return []core.Role{core.Agent, core.Viewer, core.Operator, core.Owner} }

// A secret is the prefix, the token's name, "_" and 128 random bits. With that
// many, a plain hash cannot be searched.
const secretPrefix = "tapgate_"

var validTokenName = regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9._-]*$`)

const maxTokenName = 64

var errBadToken = httpError{
	core.Errorf(core.Forbidden, "the token is missing, wrong or revoked; send one from the runtime's owner as \"Authorization: Bearer TOKEN\" (tapgate's own commands read TAPGATE_TOKEN)"),
	http.StatusUnauthorized,
}

type storedToken struct {
	Token
	Hash []byte `json:"hash"`
}

type tokens struct {
	shelf   kv.Bucket[storedToken]
	journal store.Journal

	mu      sync.Mutex
	holders map[string]*holder // of the tokens in use, by their hash
}

func newTokens(s store.Store) *tokens {
	return &tokens{shelf: kv.Bucket[storedToken]{Records: s, Kind: "token"}, journal: s, holders: map[string]*holder{}}
}

func hashSecret(secret string) []byte {
	sum := sha256.Sum256([]byte(secret))
	return sum[:]
}

// check reads the store every time, so that a revocation on any runtime holds at once.
func (t *tokens) check(ctx context.Context, secret string) (storedToken, error) {
	rest, ok := strings.CutPrefix(secret, secretPrefix)
	name := rest[:max(strings.LastIndexByte(rest, '_'), 0)]
	if !ok || !validTokenName.MatchString(name) {
		return storedToken{}, errBadToken
	}
	token, _, err := t.shelf.Get(ctx, name)
	if err != nil {
		return storedToken{}, core.Errorf(core.Unavailable, "the token cannot be checked, since the store does not answer; try again")
	}
	if subtle.ConstantTimeCompare(token.Hash, hashSecret(secret)) != 1 {
		return storedToken{}, errBadToken
	}
	return token, nil
}

func (c *caller) createToken(ctx context.Context, in newToken) (Token, error) {
	if !validTokenName.MatchString(in.Name) || len(in.Name) > maxTokenName {
		return Token{}, core.Errorf(core.Invalid, "%q cannot name a token; use up to %d letters, digits, dots, dashes and underscores", in.Name, maxTokenName)
	}
	if !slices.Contains(Roles(), in.Role) {
		return Token{}, core.Errorf(core.Invalid, "%q is no role; choose one of %v", in.Role, Roles())
	}
	t, secret := c.server.tokens, secretPrefix+in.Name+"_"+rand.Text()
	token := Token{Name: in.Name, Role: in.Role, CreatedBy: c.name, CreatedAt: time.Now().UTC()}
	value, err := json.Marshal(storedToken{token, hashSecret(secret)})
	if err != nil {
		return Token{}, err
	}
	err = t.shelf.Records.Put(ctx, store.Record{Kind: t.shelf.Kind, Key: in.Name, Value: value, Version: 1})
	if errors.Is(err, core.Conflict) {
		return Token{}, core.Errorf(core.Conflict, "a token named %s exists; revoke it first, or choose another name", in.Name)
	}
	if err != nil {
		return Token{}, err
	}
	ctx = context.WithoutCancel(ctx)
	if err := t.journal.Note(ctx, c.name, fmt.Sprintf("created the %s token %s", in.Role, in.Name)); err != nil {
		return Token{}, errors.Join(err, t.shelf.Delete(ctx, in.Name))
	}
	token.Token = secret
	return token, nil
}

func (c *caller) listTokens(ctx context.Context) ([]Token, error) {
	stored, err := c.server.tokens.shelf.All(ctx)
	list := make([]Token, len(stored))
	for i, token := range stored {
		list[i] = token.Token
	}
	return list, err
}

func (c *caller) revokeToken(ctx context.Context, in tokenName) error {
	t := c.server.tokens
	_, found, err := t.shelf.Get(ctx, in.Name)
	if err != nil {
		return err
	}
	if !found {
		return core.Errorf(core.NotFound, "no token is named %q; `tapgate token list` shows them", in.Name)
	}
	ctx = context.WithoutCancel(ctx) // an owner may be revoking their own
	if err := t.shelf.Delete(ctx, in.Name); err != nil {
		return err
	}
	t.sweep(ctx)
	// Not all that a token leaves behind belongs to a connection that is open.
	return errors.Join(t.journal.Note(ctx, c.name, "revoked the token "+in.Name), c.server.opts.Runtime.Dismiss(ctx, core.HTTP, in.Name, c.name))
}

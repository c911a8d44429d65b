// Package llm is what the plugins that connect language models share: their
// settings, when they apply, and how a server's refusal is put into words.
//
// Retries are left to the makers' SDKs, which try twice more after a rate limit
// or a server's failure, and follow Retry-After.
package llm

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"strings"
	"sync/atomic"

	"github.com/tapgate/tapgate/core"
)

// API is one maker's interface.
type API struct {
	Name, DisplayName, Description string
	// KeyVariable and URLVariable are the names that the maker's own tools read.
	KeyVariable, URLVariable string
	// Large and Small are the models used unless the settings name others.
	Large, Small string
	Complete     func(ctx context.Context, server Server, model string, prompt core.Prompt) (core.Message, error)
}

// Server is where prompts go. An empty URL means the maker's own.
type Server struct{ URL, Key string }

type settings struct {
	URL        string `json:"url,omitempty" jsonschema:"The server's base URL"`
	KeySecret  string `json:"key_secret,omitempty" jsonschema:"The name of the secret that holds the API key"`
	Model      string `json:"model,omitempty" jsonschema:"The large model"`
	SmallModel string `json:"small_model,omitempty" jsonschema:"The small model"`
	Priority   int    `json:"priority,omitempty" jsonschema:"Of several connected plugins, the highest is used"`
}

type connection struct {
	Server
	settings
}

type plugin struct {
	api       API
	connected atomic.Pointer[connection]
}

// New returns the plugin for an API.
func New(api API) core.Plugin { return &plugin{api: api} }

func (p *plugin) Info() core.Info {
	return core.Info{Name: p.api.Name, DisplayName: p.api.DisplayName, Description: p.api.Description, Settings: core.SchemaOf[settings]()}
}

func (*plugin) Capabilities() []core.Capability { return nil }

func (p *plugin) Condition(setup core.Setup) error {
	var s settings
	if err := setup.Decode(&s); err != nil {
		return err
	}
	if cmp.Or(s.URL, s.KeySecret, variable(p.api.KeyVariable), variable(p.api.URLVariable)) == "" {
		return fmt.Errorf("set key_secret or url under plugins.%s in the config, or start the runtime with %s set", p.api.Name, p.api.KeyVariable)
	}
	return nil
}

func variable(name string) string { return strings.TrimSpace(os.Getenv(name)) }

func (p *plugin) Init(_ context.Context, setup core.Setup) error {
	var c connection
	err := setup.Decode(&c.settings)
	if err != nil {
		return err
	}
	// The environment's key is for the environment's server, never for one named in the config.
	if c.Server.URL = c.settings.URL; c.Server.URL == "" {
		c.Server = Server{URL: variable(p.api.URLVariable), Key: variable(p.api.KeyVariable)}
	}
	if c.KeySecret != "" {
		if c.Key, err = setup.Secret(c.KeySecret); err != nil {
			// The cause would quote the name, which may be a key pasted in its place.
			return errors.New("cannot read the secret that key_secret names; it must be the name of a private file in the home folder's secrets/, not the key itself")
		}
	}
	if u, err := url.Parse(c.Server.URL); c.Server.URL != "" && (err != nil || u.Host == "" || u.Scheme != "http" && u.Scheme != "https") {
		return errors.New("its URL must begin with http:// or https:// and name a host")
	}
	c.SmallModel = cmp.Or(c.SmallModel, c.Model, p.api.Small)
	c.Model = cmp.Or(c.Model, p.api.Large)
	p.connected.Store(&c)
	return nil
}

func (p *plugin) Models() []core.ModelHandler {
	c := p.connected.Load()
	handler := func(kind core.ModelKind, model string) core.ModelHandler {
		return core.ModelHandler{Kind: kind, Priority: c.Priority, Complete: func(ctx context.Context, prompt core.Prompt) (core.Message, error) {
			return p.api.Complete(ctx, c.Server, model, prompt)
		}}
	}
	return []core.ModelHandler{handler(core.LargeModel, c.Model), handler(core.SmallModel, c.SmallModel)}
}

// Status sends nothing: a prompt costs money.
func (p *plugin) Status(context.Context, *core.Call) (core.Status, error) {
	c := p.connected.Load()
	metadata := map[string]string{"large": c.Model, "small": c.SmallModel}
	if u, err := url.Parse(c.Server.URL); err == nil && u.Host != "" {
		metadata["server"] = u.Host
	}
	return core.Status{Ready: true, Message: "set up for " + c.Model, Metadata: metadata}, nil
}

// Answers that cannot be used. Half a tool call, above all, must not be run.
var (
	ErrCutShort  = errors.New("the model's answer was cut short at its length limit")
	ErrDeclined  = errors.New("the model declined to go on")
	ErrNoMessage = errors.New("the server's answer is no message; check the URL")
)

// Failure words an SDK's error. response may be nil.
func (s Server) Failure(err error, response *http.Response, model string) error {
	if response == nil || response.StatusCode < http.StatusBadRequest {
		return core.Errorf(core.Unavailable, "no usable answer from the server (%.300s); check the URL and the network", err.Error())
	}
	detail := complaint(response.Body)
	if s.Key != "" {
		detail = strings.ReplaceAll(detail, s.Key, "(the key)")
	}
	said := strings.TrimSuffix(fmt.Sprintf("%d: %.300s", response.StatusCode, detail), ": ")
	switch status := response.StatusCode; {
	case status == http.StatusUnauthorized || status == http.StatusForbidden:
		return core.Errorf(core.Unavailable, "the server refused the API key (%s); check the key, then reload the plugin", said)
	case status == http.StatusNotFound:
		return core.Errorf(core.Unavailable, "the server has no model %q, or the URL is wrong (%s); set model and url in the plugin's settings", model, said)
	case status == http.StatusTooManyRequests:
		return core.Errorf(core.Limited, "the server's rate limit or quota is used up (%s); try again later", said)
	case status >= http.StatusInternalServerError:
		return core.Errorf(core.Unavailable, "the server is overloaded or failing (%s); try again later", said)
	}
	return core.Errorf(core.Unavailable, "the server refused the prompt (%s)", said)
}

// complaint is a server's own message. The makers nest it under "error", and
// local servers also put it at the top or in place of that object.
func complaint(body io.Reader) string {
	var said struct {
		Error   json.RawMessage
		Message string
	}
	_ = json.NewDecoder(body).Decode(&said) // a proxy's answer has only its status
	var nested struct{ Message string }
	if json.Unmarshal(said.Error, &nested) != nil {
		_ = json.Unmarshal(said.Error, &nested.Message)
	}
	return cmp.Or(nested.Message, said.Message)
}

package door

import (
	"context"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/tapgate/tapgate/core"
)

// Toolbox is what an agent can learn of the plugins.
type Toolbox interface {
	// Skills lists the running plugins with the capabilities that this agent is
	// not wholly denied; with a query, only those that match, best first. It
	// touches no phone.
	Skills(ctx context.Context, query string) ([]Plugin, error)
	// PluginStatus asks each plugin how it is on a phone.
	PluginStatus(ctx context.Context, device string) ([]Plugin, error)
	// Cycle proposes one heartbeat of a plugin.
	Cycle(ctx context.Context, c Cycling) (core.Request, error)
	// Providers lists the providers that are not private.
	Providers(ctx context.Context) ([]Provider, error)
	// Provide fetches providers by name or, with none, all that are not private.
	Provide(ctx context.Context, names []string) ([]Provided, error)
}

// Plugins is the operators' view of the plugins.
type Plugins interface {
	// Plugins lists every plugin, running or not.
	Plugins(ctx context.Context, q PluginQuery) ([]Plugin, error)
	ManagePlugin(ctx context.Context, m Managing) error
}

// PluginQuery says how much to find out about each plugin.
type PluginQuery struct {
	// Status also asks each for its status on Device.
	Status bool   `json:"status,omitempty"`
	Device string `json:"device,omitempty"`
}

// Plugin is a plugin as it is loaded.
type Plugin struct {
	core.Info
	Capabilities []Capability `json:"capabilities"`
	Enabled      bool         `json:"enabled"`
	// Error is why it is not running.
	Error string `json:"error,omitempty"`
	// Dormant says that Error is no fault: the plugin waits for something such as a key.
	Dormant bool `json:"dormant,omitempty"`
	// Loading says that it has neither started nor failed yet.
	Loading  bool          `json:"loading,omitempty"`
	Status   *PluginStatus `json:"status,omitempty"`
	Services []Part        `json:"services,omitempty"`
	Tasks    []Part        `json:"tasks,omitempty"`
}

// PluginStatus is a plugin's own word on whether it can work.
type PluginStatus = core.Status

// Part is one of a plugin's services or tasks.
type Part struct {
	Name  string `json:"name"`
	State string `json:"state"` // in words: "running", "next in 5m"
	Error string `json:"error,omitempty"`
}

// Capability is a [core.Capability] without its code, under its full name.
type Capability struct {
	Name             string             `json:"name"`
	Description      string             `json:"description"`
	Parameters       *jsonschema.Schema `json:"parameters"`
	RequiresApproval bool               `json:"requiresApproval"`
	Risk             core.Risk          `json:"risk"`
	Generic          bool               `json:"generic,omitempty"`
	NoDevice         bool               `json:"no_device,omitempty"`
	Secret           []string           `json:"secret,omitempty"`
	Tool             *core.Tool         `json:"tool,omitempty"`
	Similes          []string           `json:"similes,omitempty"`
	Keywords         []string           `json:"keywords,omitempty"`
	Examples         []core.Example     `json:"examples,omitempty"`
	// Relevance says how well it matches a search. Higher is better.
	Relevance int `json:"relevance,omitempty"`
}

// Cycling names a plugin and the phone for its heartbeat.
type Cycling struct {
	Plugin         string `json:"plugin"`
	Device         string `json:"device,omitempty"`
	Reason         string `json:"reason,omitempty"`
	IdempotencyKey string `json:"idempotency_key,omitempty"`
}

// Provider describes a source of context for agents.
type Provider struct {
	Name        string `json:"name"`
	Description string `json:"description"`
}

// Provided is what one provider gave.
type Provided struct {
	Name   string            `json:"name"`
	Text   string            `json:"text"`
	Values map[string]string `json:"values,omitempty"`
	Data   any               `json:"data,omitempty"`
}

// PluginAction is something done to a plugin.
type PluginAction string

// The actions on a plugin.
const (
	Enable  PluginAction = "enable"
	Disable PluginAction = "disable"
	Reload  PluginAction = "reload"
)

// Managing enables, disables or reloads a plugin.
type Managing struct {
	Plugin string       `json:"plugin"`
	Action PluginAction `json:"action"`
}

// Package postgres is the plugin that supplies storage for "store: postgres://…".
package postgres

import (
	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/core/store"
	"github.com/tapgate/tapgate/internal/store/postgres"
)

type plugin struct{}

var _ store.Adapter = plugin{}

// New returns the plugin.
func New() core.Plugin { return plugin{} }

func (plugin) Info() core.Info {
	return core.Info{Name: "postgres", DisplayName: "PostgreSQL", Description: "Keeps the queue and the journal in a database that several runtimes share."}
}

func (plugin) Capabilities() []core.Capability { return nil }

func (plugin) Storage() ([]string, store.Factory) {
	return []string{"postgres", "postgresql"}, postgres.Open
}

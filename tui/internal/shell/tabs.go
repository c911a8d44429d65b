package shell

import (
	"github.com/tapgate/tapgate/tui/internal/agentlist"
	"github.com/tapgate/tapgate/tui/internal/calibration"
	"github.com/tapgate/tapgate/tui/internal/devices"
	"github.com/tapgate/tapgate/tui/internal/explore"
	"github.com/tapgate/tapgate/tui/internal/journal"
	"github.com/tapgate/tapgate/tui/internal/keys"
	"github.com/tapgate/tapgate/tui/internal/page"
	"github.com/tapgate/tapgate/tui/internal/pluginlist"
	"github.com/tapgate/tapgate/tui/internal/queue"
)

type tab struct {
	show   keys.Action
	scope  keys.Scope
	screen page.Screen
}

// tabs lists the screens, from left to right.
func tabs(env *page.Env, opts Options) []tab {
	return []tab{
		{keys.ShowQueue, keys.Queue, queue.New(env)},
		{keys.ShowDevices, keys.Devices, devices.New(env)},
		{keys.ShowExplore, keys.Explore, explore.New(env, opts.Explore)},
		{keys.ShowCalibrate, keys.Calibrate, calibration.New(env, opts.Calibrate)},
		{keys.ShowPlugins, keys.Plugins, pluginlist.New(env)},
		{keys.ShowJournal, keys.Journal, journal.New(env)},
		{keys.ShowAgents, keys.Agents, agentlist.New(env)},
	}
}

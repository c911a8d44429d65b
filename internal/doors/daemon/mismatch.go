package daemon

import (
	"os"
	"slices"
	"strings"

	"github.com/tapgate/tapgate/adb"
	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/internal/doors/api"
)

// ChosenADB names the adb server that this process's environment asks for. It
// is empty if that asks for none: MCP clients pass on few variables.
func ChosenADB() string {
	if os.Getenv("ADB_SERVER_SOCKET")+os.Getenv("ANDROID_ADB_SERVER_ADDRESS")+os.Getenv("ANDROID_ADB_SERVER_PORT") == "" {
		return ""
	}
	return adb.NewClient(adb.Options{}).Address()
}

// mismatch returns the check that a client would get the runtime it asks for.
func (d *daemon) mismatch() func(api.Identity) error {
	adbServer := adb.NewClient(adb.Options{}).Address()
	var plugins []string
	for _, plugin := range d.Gate.Plugins {
		plugins = append(plugins, plugin.Info().Name)
	}
	differs := func(format string, args ...any) error {
		return core.Errorf(core.Conflict, "the running tapgate "+format+
			"; the person at this machine can end it with `tapgate stop`, and the next command starts a new one", args...)
	}
	return func(id api.Identity) error {
		config := d.Gate.Config.Current()
		switch {
		case id.Version != "" && id.Version != d.Gate.Version:
			return differs("is version %s, and this one is %s", d.Gate.Version, id.Version)
		case id.Config != "" && !sameFile(id.Config, config.Path):
			return differs("uses the config %s, not %s", config.Path, id.Config)
		case id.ADB != "" && id.ADB != adbServer && len(config.ADB.Servers) == 0:
			return differs("uses the adb server at %s, not %s", adbServer, id.ADB)
		}
		for name := range strings.FieldsSeq(id.Plugins) {
			if !slices.Contains(plugins, name) {
				return differs("was built without the plugin %s", name)
			}
		}
		return nil
	}
}

func sameFile(a, b string) bool {
	if a == b {
		return true
	}
	infoA, errA := os.Stat(a)
	infoB, errB := os.Stat(b)
	return errA == nil && errB == nil && os.SameFile(infoA, infoB)
}

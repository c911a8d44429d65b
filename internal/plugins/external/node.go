package external

import (
	"embed"
	"fmt"
	"os"
	"path/filepath"
)

//go:embed node/*.mjs
var nodeFiles embed.FS

// hostDir holds the Node host, and the screenshots and dumps that it saves for a plugin.
func hostDir(pluginDir string) string { return filepath.Join(pluginDir, ".host") }

// unpackHost writes the Node host afresh, and returns the path of its program.
func unpackHost(pluginDir string) (string, error) {
	err := removeHost(pluginDir)
	if err == nil {
		err = os.CopyFS(hostDir(pluginDir), nodeFiles)
	}
	if err != nil {
		return "", fmt.Errorf("write the Node host: %w", err)
	}
	return filepath.Join(hostDir(pluginDir), "node", "host.mjs"), nil
}

func removeHost(pluginDir string) error {
	if pluginDir == "" { // it was never initialized
		return nil
	}
	return os.RemoveAll(hostDir(pluginDir))
}

package config

import (
	"fmt"
	"os"
	"path/filepath"
)

// Home returns the absolute path of the folder that holds the config, the
// store and the sockets. It creates the folder, private to the user.
func Home() (string, error) {
	home := os.Getenv("TAPGATE_HOME")
	if home == "" {
		base, err := os.UserConfigDir()
		if err != nil {
			return "", fmt.Errorf("cannot find a home folder: %w; set TAPGATE_HOME", err)
		}
		home = filepath.Join(base, "tapgate")
	}
	home, err := filepath.Abs(home)
	if err == nil {
		err = os.MkdirAll(home, 0o700)
	}
	if err != nil {
		return "", fmt.Errorf("cannot make the home folder: %w; set TAPGATE_HOME to a folder that you can write to", err)
	}
	return home, nil
}

package adb

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"time"
)

// endpoint is where an adb server listens.
type endpoint struct {
	network, address string
	// listen is how the adb program names it. It is empty for another machine's server.
	listen string
}

// addressFromEnvironment follows adb's own variables.
func addressFromEnvironment() string {
	if socket := os.Getenv("ADB_SERVER_SOCKET"); socket != "" {
		return socket
	}
	host := cmp.Or(os.Getenv("ANDROID_ADB_SERVER_ADDRESS"), "localhost")
	return "tcp:" + net.JoinHostPort(strings.Trim(host, "[]"), cmp.Or(os.Getenv("ANDROID_ADB_SERVER_PORT"), "5037"))
}

func parseEndpoint(address string) (endpoint, error) {
	if path, ok := strings.CutPrefix(address, "localfilesystem:"); ok {
		return endpoint{"unix", path, address}, nil
	}
	if name, ok := strings.CutPrefix(address, "localabstract:"); ok {
		return endpoint{"unix", "@" + name, address}, nil
	}
	hostPort := strings.TrimPrefix(address, "tcp:")
	if !strings.Contains(hostPort, ":") {
		hostPort = ":" + hostPort
	}
	host, port, err := net.SplitHostPort(hostPort)
	if err != nil || !validPort(port) {
		return endpoint{}, invalid("%q is not an adb server's address; ADB_SERVER_SOCKET takes tcp:PORT, tcp:HOST:PORT or localfilesystem:PATH, and ANDROID_ADB_SERVER_PORT a number from 1 to 65535", address)
	}
	if host == "" || host == "localhost" || host == "127.0.0.1" {
		return endpoint{"tcp", "127.0.0.1:" + port, "tcp:" + port}, nil
	}
	return endpoint{"tcp", hostPort, ""}, nil
}

func validPort(port string) bool {
	n, err := strconv.ParseUint(port, 10, 16)
	return err == nil && n > 0
}

func (e endpoint) String() string {
	if e.network == "tcp" {
		return "tcp:" + e.address
	}
	return e.listen
}

// findProgram returns the path of the adb program. MCP clients often pass on
// neither PATH nor ANDROID_HOME, so it also tries where installers put it. The
// error is [ErrNoProgram], with every place that was tried.
func findProgram(folders []string) (string, error) {
	if path, err := exec.LookPath("adb"); err == nil {
		return path, nil
	}
	for _, folder := range folders {
		if path, err := exec.LookPath(filepath.Join(folder, "adb")); err == nil {
			return path, nil
		}
	}
	return "", fmt.Errorf("%w on PATH (%s) or in %s; install Android's platform-tools, or set ANDROID_HOME to the SDK",
		ErrNoProgram, cmp.Or(os.Getenv("PATH"), "empty"), strings.Join(folders, ", "))
}

// studioSDK is where Android Studio puts the SDK, below the user's home, on systems other than Linux.
var studioSDK = map[string]string{"darwin": "Library/Android/sdk", "windows": "AppData/Local/Android/Sdk"}

func programFolders() []string {
	sdks := []string{os.Getenv("ANDROID_HOME"), os.Getenv("ANDROID_SDK_ROOT")}
	if home, err := os.UserHomeDir(); err == nil {
		sdks = append(sdks, filepath.Join(home, cmp.Or(studioSDK[runtime.GOOS], "Android/Sdk")))
	}
	var folders []string
	for _, sdk := range sdks {
		if sdk != "" {
			folders = append(folders, filepath.Join(sdk, "platform-tools"))
		}
	}
	if runtime.GOOS == "darwin" { // these are missing from the PATH of programs started from the Dock
		folders = append(folders, "/opt/homebrew/bin", "/usr/local/bin")
	}
	return folders
}

// startServer is the only place where the adb program runs.
func (e endpoint) startServer(ctx context.Context) error {
	program, err := findProgram(programFolders())
	if err != nil {
		return err
	}
	cmd := exec.CommandContext(ctx, program, "-L", e.listen, "start-server") //nolint:gosec // the user's own adb
	cmd.WaitDelay = time.Second                                              // the server may keep our pipes open
	if out, err := cmd.CombinedOutput(); err != nil && !errors.Is(err, exec.ErrWaitDelay) {
		return fmt.Errorf("%s could not start it: %w: %s", program, err, excerpt(string(out)))
	}
	return nil
}

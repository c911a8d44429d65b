package daemon

import (
	"context"
	"fmt"
	"log/slog"
	"os"
	"os/exec"
	"runtime"
	"strings"
	"time"

	"golang.org/x/time/rate"

	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/internal/base/printable"
)

const (
	notifyEvery = 10 * time.Second // a burst of requests makes one notification
	notifyLimit = 15 * time.Second
	notifyTitle = "tapgate: a request is waiting"
)

// notifier tells the desktop of requests that arrive while no console is open.
type notifier struct {
	log  *slog.Logger
	pace *rate.Limiter
}

func newNotifier(log *slog.Logger) notifier {
	return notifier{log, rate.NewLimiter(rate.Every(notifyEvery), 1)}
}

func (n notifier) notify(r core.Request) {
	if !n.pace.Allow() {
		return
	}
	ctx, cancel := context.WithTimeout(context.Background(), notifyLimit)
	defer cancel()
	text := fmt.Sprintf("%.40s: %.160s\nRun tapgate to decide.", printable.Line(r.Agent), printable.Line(r.Summary))
	if err := notification(ctx, text).Run(); err != nil {
		n.log.Debug("no desktop notification", "error", err)
	}
}

// notification passes text as data, never as part of a script.
func notification(ctx context.Context, text string) *exec.Cmd {
	switch runtime.GOOS {
	case "darwin":
		return exec.CommandContext(ctx, "osascript",
			"-e", "on run argv", "-e", "display notification (item 2 of argv) with title (item 1 of argv)", "-e", "end run", notifyTitle, text)
	case "windows":
		cmd := exec.CommandContext(ctx, "powershell", "-NoProfile", "-NonInteractive", "-Command",
			`Add-Type -AssemblyName System.Windows.Forms, System.Drawing; $n = New-Object System.Windows.Forms.NotifyIcon; `+
				`$n.Icon = [System.Drawing.SystemIcons]::Information; $n.Visible = $true; `+
				`$n.ShowBalloonTip(5000, $env:TAPGATE_TITLE, $env:TAPGATE_TEXT, 'Info'); Start-Sleep 6; $n.Dispose()`)
		cmd.Env = append(os.Environ(), "TAPGATE_TITLE="+notifyTitle, "TAPGATE_TEXT="+text)
		return cmd
	}
	// notify-send reads backslash escapes, and the desktop reads markup.
	plain := strings.NewReplacer(`\`, `\\`, "&", "&amp;", "<", "&lt;", ">", "&gt;")
	return exec.CommandContext(ctx, "notify-send", "--app-name=tapgate", "--", notifyTitle, plain.Replace(text))
}

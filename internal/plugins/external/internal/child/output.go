package child

import (
	"bytes"
	"log/slog"
	"strings"
	"sync"
	"time"

	"golang.org/x/time/rate"

	"github.com/tapgate/tapgate/internal/base/printable"
)

const (
	tailBytes = 600
	logBurst  = 64 << 10 // bytes
	logRate   = 64       // bytes a second, once the burst is spent
	logCost   = 100      // what the log adds to each entry
)

// outputLog takes what a process prints besides its messages. It logs that at a
// bounded rate, and keeps the end to explain a crash.
type outputLog struct {
	log     *slog.Logger
	limiter *rate.Limiter
	warn    rate.Sometimes

	mu   sync.Mutex
	tail []byte
}

func newOutputLog(log *slog.Logger) *outputLog {
	return &outputLog{log: log, limiter: rate.NewLimiter(logRate, logBurst), warn: rate.Sometimes{Interval: time.Hour}}
}

func (c *outputLog) Write(p []byte) (int, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.tail = end(append(c.tail, end(p)...))
	if c.limiter.AllowN(time.Now(), len(p)+logCost) {
		c.log.Info("plugin output", "text", string(bytes.TrimSpace(p)))
	} else {
		c.warn.Do(func() { c.log.Warn("the plugin prints too much; some of it is left out of this log") })
	}
	return len(p), nil
}

func (c *outputLog) ending() string {
	c.mu.Lock()
	defer c.mu.Unlock()
	return ending(c.tail)
}

func end(p []byte) []byte { return p[max(0, len(p)-tailBytes):] }

// ending makes the end of some output fit for an error.
func ending(output []byte) string {
	text := string(end(output))
	if _, whole, _ := strings.Cut(text, "\n"); len(text) == tailBytes && strings.TrimSpace(whole) != "" {
		text = whole // the first line has lost its start
	}
	return printable.Line(strings.Join(strings.Fields(text), " "))
}

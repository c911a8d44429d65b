package registry

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"sync"

	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/internal/core/config"
)

var (
	errLoading = errors.New("it is still loading")
	errStopped = errors.New("it has been stopped")
)

// dormant is the error of a plugin whose Condition is not met.
type dormant struct{ error }

// A slot holds one plugin, which loads once and stops once; a reload gets a new
// slot. The fields above base do not change once it is in the catalog.
type slot struct {
	config config.Plugin // Enabled allows for the operator's toggle
	plugin core.Plugin   // nil if its package was not opened
	info   core.Info     // as it was before Init
	flaw   error         // why it can never load
	cycle  string        // the cycle of dependencies that it is in
	needs  []*slot       // one for each of info.Dependencies; nil if that is missing

	base    *slog.Logger
	settled chan struct{}   // closed once it has loaded or failed to
	life    context.Context // set before it begins to load
	end     context.CancelFunc
	// Only loading adds to these two, and stop waits for that to settle.
	handlers sync.WaitGroup                // of its mailboxes; they end with life
	cleanups []func(context.Context) error // run in reverse

	mu       sync.Mutex
	loaded   *loaded
	err      error
	services []any // those that are running
}

func newSlot(entry config.Plugin, log *slog.Logger) *slot {
	return &slot{config: entry, info: core.Info{Name: entry.Name}, base: log, settled: make(chan struct{}), err: errLoading}
}

func (s *slot) log() *slog.Logger { return s.base.With("plugin", s.config.Name) }

// state returns the running plugin, or why there is none.
func (s *slot) state() (*loaded, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.loaded, s.err
}

// stop ends the plugin, however far it has loaded.
func (s *slot) stop(ctx context.Context) {
	s.halt(errStopped)
	<-s.settled
	s.release(ctx)
}

// halt takes the plugin out of use, and ends its life.
func (s *slot) halt(why error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.loaded, s.err = nil, why
	s.end()
}

func (s *slot) release(ctx context.Context) {
	s.handlers.Wait()
	s.mu.Lock()
	s.services = nil
	s.mu.Unlock()
	for _, cleanup := range slices.Backward(s.cleanups) {
		// Each gets its turn even after ctx has ended: it may have a process to end.
		if err := attempt(context.WithoutCancel(ctx), s.log(), stopLimit, cleanup); err != nil {
			s.log().Warn("a plugin did not stop cleanly", "error", err)
		}
	}
	s.cleanups = nil
}

// awaitDependencies says why the plugin cannot load, if it cannot.
func (s *slot) awaitDependencies() error {
	switch {
	case !s.config.Enabled:
		return errDisabled
	case s.flaw != nil:
		return s.flaw
	case !pluginName.MatchString(s.config.Name):
		return fmt.Errorf("its name %q must be lower-case letters, digits, - and _", s.info.Name)
	case s.cycle != "":
		return fmt.Errorf("its dependencies form a cycle: %s", s.cycle)
	}
	for i, need := range s.needs {
		if need == nil {
			return fmt.Errorf("it depends on the plugin %s, which is not installed", s.info.Dependencies[i])
		}
		select {
		case <-need.settled:
		case <-s.life.Done():
			return errStopped
		}
		if _, err := need.state(); err != nil {
			return fmt.Errorf("it depends on the plugin %s, which is not running: %s", need.config.Name, err.Error())
		}
	}
	return nil
}

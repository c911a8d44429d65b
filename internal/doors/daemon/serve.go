package daemon

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/user"

	"github.com/gofrs/flock"

	"github.com/tapgate/tapgate/core/gate"
	"github.com/tapgate/tapgate/internal/doors/api"
)

// Options say what to serve, and where.
type Options struct {
	// Gate must have its Log.
	Gate gate.Options
	// Remote, if it has an address, adds a TCP listener.
	Remote api.Remote
	// OnDemand says that a client is starting this runtime, and holds the start lock.
	OnDemand bool
}

// Serve runs the home's runtime until ctx ends or an owner stops it. With a
// listener it takes over from a runtime that was started on demand, since that
// one would never listen.
func Serve(ctx context.Context, opts Options) (err error) {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	d := &daemon{Options: opts, home: Home(opts.Gate.Home), stop: stop}
	defer func() { err = errors.Join(err, d.close()) }()
	if err := d.open(ctx); err != nil {
		return err
	}
	<-ctx.Done()
	opts.Gate.Log.Info("stopping")
	return nil
}

type daemon struct {
	Options
	home Home
	stop func()

	// Each is nil until it is open.
	remote *api.RemoteListener
	lock   *flock.Flock
	server *api.Server
}

func (d *daemon) open(ctx context.Context) (err error) {
	starting, cancel := context.WithTimeout(ctx, startLimit)
	defer cancel()
	if !d.OnDemand {
		lock, err := d.home.lockStart(starting)
		if err != nil {
			return err
		}
		defer lock.Close()
	}
	if d.Remote.Address != "" { // first, so that a bad address displaces nobody
		if d.remote, err = d.Remote.Listen(); err != nil {
			return err
		}
	}
	if err := d.claim(starting); err != nil {
		return err
	}
	d.Gate.Unattended = newNotifier(d.Gate.Log).notify
	runtime, err := gate.Open(ctx, d.Gate)
	if err != nil {
		return err
	}
	d.server = api.NewServer(api.Options{
		Runtime: runtime, Version: d.Gate.Version, Owner: userName(),
		Mismatch: d.mismatch(), Stop: d.stop, Served: releaseMemoryWhenQuiet(), Log: d.Gate.Log,
	})
	return d.listen()
}

// claim makes this the home's only runtime. It waits for one that is stopping.
func (d *daemon) claim(ctx context.Context) error {
	if err := d.home.prepare(); err != nil {
		return err
	}
	if _, err := os.Stat(d.home.run(onDemandMark)); err == nil && d.remote != nil && d.home.Running(ctx) {
		d.Gate.Log.Info("taking over from the runtime in the background")
		if err := d.home.stop(ctx); err != nil {
			return err
		}
	}
	lock := flock.New(d.home.run(runtimeLock))
	err := poll(ctx, func() (bool, error) {
		if d.home.Running(ctx) {
			return false, fmt.Errorf("a runtime is already running for %s; end it with `tapgate stop`, or set TAPGATE_HOME to another folder", d.home)
		}
		return lock.TryLock()
	})
	if errors.Is(err, context.DeadlineExceeded) {
		return fmt.Errorf("a process holds %s but does not answer; end that tapgate, and try again", lock.Path())
	}
	if err != nil {
		return err
	}
	d.lock = lock
	config := d.Gate.Config.Current().Path
	return errors.Join(d.mark(onDemandMark, d.OnDemand, ""), d.mark(configMark, config != d.home.Config(), config))
}

func (d *daemon) mark(name string, set bool, text string) error {
	if set {
		return os.WriteFile(d.home.run(name), []byte(text), 0o600)
	}
	return os.RemoveAll(d.home.run(name))
}

// listen opens the operators' socket last: clients take it to mean that all is ready.
func (d *daemon) listen() error {
	facts := []any{"version", d.Gate.Version, "home", string(d.home), "pid", os.Getpid()}
	if d.remote != nil {
		if err := d.server.ServeRemote(d.remote); err != nil {
			return err
		}
		facts = append(facts, "url", d.remote.URL)
	}
	agents, err := d.home.listen(Agents)
	if err != nil {
		return err
	}
	d.server.ServeAgents(agents)
	operators, err := d.home.listen(Operators)
	if err != nil {
		return err
	}
	d.server.ServeOperators(operators)
	d.Gate.Log.Info("serving", facts...)
	return nil
}

func (d *daemon) close() (err error) {
	if d.server != nil {
		err = d.server.Close()
	}
	if d.remote != nil {
		d.remote.Close()
	}
	if d.lock == nil {
		return err
	}
	for _, name := range []string{string(Agents), string(Operators), onDemandMark} {
		_ = os.Remove(d.home.run(name)) // the next runtime clears what is left
	}
	return errors.Join(err, d.lock.Close())
}

// userName is how the journal names the operator at this machine.
func userName() string {
	if u, err := user.Current(); err == nil && u.Username != "" {
		return u.Username
	}
	return "operator"
}

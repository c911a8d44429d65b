// Package appkit is for writing a plugin that works an Android app through its screen.
//
// A plugin is an [App]. Its [Catalog] holds the links and locators that it rests
// on, each with its evidence. Its actions, declared with [Read], [Act] and
// [Commit], turn their parameters into a [Plan]: the sentence that the operator
// reads, and the function that carries it out on a [Session].
//
// An action that is written this way keeps four guarantees:
//
//   - It is planned again before it runs. If the sentence would now read
//     otherwise, as when a contact's number has changed, the request is stale.
//   - Each step waits for the screen that it needs, so nothing has to sleep. The
//     first failure ends the session, so the steps need no error checks.
//   - Only [Session.Press], [Session.Commit] and their kin spend the approval,
//     and only once. Any other step that the gate judges to commit is put to the
//     operator by itself.
//   - Press taps only on a screen where its checks hold, and never tries again.
//     If the effect does not show afterwards, the outcome is unknown.
//
// [Chat] adds the checks for sending a message, and [List] reads rows that
// scroll. "tapgate plugin new NAME --kind go" writes a plugin to start from.
package appkit

import (
	"context"
	"fmt"
	"strings"
	"sync"
	"time"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/tapgate/tapgate/adb"
	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/internal/base/schema"
	"github.com/tapgate/tapgate/plugins/internal/kit"
)

// App is a plugin for one Android app. Use it through a pointer.
type App struct {
	// Name is the prefix of the actions, and Title is what a person calls the app.
	Name, Title, Description string
	// Packages are the builds of the app. The first that is installed is used.
	Packages []string
	// Instructions give an agent the workflow, the limits and the errors.
	Instructions string
	Catalog      *Catalog
	Actions      []Action
	// Screens say where the catalog's controls are, so that they can be tried on a phone.
	Screens []Screen
	// Account says that the app can be signed out.
	Account bool
	// Welcome, if set, shows only before an account has been set up.
	Welcome Locator
	// Probe, if set, gives the status of a plugin that works without its app.
	Probe func(*Session) error

	wait      time.Duration
	signedOut sync.Map // by device ID, as last seen
}

var (
	_ core.Initializer    = (*App)(nil)
	_ core.StatusReporter = (*App)(nil)
)

type settings struct {
	Wait float64 `json:"wait_seconds,omitempty" jsonschema:"how long to wait for a screen to appear" default:"10" range:"0 60"`
}

var settingsSchema = sync.OnceValue(func() *jsonschema.Schema { return schema.Of[settings]() })

// Info implements [core.Plugin].
func (a *App) Info() core.Info {
	info := core.Info{
		Name: a.Name, DisplayName: a.Title, Description: a.Description, TargetApps: a.Packages,
		Instructions: a.Instructions, Locators: a.Catalog.controls(), Screens: kit.Map(a.Screens, Screen.declared), Settings: settingsSchema(),
	}
	var unknown []string
	for _, control := range info.Locators {
		if len(control.Selectors) == 0 {
			unknown = append(unknown, control.Description)
		}
	}
	if len(unknown) > 0 {
		info.Instructions += fmt.Sprintf("\nThese need calibration before first use: %s. Ask the person to run `tapgate calibrate %s`.",
			strings.Join(unknown, "; "), a.Name)
	}
	return info
}

// Facts lists what the plugin rests on.
func (a *App) Facts() []Fact { return a.Catalog.facts }

// Init implements [core.Initializer].
func (a *App) Init(_ context.Context, setup core.Setup) error {
	var s settings
	err := setup.Decode(&s)
	a.wait = time.Duration(s.Wait * float64(time.Second))
	return err
}

// Capabilities implements [core.Plugin].
func (a *App) Capabilities() []core.Capability {
	var all []core.Capability
	for _, action := range a.Actions {
		all = append(all, action.capabilities(a)...)
	}
	return all
}

// Status implements [core.StatusReporter]. It opens nothing, so it knows of a
// sign-in page only if that is in front or was met by the last action.
func (a *App) Status(ctx context.Context, call *core.Call) (core.Status, error) {
	if call.Phone == nil {
		return core.Status{Message: "no phone is available"}, nil
	}
	s := a.session(ctx, call)
	defer s.stop(nil)
	if a.Probe != nil {
		s.Fail(a.Probe(s))
	} else {
		s.requireInstalled()
	}
	if s.Err() != nil {
		return core.Status{}, s.Err()
	}
	if a.Account && a.inFront(ctx, s) {
		a.signedOut.Store(call.Phone.Info().ID, s.showsSignIn())
	}
	if out, _ := a.signedOut.Load(call.Phone.Info().ID); out == true {
		return core.Status{}, a.errSignedOut()
	}
	return core.Status{Ready: true}, nil
}

// inFront reads the screen if the app is on it. A screen that cannot be read says nothing.
func (a *App) inFront(ctx context.Context, s *Session) bool {
	look, err := s.Phone.Look(ctx, adb.ObserveOptions{})
	if err != nil || look.State.App != s.pkg {
		return false
	}
	s.Look()
	return s.Tree() != nil
}

func (a *App) errSignedOut() error {
	return core.Errorf(core.Unavailable, "%s is signed out; ask the person to sign in on the phone", a.Title)
}

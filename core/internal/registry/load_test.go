package registry_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"os"
	"runtime"
	"testing"
	"testing/synctest"
	"time"

	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/core/door"
	"github.com/tapgate/tapgate/core/internal/registry"
	"github.com/tapgate/tapgate/internal/core/config"
)

func TestLoadsByDependenciesThenPriorityAndStopsInReverse(t *testing.T) {
	late, first, base, plain := plugin("late"), plugin("first", "base"), plugin("base"), plugin("plain")
	late.info.Priority, first.info.Priority, base.info.Priority = 5, -5, 9
	var d diary
	b := start(t, "", d.follow(late, first, base, plain)...)
	d.want(t, "Init base, Init first, Init plain, Init late")
	b.close()
	d.want(t, "Destroy late, Destroy plain, Destroy first, Destroy base")
}

func TestAPluginThatCannotLoadSaysWhy(t *testing.T) {
	with := func(name string, change func(*fake)) *fake {
		p := plugin(name)
		change(p)
		return p
	}
	ok := func(http.ResponseWriter, *http.Request) {}
	b := start(t, "plugins: {sleeper: {enabled: false}, godo: {}, picky: {colour: red}, pkg: {package: x}, still: {heartbeat: 5m}, hasty: {heartbeat: 1ms}}",
		plugin("good"), plugin("good"), plugin("Bad Name"), plugin("sleeper"), plugin("picky"), plugin("still"), plugin("hasty"),
		plugin("a", "b"), plugin("b", "a"), plugin("c", "a"), plugin("orphan", "nobody"), plugin("needy", "sleeper"),
		with("keyless", func(p *fake) { p.unmet = errors.New("set a key") }), plugin("follower", "keyless"),
		with("twice", func(p *fake) { p.capabilities = append(p.capabilities, capability("go")) }),
		with("risky", func(p *fake) { p.capabilities[0].Risk = "high" }),
		with("leaky", func(p *fake) { p.capabilities[0].Secret = []string{"pin"} }),
		with("garbled", func(p *fake) { p.capabilities[0].Examples = []core.Example{{Params: json.RawMessage("{")}} }),
		with("far", func(p *fake) { p.providers = []core.Provider{{Name: "x", Position: 101}} }),
		with("clash", func(p *fake) { p.routes = []core.Route{{Path: "/x", Handler: ok}, {Path: "/x", Handler: ok}} }),
	)
	for name, want := range map[string]string{
		"good#2": "another plugin is named good", "Bad Name": "must be lower-case",
		"a": "cycle: a → b → a", "b": "cycle: a → b → a", "c": "depends on the plugin a, which is not running",
		"orphan": "depends on the plugin nobody, which is not installed", "needy": "sleeper, which is not running: it is disabled",
		"godo": "has no package; did you mean good?", "pkg": "loads no packages",
		"picky": `plugins.picky in the config: there is no setting "colour" (it takes none)`,
		"still": "it has no heartbeat", "hasty": "at least 1s", "keyless": "set a key", "follower": "not running: set a key",
		"twice": "twice.go is declared twice", "risky": "use read, act or commit", "leaky": `no parameter "pin"`,
		"garbled": "JSON", "far": "from -100 to 100", "clash": "conflicts with",
	} {
		p := b.listed(name)
		wantText(t, p.Error, want)
		if p.Dormant != (name == "keyless") {
			t.Errorf("%s: dormant is %v", name, p.Dormant)
		}
	}
	if infos := b.Infos(); len(infos) != 1 || infos[0].Name != "good" {
		t.Errorf("running: %+v", infos)
	}
	if _, err := b.Lookup("sleeper.go"); !errors.Is(err, core.Unavailable) {
		t.Errorf("a disabled plugin's capability: %v", err)
	}
}

func TestABrokenHookStopsNoOtherPlugin(t *testing.T) {
	hooks := []string{"Condition", "Init", "Capabilities", "Tables", "Services", "Providers", "Evaluators",
		"Subscriptions", "Routes", "Workers", "Models", "Heartbeat", "Start", "Status", "Destroy", "Info"}
	for _, want := range []string{"panicked: boom", "without returning", "did not finish"} {
		t.Run(want, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				misbehave := map[string]func(){"panicked: boom": func() { panic("boom") }, "without returning": runtime.Goexit, "did not finish": hang(t)}[want]
				var d diary
				plugins := d.follow(plugin("before"))
				for i, broken := range hooks {
					p := plugin(fmt.Sprint("p", i))
					p.hook = func(hook string) {
						if hook == broken {
							misbehave()
						}
					}
					plugins = append(plugins, p)
				}
				b := start(t, "", append(plugins, d.follow(plugin("after"))...)...)
				must(b.Lookup("after.go"))(t)
				time.Sleep(time.Minute)

				for i, hook := range hooks {
					switch name := fmt.Sprint("p", i); hook {
					case "Info":
						wantText(t, b.listed("*registry_test.fake").Error, want)
					case "Status":
						wantText(t, b.listed(name).Status.Message, want)
					case "Destroy":
					default:
						wantText(t, b.listed(name).Error, want)
					}
				}
				b.close()
				d.want(t, "Init before, Init after, Destroy after, Destroy before")
			})
		})
	}
}

func TestASlowPluginLoadsLateAndItsDependantsWait(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		slow := plugin("slow")
		slow.hook = func(hook string) {
			if hook == "Init" {
				time.Sleep(20 * time.Second)
			}
		}
		b := start(t, "", slow, plugin("child", "slow"), plugin("other"))
		wantText(t, b.listed("child").Error, "still loading")
		must(b.Lookup("other.go"))(t)
		wantText(t, b.listed("slow").Error, "still loading")
		must(b.Lookup("child.go"))(t)
	})
}

func TestSettingsApplyLive(t *testing.T) {
	base, child, other := plugin("base"), plugin("child", "base"), plugin("other")
	base.info.Settings = core.SchemaOf[struct {
		Size int `json:"size,omitempty"`
	}]()
	base.info.Settings.Properties["size"].Default = json.RawMessage("3")
	var d diary
	b := start(t, "", d.follow(base, child, other)...)
	d.want(t, "Init base, Init child, Init other")
	wantText(t, string(base.runtime.Load().Settings), `{"size":3}`)
	must(os.Stat(base.runtime.Load().Dir))(t)

	b.configure("approval: {timeout: 1m}")
	d.want(t, "")
	b.configure("plugins: {base: {size: 4}}")
	d.want(t, "Destroy child, Destroy base, Init base, Init child")
	wantText(t, string(base.runtime.Load().Settings), `{"size":4}`)

	b.configure("plugins: {base: {size: big}}")
	d.want(t, "Destroy child, Destroy base")
	wantText(t, b.listed("base").Error, `setting "size" must be an integer, not a string`)
	b.configure("")
	d.want(t, "Init base, Init child")
}

func TestDisablingLastsUntilTheConfigSaysOtherwise(t *testing.T) {
	var d diary
	b := start(t, "", d.follow(plugin("base"), plugin("child", "base"))...)
	check(t, b.manage(door.Reload, "base"))
	d.want(t, "Init base, Init child, Destroy child, Destroy base, Init base, Init child")

	check(t, b.manage(door.Disable, "base"))
	b.restart()
	d.want(t, "Destroy child, Destroy base")
	wantText(t, b.manage(door.Reload, "base"), "enable it instead")
	wantText(t, b.manage(door.Enable, "child"), "depends on the plugin base")
	wantText(t, b.manage(door.Enable, "bsae"), "did you mean base?")

	b.configure("plugins: {base: {enabled: false}}")
	b.configure("plugins: {base: {enabled: true}}")
	d.want(t, "Init base, Init child")

	b.configure("plugins: {child: {enabled: false}}")
	check(t, b.manage(door.Enable, "child"))
	d.want(t, "Destroy child, Init child")
}

func TestAPackageIsOpenedOnceAndKnownOnlyAfterInit(t *testing.T) {
	var d diary
	load := func(entry config.Plugin) (core.Plugin, error) {
		d.add("open", entry.Package)
		p := &fake{info: core.Info{Name: "ext"}}
		p.hook = func(hook string) {
			if hook == "Init" {
				p.capabilities, p.info.Version = []core.Capability{capability("late")}, "2"
			}
		}
		return p, nil
	}
	const entries = "plugins: {ext: {package: a, any: thing}, misnamed: {package: b}, idle: {package: c, enabled: false}}"
	b := startWith(t, entries, registry.Options{Plugins: []core.Plugin{plugin("ext")}, Load: load, Store: openStore(t)})
	b.configure(entries)
	d.want(t, "open a, open b")
	wantText(t, must(b.Lookup("ext.late"))(t).Plugin.Version, "2")
	wantText(t, b.listed("misnamed").Error, `b is the plugin "ext"`)
	check(t, b.manage(door.Reload, "ext"))
	d.want(t, "open a")
}

type counter struct{ n int }

func TestServices(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var d diary
		stopping := func(name string, stop func()) core.Service {
			return core.NewService(name, func(context.Context, core.Resources) (string, error) { return name, nil },
				func(_ context.Context, name string) error { d.add("stop", name); stop(); return nil })
		}
		stuck := hang(t)
		owner, user := plugin("owner"), plugin("user", "owner")
		owner.services = []core.Service{
			core.NewService("broken", func(context.Context, core.Resources) (string, error) { panic("boom") }, nil),
			core.NewService("counter", func(context.Context, core.Resources) (*counter, error) { return &counter{7}, nil }, nil),
			stopping("polite", func() {}),
			stopping("stuck", func() { stuck() }),
			stopping("crashes", func() { panic("bang") }),
		}
		b := start(t, "", append(d.follow(owner), user)...)
		synctest.Wait()
		if service[*counter](t, user).n != 7 {
			t.Error("found another counter")
		}
		wantText(t, b.listed("owner").Services, "{broken failed it panicked: boom} {counter running } {polite running }")

		services := user.runtime.Load().Services
		check(t, b.manage(door.Disable, "owner"))
		d.want(t, "Init owner, stop crashes, stop stuck, stop polite, Destroy owner")
		_, err := core.Lookup[*counter](services)
		wantText(t, err, "no running service is a *registry_test.counter")
	})
}

func TestTheModelOfHighestPriorityAnswers(t *testing.T) {
	with := func(name string, priority int) *fake {
		p := plugin(name)
		p.models = []core.ModelHandler{{Kind: core.LargeModel, Priority: priority, Complete: func(context.Context, core.Prompt) (core.Message, error) {
			return core.Message{Text: name}, nil
		}}}
		return p
	}
	low, keyless := with("low", -1), with("keyless", 9)
	keyless.unmet = errors.New("set a key")
	start(t, "", low, with("high", 2), with("mid", 1), keyless)
	models := service[core.Models](t, low)
	wantText(t, must(models.Complete(t.Context(), core.LargeModel, core.Prompt{}))(t).Text, "high")
	_, err := models.Complete(t.Context(), core.SmallModel, core.Prompt{})
	wantText(t, err, "no small model is connected; keyless: set a key")
}

package android

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/tapgate/tapgate/adb"
	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/internal/base/onoff"
	"github.com/tapgate/tapgate/internal/base/printable"
	"github.com/tapgate/tapgate/internal/base/schema"
)

func infoTool() core.Capability {
	return core.Capability{
		Name:        "device_info",
		Description: "Model, battery and network; or the installed apps.",
		Parameters:  schema.Of[infoParams](),
		Headless:    true,
		Tool:        tool(groupDevices, core.Read),
		Similes:     words("about phone, list apps, list packages"),
		Keywords:    words("charge, android version, ssid, installed"),
		Prepare:     summarised("Read facts about the phone"),
		Run:         core.WithParams(deviceInfo),
	}
}

type infoParams struct {
	What string `json:"what,omitempty" enum:"all battery network device apps" default:"all"`
}

type infoData struct {
	Device  *adb.Info    `json:"device,omitempty"`
	Battery *adb.Battery `json:"battery,omitempty"`
	Network *adb.Network `json:"network,omitempty"`
}

// deviceInfo reports the parts that it can read, and fails only with none.
func deviceInfo(ctx context.Context, call *core.Call, p infoParams) (core.Result, error) {
	if p.What == "apps" {
		return listApps(ctx, call)
	}
	phone := call.Phone.Device()
	r := &infoReport{what: p.What}
	data := infoData{
		Device:  readPart(ctx, r, "device", phone.Info, describeModel),
		Battery: readPart(ctx, r, "battery", phone.Battery, describeBattery),
		Network: readPart(ctx, r, "network", phone.Network, describeNetwork),
	}
	if data == (infoData{}) {
		return core.Result{}, r.failures
	}
	return report(data, r.lines...), nil
}

type infoReport struct {
	what     string
	lines    []string
	failures error
}

// readPart adds a line to the report. It returns nil if the part is not wanted, or cannot be read.
func readPart[T any](ctx context.Context, r *infoReport, name string, read func(context.Context) (T, error), describe func(T) string) *T {
	if r.what != "all" && r.what != name {
		return nil
	}
	value, err := read(ctx)
	if err != nil {
		r.lines = append(r.lines, printable.Line(fmt.Sprintf("%s: could not be read: %v", name, err)))
		r.failures = errors.Join(r.failures, err)
		return nil
	}
	r.lines = append(r.lines, printable.Line(name+": "+describe(value)))
	return &value
}

func describeModel(i adb.Info) string {
	return fmt.Sprintf("%s %s, Android %s (API %d), locale %s, serial %s", i.Manufacturer, i.Name, i.Android, i.SDK, i.Locale, i.Serial)
}

func describeBattery(b adb.Battery) string {
	if !b.Present {
		return "none"
	}
	return fmt.Sprintf("%d %%, %s, %.1f °C%s", b.Percent, b.Status, b.Celsius, either(b.Faked, " (set by hand, for a test)", ""))
}

func describeNetwork(n adb.Network) string {
	return fmt.Sprintf("Wi-Fi %s%s, mobile data %s, airplane mode %s",
		onoff.Word(n.WiFi), either(n.SSID == "", "", " and connected to "+printable.Quote(n.SSID)), onoff.Word(n.MobileData), onoff.Word(n.Airplane))
}

type appsData struct {
	Apps     []string      `json:"apps"`
	Profiles []adb.Profile `json:"profiles,omitempty"`
	// Launchable are the Apps that have an icon. It is left out if the phone does not say.
	Launchable []string `json:"launchable,omitempty"`
}

func readApps(ctx context.Context, phone *adb.Device) (all appsData, err error) {
	if all.Apps, err = phone.Packages(ctx); err == nil {
		all.Profiles, err = phone.Profiles(ctx)
	}
	return all, err
}

func listApps(ctx context.Context, call *core.Call) (core.Result, error) {
	all, err := readApps(ctx, call.Phone.Device())
	if err != nil {
		return core.Result{}, err
	}
	hidden := hiddenFrom(call)
	var lines []string
	list := func(apps *[]string, where string) {
		*apps = slices.DeleteFunc(*apps, hidden.has)
		lines = append(lines, count(len(*apps), "app")+where+":", printable.Lines(strings.Join(*apps, "\n")))
	}
	list(&all.Apps, "")
	if icons, err := call.Phone.Device().Launchable(ctx); err == nil {
		all.Launchable = slices.DeleteFunc(icons, hidden.has)
	}
	for i, p := range all.Profiles {
		if p.Closed {
			lines = append(lines, "The profile "+printable.Quote(p.Name)+" does not let its apps be listed.")
		} else {
			list(&all.Profiles[i].Packages, " in the profile "+printable.Quote(p.Name)+", which open by their icons")
		}
	}
	return report(all, lines...), nil
}

package adb

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
	_ "time/tzdata" // Windows and small containers have no zone files

	"github.com/tapgate/tapgate/adb/screen"
)

// Info says what kind of phone this is.
type Info struct {
	Manufacturer string `json:"manufacturer"`
	Model        string `json:"model"`
	// Name is what the phone is sold as, where it says; otherwise the model.
	Name    string `json:"name"`
	Android string `json:"android"`
	SDK     int    `json:"sdk"`
	Build   string `json:"build"`
	Locale  string `json:"locale"`
	// Serial is the hardware's own, which a wireless [Entry] does not show.
	Serial string `json:"serial"`
}

// A value can span lines.
var property = regexp.MustCompile(`(?ms)^\[([^\]\n]+)\]: \[(.*?)\]\r?$`)

func parseProps(out string) map[string]string {
	props := map[string]string{}
	for _, match := range property.FindAllStringSubmatch(out, -1) {
		props[match[1]] = match[2]
	}
	return props
}

// Info reads the model and the release of Android.
func (d *Device) Info(ctx context.Context) (Info, error) {
	return get(ctx, d, reads("Read the phone's model and version"), func(ctx context.Context) (Info, error) {
		out, err := d.ask(ctx, "getprop")
		info := infoFrom(parseProps(out))
		d.phone.sdk.CompareAndSwap(0, int64(info.SDK))
		return info, err
	})
}

// API levels, by the release that people know.
const (
	android10 = 29
	android11 = 30
	android13 = 33
)

// sdk returns the phone's API level, which it asks for only once.
func (d *Device) sdk(ctx context.Context) (int64, error) {
	if known := d.phone.sdk.Load(); known != 0 {
		return known, nil
	}
	out, err := d.ask(ctx, "getprop", "ro.build.version.sdk")
	d.phone.sdk.Store(int64(number(out)))
	return d.phone.sdk.Load(), err
}

// upTo reports that the phone is known to have that API level or a lower one.
func (d *Device) upTo(ctx context.Context, level int64) bool {
	sdk, _ := d.sdk(ctx) // the next command will say what is wrong with the link
	return sdk > 0 && sdk <= level
}

func infoFrom(props map[string]string) Info {
	return Info{
		Manufacturer: props["ro.product.manufacturer"],
		Model:        props["ro.product.model"],
		Name:         cmp.Or(props["ro.product.marketname"], props["ro.product.model"]),
		Android:      props["ro.build.version.release"],
		SDK:          number(props["ro.build.version.sdk"]),
		Build:        props["ro.build.fingerprint"],
		Locale:       cmp.Or(props["persist.sys.locale"], props["ro.product.locale"]),
		Serial:       props["ro.serialno"],
	}
}

// Identity names the hardware. It is the same over USB and Wi-Fi and after a
// restart, differs between two phones that share a serial, and is safe in a
// file name. A factory reset changes it.
func (d *Device) Identity(ctx context.Context) (string, error) {
	return get(ctx, d, reads("Read the phone's identity"), func(ctx context.Context) (string, error) {
		parts, out, err := d.askEach(ctx, "getprop ro.serialno", "settings get --user 0 secure android_id")
		if err != nil {
			return "", err
		}
		serial, id := strings.TrimSpace(parts[0]), strings.TrimSpace(parts[1])
		if err := judge("settings", out); err != nil {
			return "", err
		}
		// Copies of one emulator share both, and so would phones without an id.
		if id == "" || id == "null" || strings.HasPrefix(d.entry.Serial, "emulator-") {
			id = d.entry.Serial
		}
		sum := sha256.Sum256([]byte(serial + "\n" + id))
		return fmt.Sprintf("%s-%x", cmp.Or(notAlphanumeric.ReplaceAllString(serial, ""), "phone"), sum[:4]), nil
	})
}

var notAlphanumeric = regexp.MustCompile(`[^A-Za-z0-9]`)

// TimeZone returns the zone that the phone's clock shows.
func (d *Device) TimeZone(ctx context.Context) (*time.Location, error) {
	return parsed(ctx, d, reads("Read the phone's time zone"), "getprop persist.sys.timezone", func(out string) (*time.Location, error) {
		zone, err := time.LoadLocation(strings.TrimSpace(out)) // unset is UTC, on the phone too
		if err != nil {
			return nil, fmt.Errorf("the phone's time zone: %w", err)
		}
		return zone, nil
	})
}

// user is the value for --user. Without it, a work profile or Secure Folder
// makes package commands fail, and content commands read user 0.
func (d *Device) user(ctx context.Context) (string, error) {
	out, err := d.ask(ctx, "am", "get-current-user")
	if err != nil {
		return "", err
	}
	user := strings.TrimSpace(out)
	if _, err := strconv.ParseUint(user, 10, 31); err != nil {
		return "", unexpectedOutput("am get-current-user", out)
	}
	return user, nil
}

// asUser puts --user between a command and its arguments.
func (d *Device) asUser(ctx context.Context, program []string, args ...string) ([]string, error) {
	user, err := d.user(ctx)
	return slices.Concat(program, []string{"--user", user}, args), err
}

func (d *Device) askAsUser(ctx context.Context, program []string, args ...string) (string, error) {
	words, err := d.asUser(ctx, program, args...)
	if err != nil {
		return "", err
	}
	return d.ask(ctx, words...)
}

// Display is the screen in its natural orientation. Size and Density differ
// from the physical ones where the person has overridden them.
type Display struct {
	PhysicalSize    screen.Size `json:"physical_size"`
	Size            screen.Size `json:"size"`
	PhysicalDensity int         `json:"physical_density"`
	Density         int         `json:"density"`
}

// Display reads the screen's sizes. [State] has the size as now rotated.
func (d *Device) Display(ctx context.Context) (Display, error) {
	return parsed(ctx, d, reads("Read the screen's size"), "wm size && wm density", parseDisplay)
}

func parseDisplay(out string) (Display, error) {
	values := namedValues(out)
	size := func(name string) screen.Size {
		width, height, _ := strings.Cut(values[name], "x")
		return screen.Size{Width: number(width), Height: number(height)}
	}
	d := Display{PhysicalSize: size("Physical size"), PhysicalDensity: number(values["Physical density"])}
	d.Size = cmp.Or(size("Override size"), d.PhysicalSize)
	d.Density = cmp.Or(number(values["Override density"]), d.PhysicalDensity)
	if d.Size.Width <= 0 || d.Size.Height <= 0 {
		return Display{}, unexpectedOutput("wm size", out)
	}
	return d, nil
}

// namedValues reads "name: value" lines. The first of a name wins.
func namedValues(out string) map[string]string {
	values := map[string]string{}
	for line := range lines(out) {
		name, value, ok := strings.Cut(line, ":")
		if _, seen := values[name]; ok && !seen {
			values[name] = strings.TrimSpace(value)
		}
	}
	return values
}

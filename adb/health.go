package adb

import (
	"cmp"
	"context"
	"regexp"
	"strconv"
	"strings"
)

// Battery is the state of charge.
type Battery struct {
	// Present is false on some emulators, where the rest means nothing.
	Present bool `json:"present"`
	Percent int  `json:"percent"`
	// Status is "charging", "discharging", "not charging", "full" or "unknown".
	Status  string  `json:"status"`
	Plugged bool    `json:"plugged"`
	Celsius float64 `json:"celsius"`
	// Faked says that someone has set these values by hand, for a test.
	Faked bool `json:"faked,omitempty"`
}

// Battery reads the battery.
func (d *Device) Battery(ctx context.Context) (Battery, error) {
	return parsed(ctx, d, reads("Read the battery"), "dumpsys battery", parseBattery)
}

var batteryStatuses = map[string]string{"2": "charging", "3": "discharging", "4": "not charging", "5": "full"}

func parseBattery(dump string) (Battery, error) {
	values := namedValues(dump)
	if values["level"] == "" {
		return Battery{}, unexpectedOutput("dumpsys battery", dump)
	}
	b := Battery{
		Present: values["present"] != "false",
		Percent: 100 * number(values["level"]) / cmp.Or(number(values["scale"]), 100),
		Status:  cmp.Or(batteryStatuses[values["status"]], "unknown"),
		Celsius: float64(number(values["temperature"])) / 10,
		Faked:   strings.Contains(dump, "UPDATES STOPPED"),
	}
	for _, source := range []string{"AC", "USB", "Wireless", "Dock"} {
		b.Plugged = b.Plugged || values[source+" powered"] == "true"
	}
	return b, nil
}

// Network says which radios are on.
type Network struct {
	WiFi bool `json:"wifi"`
	// SSID is empty when not connected, and before Android 11.
	SSID       string `json:"ssid,omitempty"`
	MobileData bool   `json:"mobile_data"`
	Airplane   bool   `json:"airplane"`
}

var connectedTo = regexp.MustCompile(`Wifi is connected to "(.*)"`)

// Network reads the radios.
func (d *Device) Network(ctx context.Context) (Network, error) {
	return get(ctx, d, reads("Read the network's state"), func(ctx context.Context) (Network, error) {
		parts, out, err := d.askEach(ctx, "cmd wifi status 2>&1", switches[WiFi].read, switches[MobileData].read, switches[Airplane].read)
		if err != nil {
			return Network{}, err
		}
		out.Stdout = parts[1] // older releases have no "cmd wifi"
		return Network{
			SSID: find(connectedTo, parts[0]), WiFi: WiFi.on(parts[1]), MobileData: MobileData.on(parts[2]), Airplane: Airplane.on(parts[3]),
		}, judge("settings", out)
	})
}

// Space is an amount of memory or storage, in bytes.
type Space struct {
	Total     int64 `json:"total"`
	Available int64 `json:"available"`
}

// Memory reads how much RAM the phone has.
func (d *Device) Memory(ctx context.Context) (Space, error) {
	return parsed(ctx, d, reads("Read the phone's memory"), "cat /proc/meminfo", func(out string) (Space, error) {
		values := namedValues(out)
		space := Space{kibibytes(values["MemTotal"]), kibibytes(cmp.Or(values["MemAvailable"], values["MemFree"]))}
		if space.Total == 0 {
			return Space{}, unexpectedOutput("/proc/meminfo", out)
		}
		return space, nil
	})
}

// Storage reads how much room there is for apps and files.
func (d *Device) Storage(ctx context.Context) (Space, error) {
	return parsed(ctx, d, reads("Read the phone's free storage"), "df -k /data", parseStorage)
}

func parseStorage(out string) (Space, error) {
	for line := range lines(out) {
		if f := strings.Fields(line); len(f) >= 6 && kibibytes(f[1]) > 0 {
			return Space{kibibytes(f[1]), kibibytes(f[3])}, nil
		}
	}
	return Space{}, unexpectedOutput("df", out)
}

func kibibytes(text string) int64 {
	n, _ := strconv.ParseInt(strings.TrimSuffix(text, " kB"), 10, 48)
	return n << 10
}

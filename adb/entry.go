package adb

import (
	"regexp"
	"strconv"
	"strings"
)

// Entry is one line of the adb server's device list. Serials can repeat;
// transport ids cannot, and a phone gets a new one each time it connects.
type Entry struct {
	Serial      string `json:"serial"`
	State       string `json:"state"`
	Model       string `json:"model,omitempty"`
	Product     string `json:"product,omitempty"`
	Device      string `json:"device,omitempty"`
	TransportID uint64 `json:"transport_id"`
}

// Ready reports whether the phone takes commands.
func (e Entry) Ready() bool { return e.State == "device" }

// Wireless reports whether adb reaches the phone over the network, so that
// turning its Wi-Fi off would cut the link.
func (e Entry) Wireless() bool {
	return strings.Contains(e.Serial, ":") || strings.Contains(e.Serial, "._adb")
}

// Remedy tells a person how to make the phone ready. It is empty if it is.
func (e Entry) Remedy() string {
	word, _, _ := strings.Cut(e.State, " ")
	switch word {
	case "device":
		return ""
	case "unauthorized":
		return "unlock the phone and accept the USB debugging prompt"
	case "authorizing", "connecting":
		return "wait a moment; it is still connecting"
	case "offline":
		if e.Wireless() {
			return "check that the phone is on this network with wireless debugging on, then connect again"
		}
		return "unplug the phone and plug it in again, or turn USB debugging off and on"
	case "no":
		return "this user may not open the USB device: add a udev rule for it, join the plugdev group and plug it in again"
	case "bootloader", "recovery", "rescue", "sideload":
		return "restart the phone into Android"
	default:
		return "unplug the phone and plug it in again"
	}
}

// transport identifies one connection of one phone to one run of the server.
type transport struct {
	serial string
	id     uint64
}

func (e Entry) transport() transport { return transport{e.Serial, e.TransportID} }

var (
	// Serials and states can both hold spaces, so only the state's words part them.
	knownState = regexp.MustCompile(`^(.*?\S)\s+(device|offline|unauthorized|authorizing|connecting|bootloader|recovery|rescue|sideload|host|unknown|no permissions(?: \(.*\))?(?:; see \S+)?)(\s.*)?$`)
	otherState = regexp.MustCompile(`^(\S+)\s+(\S+)(.*)$`)
)

func parseEntries(list string) []Entry {
	entries := []Entry{}
	for line := range lines(list) {
		match := knownState.FindStringSubmatch(line)
		if match == nil {
			match = otherState.FindStringSubmatch(line)
		}
		if match == nil {
			continue
		}
		e := Entry{Serial: match[1], State: match[2]}
		for _, field := range strings.Fields(match[3]) {
			switch key, value, _ := strings.Cut(field, ":"); key {
			case "model":
				e.Model = value
			case "product":
				e.Product = value
			case "device":
				e.Device = value
			case "transport_id":
				e.TransportID, _ = strconv.ParseUint(value, 10, 64)
			}
		}
		entries = append(entries, e)
	}
	return entries
}

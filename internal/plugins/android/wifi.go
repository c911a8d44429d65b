package android

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"regexp"
	"strconv"
	"strings"

	"github.com/tapgate/tapgate/adb"
	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/internal/base/printable"
	"github.com/tapgate/tapgate/internal/base/schema"
)

const usualPort = 5555

var (
	plainAddress = regexp.MustCompile(`^[\w.:%\[\]-]+:\d+$`)
	pairingCode  = regexp.MustCompile(`^\s*(\d\s*){6}$`)
)

func wifiTool() core.Capability {
	return core.Capability{
		Name:        "wifi",
		Description: "Attach or detach a phone over the network. auto connects to paired phones that announce themselves.",
		Parameters:  schema.Of[wifiParams](),
		NoDevice:    true,
		Secret:      []string{"code"},
		Tool:        tool(groupDevices, core.Commit),
		Similes:     words("wireless debugging, pair phone"),
		Keywords:    words("tcp, ip address, mdns, network"),
		Prepare:     core.WithParams(prepareWifi),
		Run:         core.WithParams(runWifi),
	}
}

type wifiParams struct {
	Action string `json:"action" enum:"connect disconnect auto pair"`
	Host   string `json:"host,omitempty"`
	Port   int    `json:"port,omitempty" default:"5555" range:"1 65535"`
	Code   string `json:"code,omitempty" jsonschema:"the pairing code"`
}

// address takes a port in the host, as the phone shows it, over the port parameter.
func (p wifiParams) address() string {
	host := strings.TrimSpace(p.Host)
	if _, _, err := net.SplitHostPort(host); err == nil || strings.Contains(host, "._adb") {
		return host
	}
	return net.JoinHostPort(strings.Trim(host, "[]"), strconv.Itoa(p.Port))
}

func prepareWifi(_ context.Context, _ *core.Call, p wifiParams) (core.Intent, error) {
	switch {
	case p.Action == "auto":
		return core.Intent{Summary: "Connect to the paired phones on this network"}, nil
	case strings.TrimSpace(p.Host) == "":
		return core.Intent{}, invalid("%s needs a host, which the phone shows under Wireless debugging", p.Action)
	case !plainAddress.MatchString(p.address()) && !strings.Contains(p.Host, "._adb"):
		return core.Intent{}, invalid("%s is not an address such as 192.168.1.20:5555", printable.Quote(p.Host))
	case p.Action == "disconnect":
		return core.Intent{Summary: "Disconnect the phone at " + p.address()}, nil
	case p.Action == "connect":
		return core.Intent{Summary: "Connect to the phone at " + p.address()}, nil
	case !pairingCode.MatchString(p.Code), strings.HasSuffix(p.address(), ":"+strconv.Itoa(usualPort)):
		return core.Intent{}, invalid("pair needs the six-digit code and the port that the phone's pairing dialog shows")
	}
	return core.Intent{Summary: "Pair with the phone at " + p.address(), Risk: core.Commit, Why: "a pairing lasts until it is removed on the phone"}, nil
}

func runWifi(ctx context.Context, call *core.Call, p wifiParams) (core.Result, error) {
	var text string
	err := call.Fleet.Server(ctx, cmp.Or(call.Intent.Risk, core.Act), call.Intent.Summary, func(ctx context.Context, server *adb.Client) (err error) {
		switch p.Action {
		case "connect":
			text, err = server.Connect(ctx, p.address())
			text = "Connected to " + text + "."
		case "disconnect":
			text, err = "Disconnected.", server.Disconnect(ctx, p.address())
		case "pair":
			text, err = "Paired. Now connect, on the port that the Wireless debugging screen shows.", server.Pair(ctx, p.address(), p.Code)
		default:
			text, err = connectAnnounced(ctx, server)
		}
		return err
	})
	if err != nil {
		return core.Result{}, err
	}
	return core.Result{Text: text}, nil
}

func connectAnnounced(ctx context.Context, server *adb.Client) (string, error) {
	services, err := server.MDNS(ctx)
	if err != nil {
		return "", err
	}
	var lines []string
	connected := false
	for _, s := range services {
		if s.Pairing {
			lines = append(lines, fmt.Sprintf("%s is waiting to pair", printable.Quote(s.Address)))
		} else if serial, err := server.Connect(ctx, s.Address); err != nil {
			lines = append(lines, err.Error())
		} else {
			connected, lines = true, append(lines, "Connected to "+printable.Quote(serial))
		}
	}
	switch {
	case len(lines) == 0:
		return "", errors.New("no phone announces itself on this network; ask the person to turn on Wireless debugging, or connect by host")
	case !connected:
		return "", fmt.Errorf("no phone was connected: %s", strings.Join(lines, "; "))
	}
	return strings.Join(lines, "\n"), nil
}

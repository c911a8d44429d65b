package sim

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"net"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// session is one client's connection to the server.
type session struct {
	server *Server
	ctx    context.Context
	conn   net.Conn
}

func (c *session) request() (string, bool) {
	var prefix [4]byte
	if _, err := io.ReadFull(c.conn, prefix[:]); err != nil {
		return "", false
	}
	length, err := strconv.ParseUint(string(prefix[:]), 16, 16)
	if err != nil || length == 0 {
		return "", false
	}
	body := make([]byte, length)
	_, err = io.ReadFull(c.conn, body)
	return string(body), err == nil
}

func hexString(text string) string { return fmt.Sprintf("%04x%s", len(text), text) }

func (c *session) okay(rest string)   { fmt.Fprint(c.conn, "OKAY"+rest) }
func (c *session) answer(text string) { c.okay(hexString(text)) }
func (c *session) fail(text string)   { fmt.Fprint(c.conn, "FAIL"+hexString(text)) }

// hostRequest splits off the device selector. A serial may hold colons, so
// the request is found by its name.
var hostRequest = regexp.MustCompile(`(?s)^host(?:-(serial:.*?|transport-id:\d+|usb|local))?:((?:version|kill|devices|track-devices|features|host-features|get-|transport|tport|connect|disconnect|pair|mdns|wait-for|forward|killforward|list-forward|reconnect).*)$`)

func (c *session) serve() {
	line, ok := c.request()
	if !ok {
		return
	}
	parts := hostRequest.FindStringSubmatch(line)
	if parts == nil {
		c.fail(pick(strings.HasPrefix(line, "host"), "unknown host service '"+line[strings.Index(line, ":")+1:]+"'", "device offline (no transport)"))
		return
	}
	selector, request := parts[1], parts[2]
	switch verb, arg, _ := strings.Cut(request, ":"); verb {
	case "version":
		c.answer("0029")
	case "kill":
		c.okay("")
		c.server.Kill()
	case "devices", "devices-l":
		transports, _ := c.server.snapshot()
		c.answer(deviceList(transports, verb == "devices-l"))
	case "track-devices", "track-devices-l":
		c.track(verb == "track-devices-l")
	case "host-features":
		c.answer(modernFeatures)
	case "features", "get-state", "get-serialno":
		c.describe(selector, verb)
	case "transport":
		c.switchTo("serial:"+arg, false)
	case "transport-id":
		c.switchTo(request, false)
	case "transport-any", "transport-usb", "transport-local":
		c.switchTo(strings.TrimPrefix(verb, "transport-"), false)
	case "tport":
		c.switchTo(arg, true)
	case "wait-for-any-device", "wait-for-usb-device", "wait-for-local-device":
		c.waitFor(selector)
	case "connect":
		c.answer(c.server.connect(arg))
	case "disconnect":
		c.reply(c.server.disconnect(arg))
	case "pair":
		c.answer(c.server.pair(arg))
	case "mdns":
		c.answer(pick(arg == "check", "mdns daemon version [Openscreen discovery 0.0.0]\n", c.server.mdnsServices()))
	default:
		c.fail("unknown host service '" + request + "'")
	}
}

func (c *session) reply(text string, err error) {
	if err != nil {
		c.fail(err.Error())
		return
	}
	c.answer(text)
}

var notAlphanumeric = regexp.MustCompile(`[^A-Za-z0-9]`)

func deviceList(transports []*transport, long bool) string {
	var b strings.Builder
	for _, t := range transports {
		if !long {
			fmt.Fprintf(&b, "%s\t%s\n", t.serial, t.state)
			continue
		}
		fmt.Fprintf(&b, "%-22s %s", t.serial, t.state)
		if t.usb {
			fmt.Fprintf(&b, " usb:1-%d", t.id)
		}
		if opts := t.plug.phone.opts; t.state == stateReady {
			fmt.Fprintf(&b, " product:%s model:%s device:%[1]s", opts.Product, notAlphanumeric.ReplaceAllString(opts.Model, "_"))
		}
		fmt.Fprintf(&b, " transport_id:%d\n", t.id)
	}
	return b.String()
}

// watch calls visit now and on each change, until it returns false or the client hangs up.
func (c *session) watch(visit func([]*transport) bool) {
	ctx, stop := context.WithCancel(c.ctx)
	defer stop()
	c.server.serving.Go(func() {
		_, _ = io.Copy(io.Discard, c.conn)
		stop()
	})
	for {
		transports, changed := c.server.snapshot()
		if ctx.Err() != nil || !visit(transports) {
			return
		}
		select {
		case <-changed:
		case <-ctx.Done():
		}
	}
}

func (c *session) track(long bool) {
	c.okay("")
	sent := ""
	c.watch(func(transports []*transport) bool {
		if list := hexString(deviceList(transports, long)); list != sent {
			sent = list
			fmt.Fprint(c.conn, list)
		}
		return true
	})
}

func (c *session) waitFor(selector string) {
	c.okay("")
	c.watch(func(transports []*transport) bool {
		_, err := choose(transports, selector)
		if err == nil {
			c.okay("")
		}
		return err != nil
	})
}

// choose returns the one usable transport that a selector names.
func choose(transports []*transport, selector string) (*transport, error) {
	kind, name, _ := strings.Cut(selector, ":")
	transports = slices.DeleteFunc(transports, func(t *transport) bool {
		return kind == "serial" && t.serial != name || kind == "transport-id" && strconv.FormatUint(t.id, 10) != name ||
			kind == "usb" && !t.usb || kind == "local" && t.usb
	})
	switch {
	case len(transports) == 0 && kind == "serial":
		return nil, fmt.Errorf("device '%s' not found", name)
	case len(transports) == 0 && kind == "transport-id":
		return nil, fmt.Errorf("no device with transport id '%s'", name)
	case len(transports) == 0:
		return nil, errors.New("no devices/emulators found")
	case len(transports) > 1:
		return nil, errors.New(pick(kind == "serial", "more than one device with serial "+name, "more than one device/emulator"))
	}
	switch t := transports[0]; t.state {
	case stateReady:
		return t, nil
	case "unauthorized":
		return nil, errors.New("device unauthorized.\nThis adb server's $ADB_VENDOR_KEYS is not set\n" +
			"Try 'adb kill-server' if that seems wrong.\nOtherwise check for a confirmation dialog on your device.")
	case "connecting", "authorizing":
		return nil, errors.New("device still " + t.state)
	default:
		reason, denied := strings.CutPrefix(t.state, "no permissions")
		return nil, errors.New(pick(denied, "insufficient permissions for device:"+reason, "device offline"))
	}
}

func (c *session) transport(selector string) *transport {
	transports, _ := c.server.snapshot()
	t, err := choose(transports, selector)
	if err != nil {
		c.fail(err.Error())
	}
	return t
}

func (c *session) describe(selector, what string) {
	if t := c.transport(selector); t != nil {
		c.answer(map[string]string{"features": t.plug.phone.features(), "get-state": t.state, "get-serialno": t.serial}[what])
	}
}

func (c *session) switchTo(selector string, sendID bool) {
	t := c.transport(selector)
	if t == nil {
		return
	}
	c.okay(pick(sendID, string(binary.LittleEndian.AppendUint64(nil, t.id)), ""))
	defer context.AfterFunc(t.life, func() { c.conn.Close() })()
	name, ok := c.request()
	if !ok {
		return
	}
	service := t.plug.phone.open(name)
	if service == nil {
		c.fail("closed")
		return
	}
	c.okay("")
	t.plug.phone.run(t.life, service, c.conn)
}

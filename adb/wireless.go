package adb

import (
	"context"
	"errors"
	"fmt"
	"net"
	"regexp"
	"strings"

	"github.com/tapgate/tapgate/adb/internal/wire"
)

// Service is a phone that announces wireless debugging on the local network.
type Service struct {
	Name    string `json:"name"`
	Address string `json:"address"`
	// Pairing marks an address for [Client.Pair]; the others are for [Client.Connect].
	Pairing bool `json:"pairing"`
}

var (
	hostPattern = regexp.MustCompile(`^[\w.:%-]+$`)
	codePattern = regexp.MustCompile(`^\d{6}$`)
)

// Connect attaches the phone at HOST or HOST:PORT, and returns its serial.
func (c *Client) Connect(ctx context.Context, address string) (string, error) {
	address, err := hostAndPort(address, "5555")
	if err != nil {
		return "", err
	}
	reply, err := c.change(ctx, "host:connect:"+address)
	if err != nil {
		return "", err
	}
	// The server says OKAY whatever happened.
	if serial, ok := strings.CutPrefix(strings.TrimPrefix(reply, "already "), "connected to "); ok {
		return strings.TrimSpace(serial), nil
	}
	if strings.HasPrefix(reply, "failed to authenticate") {
		return "", fmt.Errorf("%s: unlock the phone and accept the debugging prompt", excerpt(reply))
	}
	return "", fmt.Errorf("%s; check the address under Wireless debugging on the phone, and pair it first", excerpt(reply))
}

// Disconnect drops one wireless phone.
func (c *Client) Disconnect(ctx context.Context, address string) error {
	if strings.TrimSpace(address) == "" { // the server would drop them all
		return invalid("say which address to disconnect")
	}
	_, err := c.change(ctx, "host:disconnect:"+strings.TrimSpace(address))
	return err
}

// Pair trusts the phone at HOST:PORT, with the code that its pairing dialog shows.
func (c *Client) Pair(ctx context.Context, address, code string) error {
	address, err := hostAndPort(address, "")
	if err != nil {
		return err
	}
	code = strings.Join(strings.Fields(code), "")
	if !codePattern.MatchString(code) {
		return invalid("a pairing code has six digits")
	}
	reply, err := c.change(ctx, "host:pair:"+code+":"+address)
	if refusal, ok := errors.AsType[wire.Refusal](err); ok {
		reply = string(refusal)
	} else if err != nil {
		return err
	}
	if !strings.HasPrefix(reply, "Successfully paired") {
		return fmt.Errorf("pair with %s: %s; the code and the port change each time the phone's dialog opens", address, excerpt(reply))
	}
	return nil
}

// MDNS lists the phones that the server has heard on the local network.
func (c *Client) MDNS(ctx context.Context) ([]Service, error) {
	reply, err := c.query(ctx, c.connectOrStart, "host:mdns:services")
	if err != nil {
		return nil, err
	}
	services := []Service{}
	for line := range lines(reply) {
		if f := strings.Split(line, "\t"); len(f) == 3 {
			services = append(services, Service{Name: f[0], Address: f[2], Pairing: strings.Contains(f[1], "pairing")})
		}
	}
	return services, nil
}

func hostAndPort(address, defaultPort string) (string, error) {
	address = strings.TrimSpace(address)
	host, port, err := net.SplitHostPort(address)
	if err != nil {
		host, port = strings.Trim(address, "[]"), defaultPort
	}
	if !hostPattern.MatchString(host) || !validPort(port) {
		return "", invalid("%q is not an address such as 192.168.1.20:5555", address)
	}
	return net.JoinHostPort(host, port), nil
}

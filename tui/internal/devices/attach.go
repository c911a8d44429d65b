package devices

import (
	"encoding/json"
	"net"
	"strings"

	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/tui/internal/request"
	"github.com/tapgate/tapgate/tui/internal/widget"
)

type wifiParams struct {
	Action string `json:"action"`
	Host   string `json:"host,omitempty"`
	Code   string `json:"code,omitempty"`
}

type aliasParams struct {
	Action string `json:"action"`
	Alias  string `json:"alias"`
	Serial string `json:"serial,omitempty"`
}

// run does something that needs no phone to be ready, and goes on if it succeeds.
func (s *Screen) run(capability string, params any, then func(core.Request)) {
	request.Run(s.env, "", capability, params, func(r core.Request, err error) {
		if err != nil {
			s.env.Fail(err)
		} else {
			then(r)
		}
	})
}

func (s *Screen) connect(start string) {
	s.env.Open(&widget.Prompt{
		Title: "Connect to", Value: start, Placeholder: "HOST:PORT, or empty for paired phones",
		OnSubmit: func(address string) {
			params := wifiParams{Action: "connect", Host: strings.TrimSpace(address)}
			if params.Host == "" {
				params.Action = "auto"
			}
			s.env.Toast("Connecting…")
			s.run("android.wifi", params, func(r core.Request) { s.env.Toast(r.Result.Text) })
		},
	})
}

func (s *Screen) pair() {
	type pairing struct {
		Address string `json:"address" jsonschema:"the IP address and port under the code"`
		Code    string `json:"code" jsonschema:"the six digits"`
	}
	form := &widget.Form{
		Title: "Pair over Wi-Fi", Submit: "Pair", Schema: core.SchemaOf[pairing](), Secret: []string{"code"},
		About: `On the phone, open Developer options, Wireless debugging, "Pair device with pairing code".`,
	}
	form.OnSubmit = func(values json.RawMessage) {
		var p pairing
		_ = json.Unmarshal(values, &p) // the form's fields are all text
		address := strings.TrimSpace(p.Address)
		s.run("android.wifi", wifiParams{"pair", address, strings.TrimSpace(p.Code)}, func(r core.Request) {
			if host, _, err := net.SplitHostPort(address); err == nil && s.shown && !s.env.Covered() {
				s.connect(net.JoinHostPort(host, ""))
			}
			s.env.Toast(r.Result.Text)
		})
	}
	s.env.Open(form)
}

func (s *Screen) alias(d core.Device) {
	s.env.Open(&widget.Prompt{Title: "Alias", Value: d.Alias, Placeholder: "a short name; empty removes it", OnSubmit: func(alias string) {
		params := aliasParams{"register", strings.TrimSpace(alias), d.ID}
		switch params.Alias {
		case d.Alias:
			return
		case "":
			params = aliasParams{Action: "unregister", Alias: d.Alias}
		}
		s.run("android.devices", params, func(r core.Request) { s.env.Toast("Done: " + r.Summary) })
	}})
}

package cli

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"strings"
	"sync"

	"github.com/spf13/cobra"

	"github.com/tapgate/tapgate/adb/screen"
	"github.com/tapgate/tapgate/adb/sim"
	"github.com/tapgate/tapgate/internal/doors/demo"
)

// maxPanel is far above any phone's width or height, and bounds a picture's memory.
const maxPanel = 8192

// simulation is what the flags of sim ask for.
type simulation struct {
	listen, model, serial string
	screen, capture       string
	width, height         int
	timing                sim.Timing
	faults                []sim.Fault
}

func (p *program) simCommand() *cobra.Command {
	var s simulation
	cmd := &cobra.Command{
		Use:   "sim",
		Short: "Run a simulated phone for adb to connect to",
		Long: `Runs a simulated phone for "adb connect". It prints its address, and then each
input that it receives and each effect that an app has, one to a line.`,
		Example: "  tapgate sim --screen dump.xml &\n  adb connect 127.0.0.1:5555",
		RunE:    func(cmd *cobra.Command, _ []string) error { return p.simulate(cmd.Context(), s) },
	}
	flags := cmd.Flags()
	flags.StringVar(&s.listen, "listen", "127.0.0.1:5555", "the loopback `ADDRESS`; port 0 picks a free one")
	choiceFlag(cmd, "model", "the `MODEL`", []string{"pixel8", "galaxy-s9"}, func(model string) { s.model = model })
	flags.Func("size", "another panel size, as `WxH`", func(value string) error {
		var ok bool
		if s.width, s.height, ok = pair(value, "x"); !ok || min(s.width, s.height) < 240 || max(s.width, s.height) > maxPanel {
			return fmt.Errorf("write it as 1080x2400, with each side from 240 to %d", maxPanel)
		}
		return nil
	})
	flags.StringVar(&s.serial, "serial", "", "the phone's own serial `NUMBER` (default one made from the port)")
	flags.StringVar(&s.screen, "screen", "", "show this saved dump `FILE`, with the PNG of the same name if there is one")
	flags.StringVar(&s.capture, "capture", "", "load a `FOLDER` saved by tapgate capture")
	flags.Func("fault", "switch on a fault by `NAME`; may be repeated", func(names string) error {
		for name := range strings.SplitSeq(names, ",") {
			fault, err := sim.ParseFault(name)
			if err != nil {
				return err
			}
			s.faults = append(s.faults, fault)
		}
		return nil
	})
	choiceFlag(cmd, "timing", "how long commands take, as a `MODE`", []string{"instant", "phone"}, func(timing string) {
		if timing == "phone" {
			s.timing = sim.PhoneTiming()
		}
	})
	cmd.MarkFlagsMutuallyExclusive("screen", "capture")
	return cmd
}

func (s simulation) phone() (phone *sim.Phone, err error) {
	opts := sim.Pixel8()
	if s.model == "galaxy-s9" {
		opts = sim.GalaxyS9()
	}
	if s.width > 0 {
		opts.Density = opts.Density * min(s.width, s.height) / opts.Width
		opts.Width, opts.Height = s.width, s.height
	}
	opts.Serial, opts.Timing, opts.Apps = s.serial, s.timing, demo.Apps()
	if s.capture == "" {
		phone = sim.NewPhone(opts)
	} else if phone, err = sim.LoadCapture(s.capture, opts); err != nil {
		return nil, fmt.Errorf("--capture: %w", err)
	}
	if s.screen != "" {
		dump, err := readDump(s.screen)
		if err != nil {
			return nil, err
		}
		if _, err := screen.ParseSaved(dump); errors.Is(err, screen.ErrNotXML) {
			return nil, fmt.Errorf("%s: %w", s.screen, err)
		}
		picture, _ := os.ReadFile(strings.TrimSuffix(s.screen, ".xml") + ".png") // without one, the nodes are drawn
		if err := phone.ShowDump(dump, picture); err != nil {
			return nil, fmt.Errorf("%s: %w", s.screen, err)
		}
	}
	for _, fault := range s.faults {
		phone.SetFault(fault, true)
	}
	return phone, nil
}

// simEvent is one line of the simulator's report.
type simEvent struct {
	Event string `json:"event"` // listening, input or effect
	Kind  string `json:"kind,omitempty"`
	Text  string `json:"text"`
}

func (p *program) simulate(ctx context.Context, s simulation) error {
	address, err := net.ResolveTCPAddr("tcp", s.listen)
	if err != nil || !address.IP.IsLoopback() {
		return usagef("--listen takes a loopback address such as 127.0.0.1:5555, since the simulated phone lets anyone in")
	}
	l, err := net.ListenTCP("tcp", address)
	if err != nil {
		return fmt.Errorf("%w; choose another port with --listen", err)
	}
	defer l.Close()
	if s.serial == "" { // two simulators must not pass for one phone on two links
		s.serial = fmt.Sprintf("SIM%d", l.Addr().(*net.TCPAddr).Port)
	}
	phone, err := s.phone()
	if err != nil {
		return err
	}
	var printing sync.Mutex
	report := func(e simEvent) {
		printing.Lock()
		defer printing.Unlock()
		if p.json {
			_ = p.printJSON(e, "")
		} else {
			_ = p.print(nil, e.Event+" "+strings.ReplaceAll(e.Text, "\n", `\n`))
		}
	}
	phone.OnInput(func(in sim.Input) { report(simEvent{"input", string(in.Kind), in.String()}) })
	phone.OnEffect(func(e sim.Effect) { report(simEvent{"effect", e.Kind, e.String()}) })
	report(simEvent{Event: "listening", Text: l.Addr().String()})
	p.note("Attach it with: adb connect %s", l.Addr())

	defer context.AfterFunc(ctx, func() { l.Close() })()
	if err := phone.ServeADBD(l); ctx.Err() == nil && !errors.Is(err, net.ErrClosed) {
		return err
	}
	return nil
}

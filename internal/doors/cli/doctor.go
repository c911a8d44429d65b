package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/tapgate/tapgate/core/door"
	"github.com/tapgate/tapgate/internal/doors/doctor"
)

func (p *program) doctorCommand() *cobra.Command {
	var device string
	cmd := &cobra.Command{
		Use:   "doctor",
		Short: "Check adb, the config, the plugins and each phone",
		Long: `Checks adb, the config, the plugins and each phone, and gives a remedy for each
problem. With --device, it tries what tapgate assumes of that phone, and prints
a report for a bug ticket that holds no personal data.`,
		RunE: func(cmd *cobra.Command, _ []string) error {
			report, err := p.examine(cmd.Context(), device, cmd.Flags().Changed("device"))
			if err = cmp.Or(cmd.Context().Err(), err); err != nil {
				return err
			}
			if err = p.print(report, report.String()); err == nil && !report.OK {
				err = errors.New("a check failed")
			}
			return err
		},
	}
	deviceFlag(cmd, &device)
	return cmd
}

func (p *program) examine(ctx context.Context, device string, onePhone bool) (doctor.Report, error) {
	o, err := p.doctorOptions()
	switch {
	case err != nil:
		return doctor.Report{}, err
	case onePhone:
		return doctor.ExaminePhone(ctx, o, p.serialOf(ctx, o, device))
	}
	return doctor.Examine(ctx, o), nil
}

func (p *program) captureCommand() *cobra.Command {
	var device string
	cmd := &cobra.Command{
		Use:   "capture DIR",
		Short: "Save the phone's screen for the simulator",
		Long: `Saves the phone's screen and what it prints about itself in a new folder, which
"tapgate sim --capture DIR" loads.`,
		Args: arguments("DIR"),
		RunE: func(cmd *cobra.Command, args []string) error {
			o, err := p.doctorOptions()
			if err != nil {
				return err
			}
			saved, err := doctor.Capture(cmd.Context(), o, p.serialOf(cmd.Context(), o, device), args[0])
			if err != nil {
				return err
			}
			for _, note := range saved.Notes {
				p.note("%s", note)
			}
			return p.print(saved, fmt.Sprintf("Saved %s in %s.\nThey show the screen and name the open apps: look through them before you share them.",
				strings.Join(saved.Files, ", "), saved.Dir))
		},
	}
	deviceFlag(cmd, &device)
	return cmd
}

func (p *program) doctorOptions() (doctor.Options, error) {
	if p.server != "" {
		return doctor.Options{}, usagef("this command talks to adb itself, so it takes no --server; run it on the runtime's computer")
	}
	o := doctor.Options{Version: version(), Runtime: func(context.Context) (door.Operator, error) { return p.operator() }}
	o.Config, o.ConfigErr = p.loadConfig()
	return o, nil
}

// serialOf gives adb's name for a phone. Only a running runtime knows aliases and IDs.
func (p *program) serialOf(ctx context.Context, o doctor.Options, name string) string {
	name = cmp.Or(name, os.Getenv("ANDROID_SERIAL"))
	if name == "" && o.Config != nil {
		name = o.Config.ADB.Serial
	}
	operator, err := p.runningOperator()
	if name == "" || err != nil {
		return name
	}
	ctx, cancel := context.WithTimeout(ctx, 15*time.Second)
	defer cancel()
	devices, _ := operator.Devices(ctx) // without them, the name must be a serial
	d, _ := findDevice(devices, name)
	return cmp.Or(d.Serial, name)
}

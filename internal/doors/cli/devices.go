package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/internal/doors/api"
)

const noPhones = "No phones. Plug one in with USB debugging switched on, or try `tapgate demo`."

func (p *program) devicesCommand() *cobra.Command {
	var group string
	cmd := &cobra.Command{
		Use:   "devices [FILTER]",
		Short: "List the phones",
		Long:  "Lists the phones, or those with FILTER in their ID, alias, model, state or server.",
		Args:  arguments("[FILTER]"),
		RunE: p.asOperator(func(ctx context.Context, o *api.Operator, args []string) error {
			devices, err := o.Devices(ctx)
			if err != nil {
				return err
			}
			status, err := o.Status(ctx)
			if err != nil {
				return err
			}
			ifEmpty := "No phone matches."
			if len(devices) == 0 {
				ifEmpty = noPhones
				if len(status.Problems) > 0 { // an empty list would not be the truth
					return errors.New(strings.Join(status.Problems, "\n"))
				}
			}
			for _, problem := range status.Problems {
				p.note("%s", problem)
			}
			devices = slices.DeleteFunc(devices, func(d core.Device) bool {
				known := strings.ToLower(strings.Join([]string{d.ID, d.Alias, d.Model, d.State, d.Server}, "\n"))
				return len(args) > 0 && !strings.Contains(known, strings.ToLower(args[0])) || group != "" && !slices.Contains(d.Groups, group)
			})
			return printList(p, devices, ifEmpty, []string{"ID", "NAME", "STATE", "ANDROID", "BATTERY", "NOTES"}, deviceRow)
		}),
	}
	cmd.Flags().StringVar(&group, "group", "", "only the phones in this `GROUP`")
	return cmd
}

func deviceRow(d core.Device) []string {
	var battery string
	if d.Battery != nil {
		battery = fmt.Sprintf("%d%%", *d.Battery)
	}
	var notes []string
	if d.Locked {
		notes = append(notes, "locked")
	}
	for _, note := range [][2]string{
		{"on ", d.Server}, {"in ", strings.Join(d.Groups, ", ")}, {"leased to ", d.LeasedTo}, {"driven by ", d.DrivenBy}, {"", d.Remedy},
	} {
		if note[1] != "" {
			notes = append(notes, note[0]+note[1])
		}
	}
	return []string{d.ID, d.Name(), d.State, d.Android, battery, strings.Join(notes, "; ")}
}

// findDevice finds a phone by its ID or alias, or else by its serial, which phones can share.
func findDevice(devices []core.Device, name string) (core.Device, bool) {
	i := slices.IndexFunc(devices, func(d core.Device) bool { return d.ID == name || strings.EqualFold(d.Alias, name) })
	if i < 0 {
		i = slices.IndexFunc(devices, func(d core.Device) bool { return d.Serial == name })
	}
	if i < 0 || name == "" {
		return core.Device{}, false
	}
	return devices[i], true
}

// deviceID gives the ID of the phone with that name. With no name, the console chooses.
func deviceID(ctx context.Context, o *api.Operator, name string) (string, error) {
	if name == "" {
		return "", nil
	}
	devices, err := o.Devices(ctx)
	if d, found := findDevice(devices, name); found {
		return d.ID, nil
	}
	return "", cmp.Or(err, fmt.Errorf("there is no phone %q; `tapgate devices` lists them", name))
}

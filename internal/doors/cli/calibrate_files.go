package cli

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/dustin/go-humanize/english"
	"github.com/spf13/cobra"
	"go.yaml.in/yaml/v3"

	"github.com/tapgate/tapgate/adb/screen"
	"github.com/tapgate/tapgate/internal/core/calibrate"
	"github.com/tapgate/tapgate/internal/core/transfer"
	"github.com/tapgate/tapgate/internal/doors/api"
)

func (p *program) exportPointsCommand() *cobra.Command {
	var plugin string
	cmd := &cobra.Command{
		Use:   "export [FILE]",
		Short: "Write the points and the harmless controls as YAML, to share",
		Long:  "Writes the points and the harmless controls to FILE, or to standard output. They\nname models and the labels of controls, never serials.",
		Args:  arguments("[FILE]"),
		RunE: p.asOperator(func(ctx context.Context, o *api.Operator, args []string) error {
			points, err := pointsOf(ctx, o, plugin)
			if err != nil {
				return err
			}
			shared := calibrate.File{Points: points}
			if plugin == "" {
				if shared.Harmless, err = o.Harmless(ctx); err != nil {
					return err
				}
			}
			file, err := p.encodePoints(shared)
			if err != nil {
				return err
			}
			if len(args) == 0 || args[0] == "-" {
				_, err = p.stdout.Write(file)
			} else if err = os.WriteFile(args[0], file, 0o600); err == nil {
				p.note("Wrote %s to %s.", countShared(shared), args[0])
			}
			return err
		}),
	}
	cmd.Flags().StringVar(&plugin, "plugin", "", "only the points of this `PLUGIN`")
	return cmd
}

func countShared(f calibrate.File) string {
	text := english.Plural(len(f.Points), "point", "")
	if len(f.Harmless) > 0 {
		text += " and " + english.Plural(len(f.Harmless), "harmless control", "")
	}
	return text
}

// encodePoints gives the same document with --json, so that import reads either.
func (p *program) encodePoints(shared calibrate.File) ([]byte, error) {
	var file bytes.Buffer
	if err := calibrate.Write(&file, shared); err != nil || !p.json {
		return file.Bytes(), err
	}
	var document any
	if err := yaml.Unmarshal(file.Bytes(), &document); err != nil {
		return nil, err
	}
	encoded, err := marshal(document, "", "  ")
	return append(encoded, '\n'), err
}

func (p *program) importPointsCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "import FILE",
		Short: "Add what an exported file holds: all of it, or nothing",
		Long:  "Adds the points in FILE, replacing those of the same name and profile, and its\nharmless controls, which then no longer ask as commits. A FILE of - is standard input.",
		Args:  arguments("FILE"),
		RunE: p.asOperator(func(ctx context.Context, o *api.Operator, args []string) error {
			file, err := readPoints(args[0])
			if err != nil {
				return fmt.Errorf("%w. Nothing was imported", err)
			}
			undo, err := o.ChangePoints(ctx, calibrate.Change{Put: file.Points, Harmless: file.Harmless})
			if err != nil {
				return err
			}
			text := fmt.Sprintf("Imported %s, replacing %d.", countShared(file), len(undo.Put))
			for _, control := range undo.Revoke {
				text += "\nNow harmless: " + calibrate.Describe(control)
			}
			return p.print(struct {
				Imported int `json:"imported"`
				Replaced int `json:"replaced"`
				Harmless int `json:"harmless,omitempty"`
			}{len(file.Points), len(undo.Put), len(file.Harmless)}, text)
		}),
	}
}

func readPoints(path string) (file calibrate.File, err error) {
	f, err := openInput(path)
	if err != nil {
		return file, err
	}
	defer f.Close()
	if file, err = calibrate.Read(f); err != nil {
		return file, fmt.Errorf("%s: %w", path, err)
	}
	return file, nil
}

func (p *program) transferCommand() *cobra.Command {
	var from, to string
	var at *screen.Point
	cmd := &cobra.Command{
		Use:   "transfer --from A.xml --to B.xml --point X,Y",
		Short: "Find, on one saved screen, the control that a point marks on another",
		Long:  "Reads two \"uiautomator dump\" files, and needs no phone. It exits 1 when it is not sure.",
		RunE: func(*cobra.Command, []string) error {
			if from == "" || to == "" || at == nil {
				return usagef("transfer needs --from A.xml, --to B.xml and --point X,Y")
			}
			source, errFrom := readTree(from)
			target, errTo := readTree(to)
			if err := errors.Join(errFrom, errTo); err != nil {
				return err
			}
			match, err := transfer.Point(source, target, *at)
			if err != nil {
				return err
			}
			return p.print(struct {
				screen.Point
				Confidence float64 `json:"confidence"`
			}{match.Point, match.Confidence}, fmt.Sprintf("%s on %q, with confidence %.2f", match.Point, shorten(match.Node.Label()), match.Confidence))
		},
	}
	cmd.Flags().StringVar(&from, "from", "", "the `FILE` with the screen that the point is on")
	cmd.Flags().StringVar(&to, "to", "", "the `FILE` with the same screen on the other phone")
	cmd.Flags().Func("point", "the point, as `X,Y` in the first phone's pixels", func(value string) error {
		point, err := calibrate.ParsePoint(value)
		at = &point
		return err
	})
	return cmd
}

func readTree(path string) (*screen.Tree, error) {
	dump, err := readDump(path)
	if err != nil {
		return nil, err
	}
	tree, err := screen.ParseSaved(dump)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return tree, nil
}

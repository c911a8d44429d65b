package cli

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"
	"go.yaml.in/yaml/v3"

	"github.com/tapgate/tapgate/adb/screen"
	"github.com/tapgate/tapgate/core/calibrate"
	"github.com/tapgate/tapgate/core/transfer"
	"github.com/tapgate/tapgate/internal/doors/api"
)

func (p *program) exportPointsCommand() *cobra.Command {
	var plugin string
	cmd := &cobra.Command{
		Use:   "export [FILE]",
		Short: "Write the points as YAML, to share",
		Long:  "Writes the points to FILE, or to standard output. They name models, never serials.",
		Args:  arguments("[FILE]"),
		RunE: p.asOperator(func(ctx context.Context, o *api.Operator, args []string) error {
			points, err := pointsOf(ctx, o, plugin)
			if err != nil {
				return err
			}
			file, err := p.encodePoints(points)
			if err != nil {
				return err
			}
			if len(args) == 0 || args[0] == "-" {
				_, err = p.stdout.Write(file)
			} else if err = os.WriteFile(args[0], file, 0o600); err == nil {
				p.note("Wrote %s to %s.", countPoints(len(points)), args[0])
			}
			return err
		}),
	}
	cmd.Flags().StringVar(&plugin, "plugin", "", "only the points of this `PLUGIN`")
	return cmd
}

// encodePoints gives the same document with --json, so that import reads either.
func (p *program) encodePoints(points calibrate.Points) ([]byte, error) {
	var file bytes.Buffer
	if err := calibrate.Write(&file, points); err != nil || !p.json {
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
		Short: "Add the points of an exported file: all of them, or none",
		Long:  "Adds the points in FILE, replacing those of the same name and profile. A FILE of\n- is standard input.",
		Args:  arguments("FILE"),
		RunE: p.asOperator(func(ctx context.Context, o *api.Operator, args []string) error {
			points, err := readPoints(args[0])
			if err != nil {
				return fmt.Errorf("%w. Nothing was imported", err)
			}
			undo, err := o.ChangePoints(ctx, calibrate.Change{Put: points})
			if err != nil {
				return err
			}
			return p.print(struct {
				Imported int `json:"imported"`
				Replaced int `json:"replaced"`
			}{len(points), len(undo.Put)}, fmt.Sprintf("Imported %s, replacing %d.", countPoints(len(points)), len(undo.Put)))
		}),
	}
}

func readPoints(path string) (points calibrate.Points, err error) {
	f := os.Stdin
	if path != "-" {
		if f, err = os.Open(path); err != nil {
			return nil, err
		}
		defer f.Close()
	}
	if points, err = calibrate.Read(f); err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return points, nil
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

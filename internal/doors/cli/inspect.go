package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/tapgate/tapgate/adb/screen"
	"github.com/tapgate/tapgate/core/door"
	"github.com/tapgate/tapgate/core/gate"
)

func (p *program) inspectCommand() *cobra.Command {
	var judging door.Judging
	var device string
	var apks []string
	cmd := &cobra.Command{
		Use:   "inspect [FILE.xml]",
		Short: "List a screen's elements, with the risk of a tap on each",
		Long: `Lists the elements of the live screen or of a saved "uiautomator dump", which
needs no phone. A FILE of - is standard input. With the app's APK, labels in any
of its languages are judged by their default wording, as on the live screen.`,
		Example: "  tapgate inspect\n  tapgate inspect dump.xml --at 985,1497\n  tapgate inspect dump.xml --apk base.apk --apk split_config.pt.apk",
		Args:    arguments("[FILE.xml]"),
		RunE: func(cmd *cobra.Command, args []string) (err error) {
			var elements []door.Element
			switch {
			case len(args) > 0:
				elements, err = p.inspectFile(cmd.Context(), args[0], judging, apks)
			case len(apks) > 0:
				return usagef("--apk goes with a saved screen; the strings of a live one are read from the phone")
			default:
				elements, err = p.inspectPhone(cmd.Context(), device, judging)
			}
			if err != nil {
				return err
			}
			if judging.At != nil && len(elements) == 1 {
				return p.print(elements[0], describeElement(elements[0]))
			}
			return printList(p, elements, "The screen has no elements.", []string{"#", "RISK", "TEXT", "BOUNDS", "SELECTOR"}, func(e door.Element) []string {
				return []string{strconv.Itoa(e.Number), string(e.Risk), shorten(e.Text), e.Bounds.String(), e.Selector}
			})
		},
	}
	deviceFlag(cmd, &device)
	cmd.Flags().StringArrayVar(&apks, "apk", nil, "read the app's strings from `APP.apk`; repeat it for language splits")
	cmd.Flags().Func("at", "show only what a tap at `X,Y` would hit", func(value string) error {
		x, y, ok := pair(value, ",")
		if !ok {
			return errors.New("write two whole numbers of pixels, such as 540,1200")
		}
		judging.At = &screen.Point{X: x, Y: y}
		return nil
	})
	return cmd
}

func (p *program) inspectPhone(ctx context.Context, device string, j door.Judging) ([]door.Element, error) {
	o, err := p.operator()
	if err != nil {
		return nil, err
	}
	if j.Screen, err = o.Look(ctx, door.Looking{Device: device}); err != nil {
		return nil, err
	}
	if j.Screen.Tree == nil && j.At == nil {
		return nil, fmt.Errorf("the screen's elements cannot be read: %s", j.Screen.TreeError)
	}
	return o.Judge(ctx, j)
}

func (p *program) inspectFile(ctx context.Context, path string, j door.Judging, apks []string) ([]door.Element, error) {
	cfg, err := p.loadConfig()
	if err != nil {
		return nil, err
	}
	j.Screen.Tree, err = interruptible(ctx, func() (*screen.Tree, error) { return readTree(path) })
	if err != nil {
		return nil, err
	}
	return gate.Inspect(ctx, cfg, p.plugins(), j, apks...)
}

// readDump reads no more than the parser needs to refuse a file that is too large.
func readDump(path string) ([]byte, error) {
	f, err := openInput(path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	return io.ReadAll(io.LimitReader(f, screen.MaxDumpBytes+1))
}

func describeElement(e door.Element) string {
	var f facts
	if e.Number > 0 {
		f.add("Element", strconv.Itoa(e.Number))
	}
	f.add("Text", e.Text)
	f.add("Class", e.Class)
	f.add("Resource ID", e.ResourceID)
	if !e.Bounds.Empty() {
		f.add("Bounds", e.Bounds.String())
	}
	f.add("Selector", e.Selector)
	f.add("Risk", string(e.Risk))
	f.add("Why", e.Why)
	return f.String()
}

func shorten(text string) string {
	const width = 40
	if runes := []rune(text); len(runes) > width {
		return string(runes[:width-1]) + "…"
	}
	return text
}

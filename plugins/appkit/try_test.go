package appkit_test

import (
	"context"
	"fmt"
	"os"
	"slices"
	"testing"

	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/core/gate/gatetest"
	"github.com/tapgate/tapgate/plugins/appkit"
)

// try runs an app's first action through a real gate, and prints what happened.
func try(app *appkit.App, params string) {
	t := &exampleT{}
	defer t.end()
	g := gatetest.Start(t, gatetest.Options{Plugins: []core.Plugin{app}, Config: "plugins: {texter: {wait_seconds: 0}}"})
	g.Phone.AddContact("Ana Silva", "+15550142")
	g.Phone.ReceiveSMS("+15550142", "Where are you?")

	req := g.Run(app.Name+"."+app.Capabilities()[0].Name, params)
	outcome := req.Error
	if req.State == core.Succeeded {
		outcome = req.Result.Text
	}
	fmt.Printf("%s\n%s: %s\nmessages sent: %d\n", req.Summary, req.State, outcome, len(g.Phone.Effects()))
}

// exampleT is as much of a test as gatetest needs, since an example is handed none.
type exampleT struct {
	testing.TB
	cleanups []func()
}

func (*exampleT) Helper()                           {}
func (*exampleT) Context() context.Context          { return context.Background() }
func (*exampleT) Fatal(args ...any)                 { panic(fmt.Sprint(args...)) }
func (*exampleT) Fatalf(format string, args ...any) { panic(fmt.Sprintf(format, args...)) }
func (t *exampleT) Cleanup(f func())                { t.cleanups = append(t.cleanups, f) }

func (t *exampleT) TempDir() string {
	dir, err := os.MkdirTemp("", "appkit")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = os.RemoveAll(dir) })
	return dir
}

func (t *exampleT) end() {
	for _, cleanup := range slices.Backward(t.cleanups) {
		cleanup()
	}
}

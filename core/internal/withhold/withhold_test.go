package withhold_test

import (
	"image"
	"os"
	"strings"
	"testing"

	"github.com/tapgate/tapgate/adb"
	"github.com/tapgate/tapgate/adb/screen"
	"github.com/tapgate/tapgate/adb/sim"
	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/core/internal/withhold"
	"github.com/tapgate/tapgate/internal/core/policy"
	"github.com/tapgate/tapgate/internal/testkit/testenv"
)

const bank = "com.examplebank"

func TestRecordedShades(t *testing.T) {
	for _, tt := range []struct {
		file           string
		free, shielded sim.Notification
		// gone is in the shielded row, and unlisted in one that the phone does not account for.
		gone, unlisted string
	}{
		{"shade-huawei-tablet.xml", sim.Notification{Title: "App check", Text: "Guard against"}, sim.Notification{Title: "9 app updates"}, "Huawei Music", ""},
		{"shade-vivo-zh.xml", sim.Notification{Title: "预判预判预判！"}, sim.Notification{Title: "Other words"}, "中国妇女报", "i 视频"},
	} {
		dump, err := os.ReadFile(testenv.Corpus(t, "screens", "systemui", tt.file))
		if err != nil {
			t.Fatal(err)
		}
		phone := sim.NewPhone(sim.Pixel8())
		tt.free.Package, tt.shielded.Package = "org.example", bank
		phone.Notify(tt.free)
		phone.Notify(tt.shielded)
		server := sim.NewServer(phone)
		t.Cleanup(func() { _ = server.Close() })
		client := adb.NewClient(adb.Options{Dial: server.Dial})
		entries, err := client.Devices(t.Context())
		if err != nil {
			t.Fatal(err)
		}
		for app, withheld := range map[string]bool{bank + ".*": true, "com.other": false, "*": false} {
			tree, err := screen.Parse(dump)
			if err != nil {
				t.Fatal(err)
			}
			look := &adb.Observation{State: adb.State{App: tree.Package()}, Tree: tree, Picture: image.NewGray(image.Rect(0, 0, 1, 1))}
			withhold.Phone{Device: client.Device(entries[0]), Rules: policy.Rules{{Effect: core.Deny, App: app}}}.From(t.Context(), look)
			left := string(look.Tree.XML())
			if strings.Contains(left, tt.gone) == withheld || tt.unlisted != "" && strings.Contains(left, tt.unlisted) == withheld ||
				(look.Picture == nil) != withheld || !strings.Contains(left, tt.free.Title) {
				t.Errorf("%s, with %s denied, has a picture: %v, and shows\n%s", tt.file, app, look.Picture != nil, look.Tree.Describe())
			}
		}
	}
}

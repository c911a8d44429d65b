package apptest

import (
	"context"
	"fmt"
	"image"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tapgate/tapgate/adb"
	"github.com/tapgate/tapgate/adb/sim"
	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/core/door"
	"github.com/tapgate/tapgate/plugins/internal/notifications"
)

const mail = "com.google.android.gm"

// post posts a notification and returns its key.
func (l lab) post(n sim.Notification) string {
	l.t.Helper()
	l.Phone.Notify(n)
	return data[[]adb.Notification](l.t, l.free("notifications.list", "limit", 1))[0].Key
}

func TestNotifications(t *testing.T) {
	onBothPhones(t, "notifications", func(t *testing.T, l lab) {
		lunch := l.post(sim.Notification{Package: whatsApp, Title: "Sam", Text: "Lunch?", Reply: true})
		invoice := l.post(sim.Notification{Package: mail, Title: "Invoice", Text: "Due soon", Actions: []string{"Archive", "Snooze"}})
		odd := l.post(sim.Notification{Package: whatsApp, Title: "Sam", Text: awkward})
		wantColumn(t, l.free("notifications.list"), "text", "Due soon", awkward, "Lunch?")
		wantColumn(t, l.free("notifications.list", "app", "WhatsApp"), "key", odd, lunch)
		for i := range 9 { // so that the others have to be scrolled to
			l.Phone.Notify(sim.Notification{Title: fmt.Sprint("Filler ", i), Text: "text"})
		}

		l.approved(`Dismiss the notification "Sam" from com.whatsapp`, "notifications.dismiss", "key", odd)
		wantColumn(t, l.free("notifications.list", "app", whatsApp), "key", lunch)
		l.refused("may have gone", "notifications.dismiss", "key", odd)

		l.refused(`it has "Archive", "Snooze"`, "notifications.press", "key", invoice, "action", "Pay")
		l.approved(`Press "Snooze" on the notification "Invoice" from `+mail, "notifications.press", "key", invoice, "action", "snooze")
		l.did("pressed", "action", "Snooze", "title", "Invoice")

		l.approved(`Open the notification "Sam" from com.whatsapp`, "notifications.open", "key", lunch)
		if app := l.Phone.Foreground(); app != whatsApp {
			t.Errorf("%s is in front", app)
		}
		key := l.post(sim.Notification{Package: whatsApp, Title: "Kim", Text: "Hello", Reply: true})
		l.says(l.ends(core.Succeeded, "", "notifications.press", "key", key, "action", "Reply"), "nothing was sent")
		l.didNothing()
	})
}

func TestNotificationsInDoubtAreLeftAlone(t *testing.T) {
	t.Parallel()
	l := start(t, "notifications", sim.Pixel8())
	l.refused("ongoing", "notifications.dismiss", "key", l.post(sim.Notification{Title: "Recording", Ongoing: true}))
	l.Phone.Notify(sim.Notification{Package: mail, Title: "Code", Text: "Tap to confirm"})
	l.refused("cannot be told from", "notifications.open", "key", l.post(sim.Notification{Title: "Code", Text: "Tap to confirm"}))

	key := l.post(sim.Notification{Package: whatsApp, Title: "Sam", Text: "Lunch?"})
	l.Phone.OnCommand(func(line string) {
		if strings.Contains(line, "uiautomator") && slices.Contains(l.Phone.Texts(), "Lunch?") {
			_ = l.Phone.Open(sim.SettingsPackage)
			l.Phone.ShowDialog(sim.Dialog{Title: "Sam", Message: "Lunch?"})
		}
	})
	l.ends(core.Failed, "is in front", "notifications.open", "key", key)
	l.touchedNothing()
	l.Phone.OnCommand(nil)

	l.SetConfig("policy: [{effect: deny, app: com.whatsapp}]")
	wantColumn(t, l.free("notifications.list"), "title", "Code", "Recording", "Code")
	l.refused("no notification has the key", "notifications.dismiss", "key", key)
}

func TestNotificationsOnRecordedShades(t *testing.T) {
	t.Parallel()
	for _, tt := range []struct {
		screen, title, text string
		bounds              image.Rectangle
	}{
		{"shade-vivo-zh.xml", "预判预判预判！", "李大宝妖姬", image.Rect(162, 790, 594, 841)},
		{"shade-huawei-tablet.xml", "App check", "", image.Rect(615, 956, 2136, 999)},
	} {
		l := start(t, "notifications", sim.Options{Width: 2800, Height: 2400})
		key := l.post(sim.Notification{Title: tt.title, Text: tt.text})
		l.replays("systemui/" + tt.screen)
		l.ends(core.Unknown, "nothing has opened", "notifications.open", "key", key) // a recording does not react
		if in := l.Phone.Inputs(); len(in) != 1 || !image.Pt(in[0].X, in[0].Y).In(tt.bounds) {
			t.Errorf("on %s the inputs were %v, want one tap on the title", tt.screen, in)
		}
	}
}

// listener is a plugin that hears of notifications.
type listener chan notifications.Arrival

func (listener) Info() core.Info                 { return core.Info{Name: "listener"} }
func (listener) Capabilities() []core.Capability { return nil }
func (heard listener) Subscriptions() []core.Subscription {
	return []core.Subscription{{Kind: notifications.Posted, Handle: func(_ context.Context, e core.Event) error {
		heard <- e.Data.(notifications.Arrival)
		return nil
	}}}
}

func TestWatchingNotifications(t *testing.T) {
	t.Parallel()
	for _, phone := range []sim.Options{sim.Pixel8(), sim.GalaxyS9()} {
		heard := make(listener, 10)
		l := startWith(t, builtin("notifications"), phone, heard)
		l.Phone.Notify(sim.Notification{Package: whatsApp, Title: "Before"})
		l.Phone.Lock()
		l.Wait(l.Approve(l.Propose("notifications.watch", params("app", "whatsapp", "every_seconds", 1))))
		l.Phone.Notify(sim.Notification{Package: mail, Title: "Another app"})
		l.Phone.Notify(sim.Notification{Package: whatsApp, Title: "After", Text: awkward})
		select {
		case a := <-heard:
			if a.Title != "After" || a.Text != awkward || a.Device != l.Phone.Serial() {
				t.Errorf("the event is %+v", a)
			}
		case <-time.After(time.Minute):
			t.Fatal("no event came")
		}
		wantColumn(t, l.free("notifications.arrivals"), "title", "After")

		l.wantTasks(1)
		l.free("notifications.watch", "stop", true)
		l.wantTasks(0)
	}
}

func (l lab) wantTasks(want int) (tasks []door.Part) {
	l.t.Helper()
	all, err := l.Operator.Plugins(l.t.Context(), door.PluginQuery{})
	l.check(err)
	for _, p := range all {
		tasks = append(tasks, p.Tasks...)
	}
	if len(tasks) != want {
		l.t.Fatalf("the tasks are %+v, want %d", tasks, want)
	}
	return tasks
}

func TestAWatchEndsWhenItsTimeIsUp(t *testing.T) {
	t.Parallel()
	plugin := builtin("notifications")
	l := startWith(t, plugin, sim.Pixel8())
	l.free("notifications.watch")
	late := core.TaskSpec{Name: l.wantTasks(1)[0].Name, Data: []byte(params("until", time.Now().Add(-time.Second)))}
	if plugin.(core.WorkerOwner).Workers()[0].ShouldRun(t.Context(), late) {
		t.Error("it goes on")
	}
	l.wantTasks(0)
}

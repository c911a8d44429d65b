package fleet

import (
	"context"
	"errors"
	"net"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/tapgate/tapgate/adb"
	"github.com/tapgate/tapgate/adb/sim"
	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/core/store"
	"github.com/tapgate/tapgate/internal/base/wait"
	"github.com/tapgate/tapgate/internal/core/config"
	"github.com/tapgate/tapgate/internal/store/sqlite"
	"github.com/tapgate/tapgate/internal/testkit/testenv"
)

// rack is a running fleet on one simulated server.
type rack struct {
	*Fleet
	t       testing.TB
	server  *sim.Server
	records store.Records
	config  atomic.Pointer[config.Config]
	changes wait.Signal
	stop    func()
}

func phone(serial string, faults ...sim.Fault) *sim.Phone {
	p := sim.NewPhone(sim.Options{Serial: serial})
	for _, fault := range faults {
		p.SetFault(fault, true)
	}
	return p
}

func newRack(t testing.TB, phones ...*sim.Phone) *rack {
	t.Helper()
	records, err := sqlite.Open(t.Context(), filepath.Join(t.TempDir(), "store.db"), "test")
	if err != nil {
		t.Fatal(err)
	}
	r := &rack{t: t, server: sim.NewServer(phones...), records: records}
	r.config.Store(config.Default())
	t.Cleanup(func() {
		r.stop()
		_, _ = r.server.Close(), records.Close()
	})
	return r
}

func start(t testing.TB, phones ...*sim.Phone) *rack {
	r := newRack(t, phones...)
	r.run(adb.NewClient(adb.Options{Dial: r.server.Dial}))
	return r
}

func (r *rack) run(client *adb.Client) {
	f := New(Options{Config: r.config.Load, ADB: client, Records: r.records, Changed: r.changes.Fire})
	ctx, cancel := context.WithCancel(context.Background())
	done := make(chan struct{})
	go func() {
		defer close(done)
		f.Run(ctx)
	}()
	r.Fleet, r.stop = f, func() {
		cancel()
		<-done
	}
}

func (r *rack) restart() {
	r.stop()
	r.run(adb.NewClient(adb.Options{Dial: r.server.Dial}))
}

func (r *rack) configure(edit func(*config.Config)) {
	cfg := config.Default()
	edit(cfg)
	r.config.Store(cfg)
}

func (r *rack) resolve(name string) *Phone {
	r.t.Helper()
	p, err := r.Resolve(r.t.Context(), name)
	if err != nil {
		r.t.Fatalf("Resolve(%q): %v", name, err)
	}
	return p
}

func (r *rack) wantRefusal(name string, code core.Code, words string) {
	r.t.Helper()
	if _, err := r.Resolve(r.t.Context(), name); !errors.Is(err, code) || !strings.Contains(err.Error(), words) {
		r.t.Errorf("Resolve(%q) = %v, want %s with %q", name, err, code, words)
	}
}

// eventually looks at the list again each time that the fleet announces a change.
func (r *rack) eventually(what string, holds func([]core.Device) bool) []core.Device {
	r.t.Helper()
	for timeout := time.After(time.Minute); ; {
		changed := r.changes.Next()
		devices := r.Devices(r.t.Context())
		if holds(devices) {
			return devices
		}
		select {
		case <-changed:
		case <-timeout:
			r.t.Fatalf("never saw %s: %+v", what, devices)
		}
	}
}

func (r *rack) wantIDs(ids ...string) []core.Device {
	r.t.Helper()
	return r.eventually(strings.Join(ids, ", "), func(devices []core.Device) bool {
		return slices.EqualFunc(devices, ids, func(d core.Device, id string) bool { return d.ID == id })
	})
}

// reaches reports whether commands for a phone arrive at that hardware.
func reaches(t *testing.T, p *Phone, hardware *sim.Phone) bool {
	t.Helper()
	hardware.Forget()
	if _, err := p.Rig().Device.Battery(t.Context()); err != nil {
		t.Fatal(err)
	}
	return len(hardware.Commands()) > 0
}

func TestDescribesAPhone(t *testing.T) {
	p := phone("A1")
	p.SetBattery(41, false)
	p.Lock()
	d := start(t, p).resolve("").Info()
	if d.ID != "A1" || d.Model != "Pixel 8" || d.Android != "14" || d.SDK != 34 || !d.Locked || d.Battery == nil || *d.Battery != 41 {
		t.Errorf("got %+v", d)
	}
}

func TestRefusalsNameTheRemedy(t *testing.T) {
	r := start(t)
	r.wantRefusal("", core.Unavailable, "plug one in")
	r.server.Plug(phone("LOCKED", sim.Unauthorized))
	r.wantRefusal("", core.Unavailable, "accept the USB debugging prompt")
	r.server.Plug(phone("UDEV", sim.NoPermissions))
	r.wantRefusal("UDEV", core.Unavailable, "udev rule")

	r.server.Plug(phone("A1", sim.OfflineGhost))
	if id := r.resolve("").ID(); id != "A1" {
		t.Errorf("the only usable phone is A1, not %s", id)
	}
	r.server.Plug(phone("B2"))
	r.wantIDs("A1", "B2", "LOCKED", "UDEV", "emulator-5562")
	r.wantRefusal("", core.Invalid, "A1 (Pixel 8), B2 (Pixel 8)")
	r.wantRefusal("C3", core.NotFound, "these are: A1")
}

func TestAPhonePluggedInAMomentAgoResolves(t *testing.T) {
	r := start(t)
	for _, serial := range []string{"A", "B", "C", "D", "E"} {
		r.server.Plug(phone(serial))
		r.resolve(serial)
	}
}

func TestAReplugKeepsThePhoneAndReplacesItsRig(t *testing.T) {
	p := phone("A1")
	r := start(t, p)
	before := r.resolve("A1")
	rig := before.Rig()
	if r.resolve("A1").Rig() != rig {
		t.Error("the rig changed while its transport lasted")
	}
	r.server.Unplug(p)
	r.wantIDs()
	if _, err := before.Rig().Device.Battery(t.Context()); !errors.Is(err, adb.ErrUnavailable) || before.Info().Ready() {
		t.Errorf("an unplugged phone gave %v and %+v", err, before.Info())
	}
	r.server.Plug(p)
	if after := r.resolve("A1"); after != before || after.Rig() == rig || !reaches(t, after, p) {
		t.Error("the replugged phone is not the same one on a new rig")
	}
}

func TestTwinsAreToldApartForGood(t *testing.T) {
	const serial = "0123456789ABCDEF"
	a, b := phone("A", sim.SharedSerial), phone("B", sim.SharedSerial)
	r := start(t, a, b)
	r.wantIDs(serial+"#1", serial+"#2")
	r.wantRefusal(serial, core.Invalid, "name one by its ID")
	if !reaches(t, r.resolve(serial+"#1"), a) {
		a, b = b, a
	}

	r.server.Unplug(a)
	r.restart()
	r.wantRefusal(serial+"#1", core.NotFound, "not connected")
	r.server.Plug(a)
	if !reaches(t, r.resolve(serial+"#1"), a) || !reaches(t, r.resolve(serial+"#2"), b) {
		t.Error("the twins changed places")
	}
}

func TestAnotherPhoneDoesNotInheritAnID(t *testing.T) {
	const serial = "0123456789ABCDEF"
	a, b := phone("A", sim.SharedSerial), phone("B", sim.SharedSerial)
	r := start(t, a)
	r.resolve(serial)
	r.server.Unplug(a)
	r.server.Plug(b)
	r.wantIDs(serial + "#1")
	r.wantRefusal(serial, core.Unavailable, "another phone now has its serial")
	r.restart()
	r.wantRefusal(serial, core.Unavailable, "another phone now has its serial")

	r.configure(func(c *config.Config) { c.Approval.Timeout = time.Nanosecond })
	if id := r.resolve(serial).ID(); id != serial+"#1" {
		t.Errorf("once no request can be waiting, the serial should lead to the new phone, not %s", id)
	}
}

func TestOnePhoneOnTwoTransports(t *testing.T) {
	r := start(t, phone("A1", sim.ListedTwice))
	r.wantIDs("A1")
	if p := r.resolve("192.0.2.10:5555"); p != r.resolve("") || p.Rig().Device.Entry().Wireless() {
		t.Error("both transports should lead to one phone, over its cable")
	}
}

func TestAPhoneKeepsItsIDOverWiFi(t *testing.T) {
	p := phone("A1")
	r := start(t, p)
	r.resolve("A1")
	r.server.Unplug(p)
	r.server.Advertise(p, sim.Wireless{Address: "192.0.2.7:5555"})
	if _, err := r.Client().Connect(t.Context(), "192.0.2.7"); err != nil {
		t.Fatal(err)
	}
	if d := r.resolve("192.0.2.7:5555").Info(); d.ID != "A1" || d.Serial != "192.0.2.7:5555" {
		t.Errorf("got %+v", d)
	}
}

func TestAliasesAndGroups(t *testing.T) {
	r := start(t, phone("A1"), phone("B2"))
	r.configure(func(c *config.Config) { c.ADB.Groups = map[string][]string{"lab": {"desk*"}, "all": {"*"}} })
	for _, tt := range []struct {
		alias, device string
		want          error
	}{
		{"old", "A1", nil},
		{"Desk 1", "old", nil},
		{"desk 1", "B2", core.Conflict},
		{"b2", "A1", core.Conflict},
		{"\x1b[2K", "A1", core.Invalid},
		{"old", "", core.NotFound},
	} {
		if err := r.SetAlias(t.Context(), tt.alias, tt.device); !errors.Is(err, tt.want) {
			t.Errorf("SetAlias(%q, %q) = %v, want %v", tt.alias, tt.device, err, tt.want)
		}
	}
	r.restart()
	if d := r.resolve("DESK 1").Info(); d.ID != "A1" || d.Alias != "Desk 1" || !slices.Equal(d.Groups, []string{"all", "lab"}) {
		t.Errorf("got %+v", d)
	}
	if err := r.SetAlias(t.Context(), "desk 1", ""); err != nil {
		t.Fatal(err)
	}
	r.wantRefusal("Desk 1", core.NotFound, "not connected")
}

func listen(t *testing.T, server *sim.Server) string {
	t.Helper()
	l, err := net.Listen("unix", filepath.Join(testenv.ShortTempDir(t), "adb"))
	if err != nil {
		t.Fatal(err)
	}
	go func() { _ = server.Serve(l) }()
	t.Cleanup(func() { _ = server.Close() })
	return "localfilesystem:" + l.Addr().String()
}

func TestServersFailAloneAndFollowTheConfig(t *testing.T) {
	r, other := newRack(t, phone("A1")), sim.NewServer(phone("B2"))
	east, west := config.Server{Name: "east", Address: listen(t, r.server)}, config.Server{Name: "west", Address: listen(t, other)}
	r.configure(func(c *config.Config) { c.ADB.Servers = []config.Server{east} })
	r.run(nil)
	defer r.stop() // before the sockets close, or it would start real servers on them
	rig := r.resolve("").Rig()

	r.configure(func(c *config.Config) { c.ADB.Servers = []config.Server{east, west} })
	if d := r.resolve("B2").Info(); d.Server != "west" || len(r.Addresses()) != 2 {
		t.Errorf("got %+v on %v", d, r.Addresses())
	}
	other.Kill()
	r.wantIDs("A1")
	r.wantRefusal("B2", core.Unavailable, "adb server west")
	if r.resolve("A1").Rig() != rig || len(r.Problems()) != 1 {
		t.Errorf("the other server's phone was disturbed, or the problems are %q", r.Problems())
	}
	other.Restart()
	r.resolve("B2")

	r.configure(func(c *config.Config) { c.ADB.Servers = []config.Server{west} })
	r.wantIDs("B2")
	if problems := r.Problems(); len(problems) != 0 {
		t.Errorf("problems remain: %q", problems)
	}
}

func TestOnlyAWatcherCausesPollingAndAtABoundedRate(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		phones := []*sim.Phone{phone("A"), phone("B"), phone("C"), phone("D"), phone("E"), phone("F"), phone("G"), phone("H")}
		r := start(t, phones...)
		r.resolve("A")
		streamsIn := func(d time.Duration) (n int) {
			synctest.Wait()
			for _, p := range phones {
				p.Forget()
			}
			time.Sleep(d)
			for _, p := range phones {
				n += len(p.Commands())
			}
			return n
		}
		phones[0].Lock()
		phones[0].SetBattery(7, false)
		if n := streamsIn(time.Hour); n != 0 {
			t.Errorf("%d commands ran with no watcher", n)
		}
		stop := r.Watch()
		if n := streamsIn(20 * time.Second); n > 20+len(phones) {
			t.Errorf("%d commands in 20 s; want a state a second, and each battery once", n)
		}
		if d := r.resolve("A").Info(); !d.Locked || *d.Battery != 7 {
			t.Errorf("a watched phone is out of date: %+v", d)
		}
		stop()
		if n := streamsIn(time.Hour); n != 0 {
			t.Errorf("%d commands ran after the watcher left", n)
		}
	})
}

// BenchmarkPoll is a second's work for a watched fleet of any size, the
// simulated phone's own share included.
func BenchmarkPoll(b *testing.B) {
	var phones []*sim.Phone
	for range 100 {
		phones = append(phones, phone(""))
	}
	r := start(b, phones...)
	r.eventually("100 phones", func(devices []core.Device) bool {
		return len(devices) == 100 && !slices.ContainsFunc(devices, func(d core.Device) bool { return !d.Ready() })
	})
	for b.Loop() {
		r.monitors()[0].read(b.Context())
	}
}

func TestAKeyboardThatARestartStrandedComesBack(t *testing.T) {
	for _, starting := range []bool{false, true} {
		synctest.Test(t, func(t *testing.T) {
			const borrowed = "com.android.adbkeyboard/.AdbIME"
			p := phone("A1")
			p.Install(sim.ADBKeyboard())
			own := p.Setting("secure", "default_input_method")
			p.PutSetting("secure", "default_input_method", borrowed)
			p.PutSetting("secure", "enabled_input_methods", own+":"+borrowed)
			if err := p.WriteFile("/data/local/tmp/tapgate-keyboard", []byte(own+" "+borrowed+" false\n")); err != nil {
				t.Fatal(err)
			}
			p.SetFault(sim.IMEDenied, starting)
			start(t, p).resolve("A1")
			if starting {
				p.SetFault(sim.IMEDenied, false)
				time.Sleep(time.Minute)
			}
			if current, enabled := p.Setting("secure", "default_input_method"), p.Setting("secure", "enabled_input_methods"); current != own || enabled != own {
				t.Errorf("the keyboard is %s, of %s", current, enabled)
			}
		})
	}
}

func TestAPhoneLacksTheHelperUntilItIsInstalled(t *testing.T) {
	p := start(t, phone("A1")).resolve("A1")
	if !p.Info().LacksHelper {
		t.Error("a new phone has the helper")
	}
	if err := p.Rig().Device.InstallHelper(t.Context()); err != nil {
		t.Fatal(err)
	}
	if p.Saw(adb.State{}); p.Info().LacksHelper {
		t.Error("it is still offered")
	}
}

func TestAReplacedHelperIsAProblemFromTheNextConnection(t *testing.T) {
	apk := func(extra string) adb.Upload {
		content := string(sim.APK(adb.HelperApp, "1")) + extra
		return adb.Upload{Name: "helper.apk", Content: strings.NewReader(content), Size: int64(len(content))}
	}
	r := start(t, phone("A1"))
	d := r.resolve("A1").Rig().Device
	if err := errors.Join(d.InstallHelper(t.Context(), apk("")), d.Install(t.Context(), apk("more code"))); err != nil {
		t.Fatal(err)
	}
	r.stop()
	r.run(adb.NewClient(adb.Options{Dial: r.server.Dial}))
	quick := r.resolve("A1").Rig().Quick()
	if problems := r.Problems(); quick || len(problems) != 1 || !strings.Contains(problems[0], "helper on A1 is not used") {
		t.Errorf("the helper is used: %v, and the problems are %q", quick, problems)
	}
}

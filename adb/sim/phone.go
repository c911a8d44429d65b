// Package sim is a simulated Android phone, and an adb server to reach it by.
//
// It stands in at the wire, so a client cannot tell it from a phone by its
// own code path. It runs no program and touches no file of the host. A test
// sets the scene through [Phone]'s methods, and reads back every input that
// arrived and every effect that an app had.
//
// These habits of real phones need no [Fault]:
//
//   - The shell expands unquoted text.
//   - "input text" turns %s into a space and a newline into Enter, and refuses text beyond ASCII.
//   - "am start" exits 0 on an unhandled link, up to Android 14.
//   - monkey turns auto-rotate on.
//   - A plain dump is clipped to the size of the apps' area, up to Android 13.
//   - The launcher owns the navigation bar, from Android 15.
//   - Samsung's Android 11 prints getWakefulnessLocked()=, and Android 17's keyguard does not print secure=.
//
// Some outputs follow only Android's source or published examples, for want of
// a recording: dumpsys of "activity recents", media_session, telephony.registry,
// lock_settings and display, "cmd display get-displays" and "uiautomator dump --windows".
//
// It lacks these:
//
//   - dumpsys prints only the lines that tools read, and screenrecord's file holds no video.
//   - The shell has pipes, lists, redirects, loops, functions and toybox's common options, but no awk, nc or [[ ]].
//   - adb has no forward, reverse, TLS or key exchange.
//   - Files live in memory, and an APK that is installed is not parsed: make one with [APK].
//   - Chinese, Japanese, Korean and emoji are drawn as patterns of dots.
//
// An idle phone has no goroutine and no timer. All methods are safe for
// concurrent use.
package sim

import (
	"context"
	"fmt"
	"image"
	"io"
	"path"
	"slices"
	"strconv"
	"sync"
	"time"

	"github.com/tapgate/tapgate/adb/sim/internal/shell"
	"github.com/tapgate/tapgate/adb/sim/internal/vfs"
)

// Phone is one simulated phone.
type Phone struct {
	opts   Options
	system shell.System
	png    pngCache

	mu sync.Mutex
	records
	hardware
	faults   map[Fault]bool
	settings map[string]string // by "namespace/key"
	props    map[string]string
	tables   map[string][]Row // of the content providers
	lastID   int              // of rows, tasks and processes
	apps     []*installed
	stack    []*activity // back to front
	overlay  *activity   // the shade or the lock screen
	rewrites []string    // pairs of old and new text
	notices  []Notification
	media    playback
	line     lineState
	log      feed[logEntry]
	replies  map[string]Reply
	ports    map[string]func(context.Context, io.ReadWriter)
	listened []string          // every port that has been open
	sessions map[string][]byte // of split installs, by id: the start of the first file
	dumps    int               // begun so far
	dumping  bool

	deferred []func()        // what to do once the lock is released
	watchers map[any]func()  // the servers that list this phone
	news     chan struct{}   // closed when there is a new log entry or touch
	link     context.Context // ends when the cable is jolted
	jolt     context.CancelFunc
}

type hardware struct {
	asleep, locked bool
	cursorOff      bool
	credential     string
	wrongAttempts  int
	rotation       int // as the phone is held
	sizeOverride   image.Point
	densityOver    int
	battery        int
	charging       bool
	fakedBattery   *int         // by `dumpsys battery set level`
	finger         *image.Point // where `input motionevent DOWN` went down
	touches        feed[touchEvent]
	touchListeners int
	started        time.Time
	keyboardStarts time.Time
}

// NewPhone returns a phone that is awake and unlocked, on its home screen.
func NewPhone(opts Options) *Phone {
	opts = opts.withDefaults()
	p := &Phone{
		opts: opts, hardware: hardware{battery: 83, charging: true, started: opts.Now()},
		faults: map[Fault]bool{}, replies: map[string]Reply{}, watchers: map[any]func(){}, sessions: map[string][]byte{},
		ports:    map[string]func(context.Context, io.ReadWriter){},
		settings: stockSettings(opts), props: stockProps(opts), tables: map[string][]Row{}, news: make(chan struct{}),
	}
	p.link, p.jolt = context.WithCancel(context.Background())
	p.system.FS, p.system.Find = vfs.New(opts.Now, map[string]string{"/proc/meminfo": procMeminfo}), p.findProgram
	p.seedProviders()
	for _, app := range append([]App{systemUI(), launcher(), stockKeyboard(), settingsApp(), messagesApp()}, opts.Apps...) {
		p.install(app).system = true
	}
	for _, app := range opts.Apps {
		p.app(app.Package).system = app.System
	}
	for _, app := range p.apps {
		p.placeAPKs(app)
	}
	p.goHome()
	return p
}

// with runs do while holding the phone, and then the hooks that it set off.
func (p *Phone) with(do func()) {
	var deferred []func()
	func() {
		p.mu.Lock()
		defer p.mu.Unlock()
		do()
		deferred, p.deferred = p.deferred, nil
	}()
	for _, run := range deferred {
		run()
	}
}

func read[T any](p *Phone, get func() T) (value T) {
	p.with(func() { value = get() })
	return value
}

func (p *Phone) nextID() int { p.lastID++; return p.lastID }

// Serial returns the phone's ro.serialno.
func (p *Phone) Serial() string { return p.opts.Serial }

// Foreground returns the package of the app in front, under any lock screen or shade.
func (p *Phone) Foreground() string { return read(p, func() string { return p.top().app.Package }) }

// Open brings an app to the front, as a tap on its icon does.
func (p *Phone) Open(pkg string) error {
	return p.withApp(pkg, func(app *installed) { p.launch(app) })
}

func (p *Phone) withApp(pkg string, do func(*installed)) error {
	return read(p, func() error {
		app := p.app(pkg)
		if app == nil {
			return fmt.Errorf("%s is not installed on the simulated phone", pkg)
		}
		do(app)
		return nil
	})
}

// Install adds an app, or replaces the one with its package and forgets its data.
func (p *Phone) Install(app App) { p.with(func() { p.install(app) }) }

// Uninstall removes an app.
func (p *Phone) Uninstall(pkg string) error { return p.withApp(pkg, p.uninstall) }

// SignOut makes an app show a sign-in page in place of every screen.
func (p *Phone) SignOut(pkg string) error {
	return p.withApp(pkg, func(app *installed) { app.signedOut = true })
}

// ShowDialog throws a dialog over whatever is in front.
func (p *Phone) ShowDialog(d Dialog) { p.with(func() { p.ask(p.top().app, d) }) }

// ReplaceText changes what the screen says from now on, wherever old appears
// in a text or a content description.
func (p *Phone) ReplaceText(old, text string) {
	p.with(func() { p.rewrites = append(p.rewrites, old, text) })
}

// Texts returns the texts in the active window, which a test can check without a client.
func (p *Phone) Texts() (texts []string) {
	p.with(func() {
		for n := range p.scene().active().All() {
			if text := n.Shown(); text != "" {
				texts = append(texts, text)
			}
		}
	})
	return texts
}

// Dump returns the active window as `uiautomator dump` would write it, at once and without a client.
func (p *Phone) Dump() []byte { return read(p, func() []byte { return p.dump(false) }) }

// Lock shows a lock screen that asks for the PIN, which is 1234 unless one was set.
func (p *Phone) Lock() { p.with(p.lockSecurely) }

// Unlock wakes and unlocks the phone, as its owner would.
func (p *Phone) Unlock() { p.with(func() { p.asleep = false; p.unlock() }) }

// Sleep turns the screen off, without locking it.
func (p *Phone) Sleep() { p.with(func() { p.asleep = true }) }

// Rotate turns the display to 0, 1, 2 or 3 quarter turns.
func (p *Phone) Rotate(quarters int) { p.with(func() { p.rotate(quarters) }) }

func (p *Phone) rotate(quarters int) {
	p.rotation = quarters & 3
	p.settings["system/user_rotation"] = strconv.Itoa(p.rotation)
}

// Resize overrides the size and density, as `wm size` and `wm density` do. Zeros undo it.
func (p *Phone) Resize(width, height, density int) {
	p.with(func() { p.sizeOverride, p.densityOver = image.Pt(width, height), density })
}

// SetBattery sets the charge, in percent.
func (p *Phone) SetBattery(level int, charging bool) {
	p.with(func() { p.battery, p.charging = level, charging })
}

// Setting returns a value from the system, secure or global settings, or "".
func (p *Phone) Setting(namespace, key string) string {
	return read(p, func() string { return p.settings[namespace+"/"+key] })
}

// PutSetting changes a setting.
func (p *Phone) PutSetting(namespace, key, value string) {
	p.with(func() { p.settings[namespace+"/"+key] = value })
}

// Notify posts a notification.
func (p *Phone) Notify(n Notification) { p.with(func() { p.notify(n) }) }

// Inside runs do as the app pkg, to read or change its data.
func (p *Phone) Inside(pkg string, do func(*Context)) error {
	return p.withApp(pkg, func(app *installed) { do(p.newActivity(app, mainScreen, Intent{}).context) })
}

// WriteFile puts a file on the phone's storage, making its folders.
func (p *Phone) WriteFile(name string, data []byte) error {
	w, err := p.createFile(name)
	if err == nil {
		_, err = w.Write(data)
	}
	return err
}

// WriteSparseFile puts a file of zeros on the phone. It takes no memory.
func (p *Phone) WriteSparseFile(name string, size int64) error {
	w, err := p.createFile(name)
	w.WriteZeros(size)
	return err
}

func (p *Phone) createFile(name string) (vfs.Writer, error) {
	if err := p.system.FS.MkdirAll(path.Dir(name)); err != nil {
		return vfs.Writer{}, err
	}
	return p.system.FS.Create(name, false)
}

// ReadFile returns a file of the phone.
func (p *Phone) ReadFile(name string) ([]byte, error) {
	r, err := p.system.FS.Open(name)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	return io.ReadAll(r)
}

// Listen serves a device service such as "tcp:9008" or "localabstract:name"
// until stop is called. The stream is closed when serve returns.
func (p *Phone) Listen(name string, serve func(ctx context.Context, stream io.ReadWriter)) (stop func()) {
	p.with(func() { p.ports[name], p.listened = serve, append(p.listened, name) })
	return func() { p.with(func() { delete(p.ports, name) }) }
}

// Listened returns every socket that anything on the phone has ever listened on.
func (p *Phone) Listened() []string {
	return read(p, func() []string { return slices.Clone(p.listened) })
}

func (p *Phone) app(pkg string) *installed {
	if i := slices.IndexFunc(p.apps, func(a *installed) bool { return a.Package == pkg }); i >= 0 {
		return p.apps[i]
	}
	return nil
}

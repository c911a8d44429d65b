package adb

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/tapgate/tapgate/adb/screen"
	"github.com/tapgate/tapgate/adb/sim"
)

const settingsApp = "com.android.settings"

func TestLookOnEveryRelease(t *testing.T) {
	for sdk := 26; sdk <= 37; sdk++ {
		t.Run(fmt.Sprint("API ", sdk), func(t *testing.T) {
			b := newBench(t, on(sdk), sim.StaleFocus)
			check(t, b.Send(t.Context(), Input{Kind: Launch, App: settingsApp}))
			look := b.look(t)
			check(t, errors.Join(look.TreeErr, look.PictureErr))
			look.State.Focus = ""
			equal(t, look.State, State{App: settingsApp, Activity: settingsApp + ".Settings", Awake: true, Size: screen.Size{Width: 360, Height: 800}, Density: 140})
			equal(t, look.Tree.Package(), settingsApp)

			state := must(b.openChat(t).Device.State(t.Context()))(t)
			if !state.Keyboard || len(state.Covers) != 1 || state.Covers[0].Bounds.Top < 400 {
				t.Errorf("the keyboard's extent is not known: %+v", state)
			}
			b.phone.SetFault(sim.LockedAsleep, true)
			if state = must(b.Device.State(t.Context()))(t); state.Awake || !state.Locked {
				t.Errorf("a phone that is locked and asleep reads as %+v", state)
			}
			check(t, b.Wake(t.Context()))
			if state = must(b.Device.State(t.Context()))(t); !state.Awake || !state.Locked {
				t.Errorf("after waking: %+v", state)
			}
		})
	}
}

func TestGeometryIsReadAtEachLook(t *testing.T) {
	b := newBench(t, small)
	for _, override := range []bool{false, true} {
		b.phone.SetFault(sim.SizeOverride, override)
		display := must(b.Device.Display(t.Context()))(t)
		equal(t, display.Size != display.PhysicalSize, override)
		for rotation := range 4 {
			b.phone.Rotate(rotation)
			want := display.Size
			if rotation%2 == 1 {
				want = screen.Size{Width: want.Height, Height: want.Width}
			}
			look := b.look(t)
			picture := look.Picture.Bounds()
			equal(t, []any{look.State.Size, look.State.Rotation, look.State.Density, screen.Size{Width: picture.Dx(), Height: picture.Dy()}},
				[]any{want, rotation, display.Density, want})

			b.tap(t, screen.Selector{TextExact: "Settings"})
			equal(t, b.phone.Foreground(), settingsApp)
			check(t, b.Send(t.Context(), Input{Kind: Key, Key: "home"}))
		}
	}
}

func TestKeyboardCoversWhatTheTreeStillLists(t *testing.T) {
	b := newBench(t, small, sim.KeyboardOverlap).openChat(t)
	field := b.node(t, draft).Bounds.Center()
	if covers := b.look(t).State.Covers; !slices.ContainsFunc(covers, func(c Cover) bool { return c.Keyboard && c.Bounds.Contains(field) }) {
		t.Errorf("%v lies under the keyboard, but the covers are %+v", field, covers)
	}
}

func TestPictureDespite(t *testing.T) {
	for _, faults := range [][]sim.Fault{
		{sim.MultipleDisplays}, {sim.Folded}, {sim.Folded, sim.NoGetDisplays}, {sim.LegacyShell}, {sim.LegacyShell, sim.MultipleDisplays}, {sim.NeverIdle},
	} {
		t.Run(fmt.Sprint(faults), func(t *testing.T) {
			if look := newBench(t, small, faults...).look(t); look.PictureErr != nil || look.Blank || look.Picture.Bounds().Dy() != 800 {
				t.Errorf("error %v, blank %v", look.PictureErr, look.Blank)
			}
		})
	}
}

func TestPictureFollowsAFold(t *testing.T) {
	b := newBench(t, small, sim.MultipleDisplays)
	for _, folded := range []bool{false, true, false} {
		b.phone.SetFault(sim.Folded, folded)
		if look := b.look(t); look.PictureErr != nil || look.Blank {
			t.Errorf("folded %v: error %v, blank %v", folded, look.PictureErr, look.Blank)
		}
	}
}

func TestOnlyASecureWindowIsBlank(t *testing.T) {
	if look := newBench(t, small, sim.SecureWindow).look(t); !look.Blank || look.Tree == nil {
		t.Errorf("a secure window: blank %v, tree error %v", look.Blank, look.TreeErr)
	}
	for fault, want := range map[sim.Fault]error{sim.CutScreenshot: io.ErrUnexpectedEOF, sim.StalledTransfer: context.DeadlineExceeded} {
		synctest.Test(t, func(t *testing.T) {
			look := newBench(t, small, fault).look(t)
			wantError(t, look.PictureErr, want)
			if look.Picture != nil || look.Blank || look.Tree == nil {
				t.Errorf("%s: a picture came, or no tree", fault)
			}
		})
	}
}

func TestTreeFailuresAreToldApart(t *testing.T) {
	tests := []struct {
		fault sim.Fault
		want  error
		dumps int
	}{
		{sim.NeverIdle, ErrNotIdle, 1},
		{sim.EmptyDump, ErrNoWindow, dumpAttempts},
		{sim.AutomationTaken, ErrAutomationBusy, dumpAttempts},
		{sim.CutDump, screen.ErrTruncated, dumpAttempts},
		{sim.FlakyDump, nil, 2},
		{sim.DumpWarning, nil, 1},
		{sim.LegacyShell, nil, 1},
	}
	for _, tt := range tests {
		t.Run(string(tt.fault), func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				b := newBench(t, small, tt.fault)
				look := b.look(t)
				if !errors.Is(look.TreeErr, tt.want) || (look.Tree == nil) == (tt.want == nil) || look.Picture == nil {
					t.Errorf("tree error %v, want %v; picture error %v", look.TreeErr, tt.want, look.PictureErr)
				}
				equal(t, b.ran("uiautomator"), tt.dumps)
				equal(t, b.ran("kill"), 0)
			})
		})
	}
}

// slow is a phone that takes as long as a real one, for a test with a fake clock.
func slow() sim.Options {
	o := small
	o.Timing = sim.PhoneTiming()
	return o
}

func TestDumpsTakeTurns(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b := newBench(t, slow())
		var readers sync.WaitGroup
		for range 4 {
			readers.Go(func() {
				if _, err := Stock(b.client.Device(b.Device.Entry())).tree(t.Context()); err != nil {
					t.Error(err)
				}
			})
		}
		readers.Wait()
		equal(t, b.ran("uiautomator"), 4)
	})
}

func TestALookCostsOneTreeRead(t *testing.T) {
	for _, picture := range []bool{false, true} {
		synctest.Test(t, func(t *testing.T) {
			b := newBench(t, slow(), sim.TalkBack)
			start := time.Now()
			look := must(b.Observe(t.Context(), ObserveOptions{Tree: true, Picture: picture}))(t)
			if modelled := time.Since(start); modelled > sim.PhoneTiming().Tree*105/100 {
				t.Errorf("a look takes %v on the fake clock", modelled)
			}
			equal(t, look.Picture != nil, picture)

			time.Sleep(time.Hour) // the clock in the status bar moves on, and nothing polls
			equal(t, b.unchanged(t, look), true)
			equal(t, b.ran("uiautomator"), 1)
			equal(t, b.phone.Streams().Peak, 2)
		})
	}
}

func (b *bench) unchanged(t *testing.T, look *Observation) bool {
	t.Helper()
	_, same, err := b.Unchanged(t.Context(), look)
	check(t, err)
	return same
}

func TestUnchangedSeesEveryChange(t *testing.T) {
	for name, change := range map[string]func(*sim.Phone){
		"a word":      func(p *sim.Phone) { p.ReplaceText("Settings", "Setting") },
		"a shift":     func(p *sim.Phone) { p.SetFault(sim.ShiftedLayout, true) },
		"a dialog":    func(p *sim.Phone) { p.ShowDialog(sim.Dialog{Title: "Pay?"}) },
		"another app": func(p *sim.Phone) { _ = p.Open(settingsApp) },
		"rotation":    func(p *sim.Phone) { p.Rotate(2) },
		"the lock":    (*sim.Phone).Lock,
		"sleep":       (*sim.Phone).Sleep,
	} {
		t.Run(name, func(t *testing.T) {
			b := newBench(t, small)
			look := b.look(t)
			equal(t, b.unchanged(t, look), true)
			change(b.phone)
			equal(t, b.unchanged(t, look), false)
		})
	}
	b := newBench(t, small, sim.SecureWindow)
	equal(t, b.unchanged(t, b.look(t)), false)
	equal(t, b.unchanged(t, &Observation{State: b.look(t).State}), false)
}

func TestALatePictureDoesNotVouchForTheTree(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		o := small
		o.Timing = sim.Timing{Tree: time.Second}
		b := newBench(t, o)
		moved := make(chan struct{})
		b.phone.OnCommand(func(line string) {
			if line == "screencap" {
				<-moved
			}
		})
		look := must(b.Observe(t.Context(), ObserveOptions{Tree: true}))(t)
		b.phone.ReplaceText("Settings", "Pay")
		close(moved)
		equal(t, b.unchanged(t, look), false)
	})
}

func TestStateCatchesUpWithTheTree(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b := newBench(t, small)
		b.phone.OnCommand(func(line string) {
			if strings.Contains(line, "uiautomator") {
				time.Sleep(time.Second)
				_ = b.phone.Open(settingsApp)
			}
		})
		look := b.look(t)
		equal(t, [2]string{look.State.App, look.Tree.Package()}, [2]string{settingsApp, settingsApp})
	})
}

func TestUnusualPixelsComeAsPNG(t *testing.T) {
	b := newBench(t, small)
	const tenBitFrame = "\x68\x01\x00\x00" + "\x20\x03\x00\x00" + "\x2b\x00\x00\x00" + "\x01\x00\x00\x00"
	b.phone.Replay(sim.Reply{Command: "screencap", Stdout: tenBitFrame})
	look := b.look(t)
	check(t, look.PictureErr)
	equal(t, b.unchanged(t, look), true)

	b.phone.Replay(sim.Reply{Command: "screencap", Stderr: "Capturing failed.\n", ExitCode: 1})
	wantError(t, b.look(t).PictureErr, nil, "Capturing failed.")
}

func TestAnotherCameraCanVouchForALook(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b := newBench(t, slow())
		b.Camera = struct{ Camera }{b.Camera}
		look := must(b.Observe(t.Context(), ObserveOptions{Tree: true}))(t)
		equal(t, b.unchanged(t, look), true)
		b.phone.ReplaceText("Settings", "Pay")
		equal(t, b.unchanged(t, look), false)
	})
}

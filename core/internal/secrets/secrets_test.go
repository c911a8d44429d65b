package secrets_test

import (
	"context"
	"encoding/json"
	"errors"
	"image"
	"image/color"
	"image/draw"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tapgate/tapgate/adb"
	"github.com/tapgate/tapgate/adb/screen"
	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/core/internal/secrets"
	"github.com/tapgate/tapgate/internal/base/otp"
	"github.com/tapgate/tapgate/internal/store/sqlite"
)

func open(t *testing.T, seed string) *secrets.Vault {
	t.Helper()
	home := t.TempDir()
	records, err := sqlite.Open(t.Context(), filepath.Join(home, sqlite.FileName), "test")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = records.Close() })
	v, err := secrets.Open(t.Context(), home, seed, records)
	if err != nil {
		t.Fatal(err)
	}
	return v
}

// treeOf stacks views 20 pixels apart.
func treeOf(nodes ...screen.Node) *screen.Tree {
	root := &screen.Node{Bounds: screen.Rect{Right: 100, Bottom: 200}}
	for i, n := range nodes {
		n.Parent, n.Bounds = root, screen.Rect{Top: 20 * i, Right: 100, Bottom: 20*i + 10}
		root.Children = append(root.Children, &n)
	}
	return &screen.Tree{Roots: []*screen.Node{root}}
}

func field(hint string, password bool) *screen.Tree {
	return treeOf(screen.Node{Class: "android.widget.EditText", Focused: true, Hint: hint, Password: password})
}

func TestMaskingLeavesOtherWordsWhole(t *testing.T) {
	for _, tt := range []struct{ typed, message, want string }{
		{"e", `the policy denies it: type "e"`, `the policy denies it: type "••••"`},
		{"it", "the policy denies it", "the policy denies it"},
		{"policy", `the policy denies "policy"`, `the policy denies "••••"`},
		{"1", "stopped at step 1 of 12", "stopped at step 1 of 12"},
		{"4821", "typed 4821 at 148210", "typed •••• at 148210"},
		{"hunter2-x9", "it holds xhunter2-x9", "it holds x••••"},
		{"me\tsun\"shine\n", `type "me\tsun\"shine\n"`, `type "••••\t••••\n"`},
	} {
		cause := errors.New(tt.message)
		if got := secrets.ToType(tt.typed, field("", true)).ScrubError(cause); got.Error() != tt.want || !errors.Is(got, cause) {
			t.Errorf("with %q hidden, got %q, want %q", tt.typed, got, tt.want)
		}
	}
}

func TestTypedTextIsKeptOnlyOnceItsFieldIsOrdinary(t *testing.T) {
	for name, tt := range map[string]struct {
		on   *screen.Tree
		want string
	}{
		"an ordinary field":      {field("Search", false), `["alice","••••"]`},
		"a password field":       {field("", true), `["••••","••••"]`},
		"a password that shows":  {field("Passwort", false), `["••••","••••"]`},
		"no field has the focus": {treeOf(), `["••••","••••"]`},
		"no tree":                {nil, `["••••","••••"]`},
	} {
		const text = "alice\tsunshine"
		hidden := append(secrets.ToType(text, nil), secrets.Typing(text, tt.on)...)
		if got := hidden.ScrubJSON(json.RawMessage(`["alice","sunshine"]`)); string(got) != tt.want {
			t.Errorf("%s: got %s, want %s", name, got, tt.want)
		}
	}
}

func TestOnlyItsOwnVaultRevealsTypedTextAndNeverAPassword(t *testing.T) {
	v, req := open(t, "one"), core.Request{ID: "r1"}
	hidden := append(secrets.ToType("alice", nil), secrets.ToType("sunshine", field("", true))...)
	v.Describe(&req, secrets.Wording{Params: json.RawMessage(`["alice","sunshine"]`), Reason: "as alice with sunshine"}, hidden)
	if stored, _ := json.Marshal(req); strings.Contains(string(stored), "alice") || strings.Contains(string(stored), "sunshine") {
		t.Errorf("it is stored as %s", stored)
	}
	if other := req; open(t, "two").Reveal(&other) == nil {
		t.Error("another vault revealed it")
	}
	if err := v.Reveal(&req); err != nil || string(req.Params) != `["alice","••••"]` || req.Reason != "as alice with ••••" {
		t.Errorf("revealed as %s, %q, %v", req.Params, req.Reason, err)
	}
}

func TestCodesAreTakenOutOfALook(t *testing.T) {
	picture := image.NewRGBA(image.Rect(0, 0, 100, 200))
	draw.Draw(picture, picture.Rect, image.White, image.Point{}, draw.Src)
	look := &adb.Observation{
		Picture: picture, State: adb.State{Covers: []adb.Cover{{Name: "NotificationShade", Bounds: screen.Rect{Top: 180, Right: 100, Bottom: 200}}}},
		Tree: treeOf(
			screen.Node{Text: "Your bank code is 482913"},
			screen.Node{Text: "Order 7712345, €1299"},
			screen.Node{Text: "482912 or 482913", Class: "android.widget.EditText"}, // guesses
			screen.Node{Text: "551 902", Package: "com.google.android.apps.authenticator2"},
		),
	}
	codes := open(t, "").Conceal(t.Context(), "phone", look, func(context.Context) ([]adb.Notification, error) {
		return []adb.Notification{{Title: "Login code", Text: "7731"}}, nil
	})
	for i, want := range []string{"Your bank code is " + otp.Mask, "Order 7712345, €1299", "482912 or 482913", otp.Mask} {
		painted := look.Picture.At(50, 20*i+5) == color.RGBA{A: 255}
		if got := look.Tree.Roots[0].Children[i].Text; got != want || painted != strings.Contains(want, otp.Mask) {
			t.Errorf("got %q, painted %t, want %q", got, painted, want)
		}
	}
	if len(codes) != 2 || look.Picture.At(50, 190) != (color.RGBA{A: 255}) {
		t.Errorf("%d codes, and the banner is %v", len(codes), look.Picture.At(50, 190))
	}
}

func TestACodeIsGivenOnlyToTheReaderThatItWasMaskedFor(t *testing.T) {
	const notification = `{"title":"Login code","text":"482913","actions":["Copy 482913"]}`
	v, result := open(t, ""), core.Result{Text: notification, Data: json.RawMessage(notification)}
	v.Withhold("a", secrets.Values{}.ScrubResult(&result, nil))
	masked := v.Withheld("a")
	if all, _ := json.Marshal([]any{result, masked}); strings.Contains(string(all), "482913") || len(masked) != 1 || !strings.Contains(result.Text, "codes.reveal") {
		t.Fatalf("got %s", all)
	}
	if err := v.Give("b", "r1", masked); err == nil || v.Given("r1") != "" {
		t.Error("another reader was given it")
	}
	if err := v.Give("a", "r2", masked); err != nil || !strings.Contains(v.Given("r2"), "482913") {
		t.Errorf("given %q, %v", v.Given("r2"), err)
	}
	if got := v.GivenCodes().Scrub(`Type "482913"`); got != `Type "••••"` {
		t.Errorf("typing it is recorded as %s", got)
	}
}

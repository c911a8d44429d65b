package calibrate

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/tapgate/tapgate/core"
)

func tapOn(label string) core.ControlKey {
	return core.ControlKey{App: "com.example.shop", Input: "tap", Label: label}
}

func TestHarmlessKnowsALabelOnlyAsItLooks(t *testing.T) {
	h, _, err := Harmless{}.Apply(Change{Harmless: Harmless{tapOn("Gro\u0308ße\u00a0wählen"), tapOn("Größe wählen")}})
	if err != nil || len(h) != 1 || !h.Has(tapOn("\u200eGröße wählen")) {
		t.Fatalf("got %q, %v", h, err)
	}
	held, identified := h[0], h[0]
	held.Input, identified.ID = "long_press", "buy"
	for _, other := range []core.ControlKey{tapOn("Größe"), tapOn("Größe wählen und kaufen"), held, identified} {
		if h.Has(other) {
			t.Errorf("it spread to %q", other)
		}
	}
}

func TestAChangeOfHarmlessControlsIsUndone(t *testing.T) {
	before := Harmless{tapOn("a"), tapOn("b")}
	after, undo, err := before.Apply(Change{Harmless: Harmless{tapOn("a"), tapOn("c")}, Revoke: Harmless{tapOn("b"), tapOn("d")}})
	if err != nil || !slices.Equal(after, Harmless{tapOn("c"), tapOn("a")}) {
		t.Fatalf("got %v, %v", after, err)
	}
	if undone, _, err := after.Apply(undo); err != nil || !slices.Equal(undone, Harmless{tapOn("b"), tapOn("a")}) {
		t.Errorf("undone, it is %v, %v", undone, err)
	}
	var many Harmless
	for i := range MaxHarmless {
		many = append(many, tapOn(fmt.Sprint(i)))
	}
	if _, _, err := before.Apply(Change{Harmless: many}); err == nil || !strings.Contains(err.Error(), "revoke some") {
		t.Errorf("too many gave %v", err)
	}
}

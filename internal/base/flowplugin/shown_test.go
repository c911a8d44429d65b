package flowplugin_test

import (
	"os"
	"testing"

	"github.com/tapgate/tapgate/adb/screen"
	"github.com/tapgate/tapgate/internal/base/flowplugin"
	"github.com/tapgate/tapgate/internal/testkit/testenv"
)

func TestOnARealScreenAValueCountsOnlyWholeAndNearTheControl(t *testing.T) {
	dump, err := os.ReadFile(testenv.Corpus(t, "screens", "amazon", "cart-2-items.xml"))
	if err != nil {
		t.Fatal(err)
	}
	tree, err := screen.ParseSaved(dump)
	if err != nil {
		t.Fatal(err)
	}
	checkout, price := tree.FindAll(screen.Selector{Text: "Proceed to checkout"})[0], tree.FindAll(screen.Selector{TextExact: "$3.79"})[0]
	for _, tt := range []struct {
		value   string
		control *screen.Node
		shown   bool
	}{
		{"shopping cart", checkout, true},
		{"Shopping", checkout, false},
		{"Search or ask a question", checkout, true}, // the title, in a bar that can be tapped
		{"$3.79", checkout, false},
		{"$3.79", price, true},
		{"$3.7", price, false},
	} {
		if err := (flowplugin.CommitScreen{Tree: tree, Control: tt.control}).Shows("x", tt.value); (err == nil) != tt.shown {
			t.Errorf("%q beside %q: %v", tt.value, tt.control.Label(), err)
		}
	}
}

func TestFieldsWithNoIDsAreToldApartByWhatWasTyped(t *testing.T) {
	empty := shows(t, "EditText//", "EditText//")
	var typing flowplugin.Typing
	typing.Type(empty.Node(1), "Ana", []string{"to"})
	typing.Leave()
	typing.Type(empty.Node(2), "For ", nil)
	typing.Type(empty.Node(2), "lunch", []string{"note"})
	for fields, shown := range map[[2]string]bool{{"Ana", "For lunch"}: true, {"Anna", "For lunch"}: false, {"Ana", "For launch"}: false, {"Ana", "lunch"}: false} {
		final := flowplugin.CommitScreen{Tree: shows(t, "EditText//"+fields[0], "EditText//"+fields[1], "TextView//Ana"), Typing: typing}
		if to, note := final.Shows("to", "Ana"), final.Shows("note", "lunch"); (to == nil && note == nil) != shown {
			t.Errorf("%q: %v, %v", fields, to, note)
		}
	}
}

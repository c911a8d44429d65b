package flow_test

import (
	"testing"

	"github.com/tapgate/tapgate/internal/base/flow"
)

func TestASelectorNamesTheVariablesWhoseValuesItHolds(t *testing.T) {
	seen := &flow.Selector{Text: flow.Exactly("Paid $5 (of 5.50)"), ChildOf: &flow.Selector{Text: flow.Exactly("Ana, not Anabel")}}
	named := flow.Samples{"to": "Ana", "sum": "5"}.InSelector(seen)
	if got, want := named.String(), `"Paid $${sum} (of 5.50)" in ("${to}, not Anabel")`; got != want {
		t.Errorf("it reads %s, want %s", got, want)
	}
	if got, want := seen.String(), `"Paid $5 (of 5.50)" in ("Ana, not Anabel")`; got != want {
		t.Errorf("the original now reads %s", got)
	}
}

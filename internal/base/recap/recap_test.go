package recap

import (
	"testing"

	"github.com/tapgate/tapgate/core"
)

func TestKindOf(t *testing.T) {
	for _, tt := range []struct {
		state             core.State
		read, act, commit string
	}{
		{core.Pending, Pending, Pending, Pending},
		{core.Approved, "", Running, Running},
		{core.Running, "", Running, Running},
		{core.Succeeded, "", "", Changed},
		{core.Failed, "", Failed, Failed},
		{core.Unknown, "", Unknown, Unknown},
		{core.Expired, Expired, Expired, Expired},
		{core.Denied, Stopped, Stopped, Stopped},
		{core.Cancelled, "", "", Stopped},
		{core.Stale, "", "", Stopped},
	} {
		for risk, want := range map[core.Risk]string{core.Read: tt.read, core.Act: tt.act, core.Commit: tt.commit} {
			if got := KindOf(&core.Request{State: tt.state, Risk: risk}); got != want {
				t.Errorf("a %s %s is %q, want %q", tt.state, risk, got, want)
			}
		}
	}
	if got := KindOf(&core.Request{State: core.Cancelled, Risk: core.Act, Ran: true}); got != Stopped {
		t.Errorf("an act that was cut off half way is %q", got)
	}
	if got := KindOf(&core.Request{State: core.Succeeded, Risk: core.Commit, Options: []string{"yes"}}); got != "" {
		t.Errorf("an answered question is %q", got)
	}
}

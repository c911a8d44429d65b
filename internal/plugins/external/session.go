package external

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/internal/base/worded"
	"github.com/tapgate/tapgate/internal/plugins/external/internal/child"
)

// session is one call into a process. The process can use tapgate only by
// naming a session that is still open.
type session struct {
	id   string
	ctx  context.Context
	call *core.Call // nil while it initializes or is destroyed
	risk core.Risk

	wantedPhone atomic.Bool // while it had no request
	// lastFailure is of the last change that failed, in the gate's own terms.
	lastFailure atomic.Pointer[error]
	// programs counts those that have started, and have neither failed nor printed a result.
	programs atomic.Int64
}

// sessions holds the open ones.
type sessions struct{ byID sync.Map }

func (all *sessions) open(ctx context.Context, call *core.Call, risk core.Risk) (*session, func()) {
	ctx, cancel := context.WithCancel(ctx)
	s := &session{id: rand.Text(), ctx: ctx, call: call, risk: risk}
	all.byID.Store(s.id, s)
	return s, func() {
		all.byID.Delete(s.id)
		cancel()
	}
}

// serve answers one request of a process.
func (all *sessions) serve(name string, params json.RawMessage) (any, error) {
	m, known := methods[name]
	if !known {
		return nil, &child.Error{Code: child.NoSuchMethod, Message: fmt.Sprintf("tapgate has no method %.50q", name)}
	}
	var from origin
	_ = json.Unmarshal(params, &from) // then it names no session
	found, open := all.byID.Load(from.Call)
	if !open {
		return nil, errors.New("no request is running here; a plugin reaches the phone only during an action, a heartbeat or a status check")
	}
	s := found.(*session)
	if err := s.admit(m.needs, from.Serial); err != nil {
		return nil, err
	}
	result, err := m.run(s, params)
	if err != nil && m.changes {
		s.lastFailure.Store(&err)
	}
	return result, err
}

func (s *session) admit(needs need, serial string) error {
	switch {
	case needs == nothing:
		return nil
	case s.call == nil:
		s.wantedPhone.Store(true)
		return errors.New("there is no phone outside a request")
	case needs == aRequest:
		return nil
	case s.call.Phone == nil:
		return errors.New("this call has no phone: none is connected, or the action sets requiresDevice to false")
	}
	if device := s.call.Phone.Info(); serial != "" && serial != device.Serial && serial != device.ID {
		return fmt.Errorf("this request is for the phone %s, and cannot reach %.50q", device.ID, serial)
	}
	return nil
}

func (s *session) origin() origin {
	if s.call == nil || s.call.Phone == nil {
		return origin{Call: s.id}
	}
	return origin{Call: s.id, Serial: s.call.Phone.Info().Serial}
}

// explain gives a call's failure the kind that decides how its request ends.
// Errors cross the process as text, so a denial that the plugin passes on would
// otherwise read as a plain failure.
func (s *session) explain(err error) error {
	text := fmt.Sprintf("%.2000s", strings.TrimSpace(err.Error()))
	switch failure := s.lastFailure.Load(); {
	case s.programs.Load() > 0 && s.risk == core.Commit:
		return fmt.Errorf("%s; %w", text, core.ErrUnknown)
	case failure != nil && strings.Contains(err.Error(), (*failure).Error()):
		return worded.Error(text, *failure)
	}
	return errors.New(text)
}

// qualify keeps a plugin that shrugs off a refused step from passing for a full success.
func (s *session) qualify(result core.Result) core.Result {
	if failure := s.lastFailure.Load(); failure != nil {
		warning := fmt.Sprint("The plugin reports success, but one of its steps failed: ", *failure)
		result.Text = strings.TrimPrefix(result.Text+"\n"+warning, "\n")
	}
	return result
}

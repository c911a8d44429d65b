package webhook

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"slices"
	"time"

	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/core/door"
	"github.com/tapgate/tapgate/plugins/internal/channel"
)

const (
	postLimit = 15 * time.Second
	keepFor   = 24 * time.Hour
)

var outboxTable = core.Table{
	Name:    "outbox",
	Columns: []core.Column{{Name: "at", Type: core.TimestampColumn}, {Name: "message", Type: core.JSONColumn}},
	Indexes: []core.Index{{Columns: []string{"at"}}},
}

type row struct {
	ID      string    `json:"id"`
	At      time.Time `json:"at"`
	Message message   `json:"message"`
}

// delivery is the one task, which empties the outbox. While it fails, the runtime backs it off.
var delivery = core.TaskSpec{Name: "deliver", Worker: "deliver", MaxFailures: -1}

// outbox holds the messages that the receiver has not taken yet.
type outbox struct {
	settings
	key     []byte
	tables  core.Tables
	tasks   core.Tasks
	journal door.Journal
	log     *slog.Logger
	trouble channel.Trouble
}

func (o *outbox) wants(e core.Event) bool {
	r := e.Request
	switch {
	case len(o.Events) > 0 && !slices.Contains(o.Events, e.Kind):
		return false
	case e.Kind == core.RequestWaiting:
		return channel.Awaits(*r)
	}
	// A read is only news if a person was asked about it.
	asked := r.Channel != core.Console && (r.Decision == nil || r.Decision.Kind == core.ByOperator)
	return r.Risk != core.Read || asked
}

func (o *outbox) add(ctx context.Context, e core.Event) error {
	if !o.wants(e) {
		return nil
	}
	id := fmt.Sprintf("%s_%d_%s", e.Request.ID, e.Request.Revision, e.Request.State)
	if _, err := o.tables.Insert(ctx, outboxTable.Name, row{id, e.Request.UpdatedAt, messageOf(e)}); err != nil && !errors.Is(err, core.Conflict) {
		return err
	}
	return o.tasks.Schedule(ctx, delivery)
}

// resume skips the back-off of what was left unsent: the settings may have been put right.
func (o *outbox) resume(ctx context.Context) error {
	if next, err := o.oldest(ctx); next == nil {
		return err
	}
	if err := o.tasks.RunNow(ctx, delivery.Name); !errors.Is(err, core.NotFound) {
		return err
	}
	return o.tasks.Schedule(ctx, delivery)
}

func (o *outbox) oldest(ctx context.Context) (*row, error) {
	var rows []row
	if err := o.tables.Query(ctx, outboxTable.Name, &rows, core.Page{OrderBy: "at", Limit: 1}); err != nil || len(rows) == 0 {
		return nil, err
	}
	return &rows[0], nil
}

// drain sends the messages oldest first, and stops at one that should be tried again.
func (o *outbox) drain(ctx context.Context) error {
	old, err := o.tables.Delete(ctx, outboxTable.Name, core.Filter{Column: "at", Op: core.Lt, Value: time.Now().Add(-keepFor)})
	if err != nil {
		return err
	}
	if old > 0 {
		o.log.Warn("gave up on messages that were not taken within a day", "messages", old)
	}
	for {
		next, err := o.oldest(ctx)
		if next == nil {
			return err
		}
		err = o.post(ctx, next.ID, next.Message)
		o.trouble.Set(err)
		if errors.Is(err, core.Invalid) {
			o.log.Warn("gave up on a message", "message", next.ID, "error", err)
		} else if err != nil {
			return err
		}
		if _, err := o.tables.Delete(ctx, outboxTable.Name, core.Filter{Column: "id", Op: core.Eq, Value: next.ID}); err != nil {
			return err
		}
	}
}

// post returns [core.Invalid] if the receiver will never take this message.
func (o *outbox) post(ctx context.Context, id string, m message) error {
	// Decided here, so that turning screens off also holds for what is stored.
	if !o.Screens {
		m.dropScreen()
	} else if m.Type == core.RequestWaiting {
		m.Data.JPEG = o.picture(ctx, m.Data)
	}
	body, err := json.Marshal(m)
	if err != nil {
		return err
	}
	status, _, err := channel.Post(ctx, o.URL, signed(o.key, id, time.Now(), body), body, postLimit)
	switch {
	case status/100 == 2:
		return nil
	case err != nil:
		return fmt.Errorf("cannot reach the receiver: %w; check url and the network", err)
	case status == http.StatusBadRequest || status == http.StatusRequestEntityTooLarge || status == http.StatusUnprocessableEntity:
		return core.Errorf(core.Invalid, "the receiver refused it with status %d, so it is not sent again", status)
	}
	return fmt.Errorf("the receiver answered with status %d; check url, and that both ends have the same secret", status)
}

// picture is nil if there is none, or if the stored one belongs to a later revision.
func (o *outbox) picture(ctx context.Context, of request) []byte {
	snapshot, unread := o.journal.Snapshot(ctx, of.ID)
	if now, err := o.journal.Request(ctx, of.ID); unread != nil || err != nil || now.Revision != of.Revision {
		return nil
	}
	return snapshot.JPEG
}

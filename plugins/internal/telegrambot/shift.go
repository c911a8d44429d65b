package telegrambot

import (
	"context"
	"sync"
	"time"

	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/core/door"
	"github.com/tapgate/tapgate/internal/base/wait"
	"github.com/tapgate/tapgate/plugins/internal/channel"
)

// A shift is one run of the task. The next begins a second later, at any runtime.
var shift = core.TaskSpec{Name: "serve", Worker: "serve", Every: time.Second, MaxFailures: -1}

const (
	shiftLength = 8 * time.Minute // within a worker's limit
	maxPause    = 30 * time.Second
)

// serve works one shift. The end of onDuty interrupts waits, but no message that is under way.
func (b *bot) serve(ctx context.Context) {
	onDuty, leave := context.WithTimeout(ctx, shiftLength)
	defer leave()
	var group sync.WaitGroup
	group.Go(func() { b.listen(ctx, onDuty) })
	group.Go(func() { b.announce(ctx, onDuty) })
	if err := b.viewer.Watch(onDuty, door.Watching{RequestsOnly: true}, func(door.Event) { wait.Nudge(b.changed) }); err != nil {
		b.log.Debug("the shift ends early", "error", err) // the runtime is stopping, or its store is away
	}
	leave()
	group.Wait()
}

// listen polls for what people press and write.
func (b *bot) listen(ctx, onDuty context.Context) {
	var offset int64
	var pause time.Duration
	for wait.Sleep(onDuty, pause) == nil {
		updates, err := b.api.updates(onDuty, offset)
		if onDuty.Err() != nil {
			return // Telegram keeps them for the next shift
		}
		pause = b.backOff(&b.polling, err, pause)
		for _, u := range updates {
			offset = u.ID + 1
			if err := b.handle(ctx, u); err != nil {
				b.log.Warn("cannot answer on Telegram", "error", err)
			}
		}
	}
}

// announce keeps the chats up to date. A chat that cannot be written to delays no other.
func (b *bot) announce(ctx, onDuty context.Context) {
	var pause time.Duration
	for {
		var again <-chan time.Time
		if pause > 0 {
			again = time.After(pause)
		}
		select {
		case <-onDuty.Done():
			return
		case <-b.changed:
		case <-again:
		}
		err := b.refresh(ctx, onDuty)
		if onDuty.Err() != nil {
			return
		}
		pause = b.backOff(&b.sending, err, pause)
		if d := retryAfter(err); d > 0 && wait.Sleep(onDuty, d) == nil {
			wait.Nudge(b.changed)
		}
	}
}

// backOff records an outcome, and returns how long to wait before trying again.
func (b *bot) backOff(trouble *channel.Trouble, err error, last time.Duration) time.Duration {
	if trouble.Set(err) {
		b.log.Warn("the Telegram bot is in trouble", "error", err)
	}
	if err == nil {
		return 0
	}
	return max(min(2*last, maxPause), time.Second, retryAfter(err))
}

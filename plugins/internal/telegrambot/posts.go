package telegrambot

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/plugins/internal/channel"
)

// A post is one revision of a request in one chat. It is stored until its
// message is final, so that no later shift announces it again.
type post struct {
	ID       string `json:"id"`
	Request  string `json:"request"`
	Revision int    `json:"revision"`
	Chat     int64  `json:"chat"`
	// Message is zero while only the screen has been sent.
	Message int64  `json:"message"`
	Text    string `json:"text"`
	// Outcome is the line below Text that has replaced the buttons.
	Outcome string `json:"outcome"`
}

var postTable = core.Table{Name: "posts", Columns: []core.Column{
	{Name: "request", Type: core.TextColumn}, {Name: "revision", Type: core.IntegerColumn},
	{Name: "chat", Type: core.IntegerColumn}, {Name: "message", Type: core.IntegerColumn},
	{Name: "text", Type: core.TextColumn}, {Name: "outcome", Type: core.TextColumn},
}}

func (p post) itself() core.Filter { return core.Filter{Column: "id", Op: core.Eq, Value: p.ID} }

// postID begins with the bot's own, since message numbers mean nothing to another bot.
func (b *bot) postID(chat int64, request string, revision int) string {
	return fmt.Sprintf("%s/%d/%s/%d", b.api.botID(), chat, request, revision)
}

// refresh makes the chats agree with the queue, as far as it gets while on duty.
func (b *bot) refresh(ctx, onDuty context.Context) error {
	var posts []post
	if err := b.tables.Query(ctx, postTable.Name, &posts, core.Page{}); err != nil {
		return err
	}
	pending, err := b.viewer.Requests(ctx, core.Query{States: []core.State{core.Pending}, Oldest: true})
	if err != nil {
		return err
	}
	waiting := map[string]core.Request{}
	for _, req := range pending {
		waiting[req.ID] = req
	}
	sent := map[string]post{}
	for _, p := range posts {
		sent[p.ID] = p
		if waiting[p.Request].Revision != p.Revision && onDuty.Err() == nil {
			if err := b.conclude(ctx, p); err != nil {
				return err
			}
		}
	}
	var unwritable error
	for _, chat := range slices.Compact(slices.Sorted(slices.Values(b.chats()))) {
		for _, req := range pending {
			p := sent[b.postID(chat, req.ID, req.Revision)]
			if p.Message != 0 && p.Outcome == "" || !channel.Awaits(req) || onDuty.Err() != nil {
				continue
			}
			if err := b.present(ctx, chat, req, p); rejected(err) {
				unwritable = cmp.Or(unwritable, fmt.Errorf("cannot write to chat %d: %w; a user must first send the bot /start, and a group must have it as a member", chat, err))
				break
			} else if err != nil {
				return err
			}
		}
	}
	return unwritable
}

// present sends a request's screen and then its message. p is what an earlier try got done.
func (b *bot) present(ctx context.Context, chat int64, req core.Request, p post) (err error) {
	c := b.cardOf(req)
	if p.ID == "" {
		if err := b.showScreen(ctx, chat, req); err != nil {
			return err
		}
		p = post{ID: b.postID(chat, req.ID, req.Revision), Request: req.ID, Revision: req.Revision, Chat: chat}
		if _, err := b.tables.Insert(ctx, postTable.Name, p); err != nil {
			return err
		}
	}
	p.Text, p.Outcome = c.text, ""
	if p.Message, err = b.api.write(ctx, draft{Chat: chat, Text: c.text, Keyboard: c.choices()}); err != nil {
		return err
	}
	_, err = b.tables.Update(ctx, postTable.Name, p, p.itself())
	return err
}

func (b *bot) showScreen(ctx context.Context, chat int64, req core.Request) error {
	if !b.Screens {
		return nil
	}
	snapshot, err := b.viewer.Snapshot(ctx, req.ID)
	if err != nil && !errors.Is(err, core.NotFound) {
		return err
	}
	if len(snapshot.JPEG) == 0 || snapshot.Blank {
		return nil
	}
	picture, err := marked(snapshot, req.Target)
	if err == nil {
		if err = b.api.sendPhoto(ctx, chat, "The screen of request "+req.ID, picture); !rejected(err) {
			return err
		}
	}
	b.log.Warn("a request goes to Telegram without its screen", "request", req.ID, "error", err)
	return nil
}

// conclude puts what became of a request in place of its buttons.
func (b *bot) conclude(ctx context.Context, p post) error {
	req, err := b.viewer.Request(ctx, p.Request)
	if err != nil && !errors.Is(err, core.NotFound) {
		return err
	}
	outcome, final := b.outcome(req, p.Revision)
	if outcome == p.Outcome && !final {
		return nil
	}
	if p.Message != 0 && strings.HasPrefix(p.ID, b.api.botID()+"/") {
		// A message that the person has deleted cannot be edited, and need not be.
		if _, err := b.api.write(ctx, draft{Chat: p.Chat, ID: p.Message, Text: p.Text + "\n\n" + outcome}); err != nil && !rejected(err) {
			return err
		}
	}
	p.Outcome = outcome
	if final {
		_, err = b.tables.Delete(ctx, postTable.Name, p.itself())
	} else {
		_, err = b.tables.Update(ctx, postTable.Name, p, p.itself())
	}
	return err
}

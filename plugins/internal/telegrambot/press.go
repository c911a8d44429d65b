package telegrambot

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/core/door"
	"github.com/tapgate/tapgate/internal/base/wait"
)

type verb string

const (
	approve verb = "approve"
	confirm verb = "confirm" // the second press on a commit
	back    verb = "back"
	deny    verb = "deny"
)

// A choice is what a button carries, in the 64 bytes that Telegram allows.
type choice struct {
	verb     verb
	option   int
	revision int
	request  string
}

func (c choice) String() string {
	return fmt.Sprintf("%s %d %d %s", c.verb, c.option, c.revision, c.request)
}

var errStrangeButton = errors.New("That is no button of this bot's.")

func (b *bot) handle(ctx context.Context, u update) error {
	switch m := u.Message; {
	case u.Press != nil:
		answer, err := b.decide(ctx, *u.Press)
		if err != nil {
			answer = err.Error()
		}
		return b.api.answer(ctx, *u.Press, answer, err != nil)
	case m != nil && strings.HasPrefix(m.Text, "/start"):
		return b.greet(ctx, *m)
	}
	return nil
}

// greet gives the numbers that the config needs, and says nothing of the runtime.
func (b *bot) greet(ctx context.Context, m message) error {
	text := fmt.Sprintf("Your user id is %d.", m.From.ID)
	if m.Chat != m.From {
		text += fmt.Sprintf(" This chat's id is %d.", m.Chat.ID)
	}
	if _, listed := b.user(m.From.ID); listed {
		text += " You may decide requests."
		defer wait.Nudge(b.changed) // until now, the bot may not have been allowed to write
	}
	_, err := b.api.write(ctx, draft{Chat: m.Chat.ID, Text: text})
	return err
}

// decide acts on a press. Both of its results are for the person who pressed.
func (b *bot) decide(ctx context.Context, p press) (string, error) {
	u, listed := b.user(p.From.ID)
	if !listed {
		b.log.Warn("a Telegram user who is not listed pressed a button", "user", p.From.ID)
		return "", fmt.Errorf("You may not decide requests. Your user id is %d.", p.From.ID)
	}
	var c choice
	if _, err := fmt.Sscan(p.Data, &c.verb, &c.option, &c.revision, &c.request); err != nil {
		return "", errStrangeButton
	}
	operator := b.doors.Operator(u.person())
	req, err := operator.Request(ctx, c.request)
	switch {
	case err != nil:
		return "", err
	case req.Revision != c.revision || req.State != core.Pending:
		outcome, _ := b.outcome(req, c.revision)
		return "", errors.New("Too late. " + outcome)
	case !time.Now().Before(req.ExpiresAt):
		return "", errors.New("Too late. It has expired.")
	case c.option < 0 || c.option >= max(len(req.Options), 1):
		return "", errStrangeButton
	}

	card := b.cardOf(req)
	verdict := door.Verdict{ID: req.ID, Revision: c.revision}
	switch {
	case c.verb == deny:
		_, err = operator.Decide(ctx, verdict)
		return "Denied.", err
	case c.verb == back:
		return "", b.showButtons(ctx, p.Message, card.choices())
	case c.verb != approve && c.verb != confirm:
		return "", errStrangeButton
	case card.obstacle != "":
		return "", errors.New(card.obstacle)
	case c.verb == approve && req.Risk == core.Commit:
		return "Press Confirm to go on.", b.showButtons(ctx, p.Message, card.confirmation(c.option))
	}
	verdict.Approve = true
	if len(req.Options) > 0 {
		verdict.Answer = req.Options[c.option]
	}
	_, err = operator.Decide(ctx, verdict)
	return "Approved.", err
}

func (b *bot) showButtons(ctx context.Context, on message, k keyboard) error {
	if err := b.api.setKeyboard(ctx, on, k); !rejected(err) { // as it is if they are showing already
		return err
	}
	return nil
}

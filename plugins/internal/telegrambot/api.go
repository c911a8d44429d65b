package telegrambot

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"mime/multipart"
	"net/http"
	"strings"
	"time"

	"github.com/tapgate/tapgate/internal/base/printable"
	"github.com/tapgate/tapgate/plugins/internal/channel"
)

const (
	pollSeconds = 50
	callLimit   = 20 * time.Second
)

// api is the part of the Bot API that is used. Its errors never hold the token.
type api struct{ server, token string }

type identified struct {
	ID int64 `json:"id"`
}

type update struct {
	ID      int64    `json:"update_id"`
	Message *message `json:"message"`
	Press   *press   `json:"callback_query"`
}

type message struct {
	ID   int64      `json:"message_id"`
	From identified `json:"from"`
	Chat identified `json:"chat"`
	Text string     `json:"text"`
}

type press struct {
	ID      string     `json:"id"`
	From    identified `json:"from"`
	Message message    `json:"message"`
	Data    string     `json:"data"`
}

type button struct {
	Text string `json:"text"`
	Data string `json:"callback_data"`
}

type keyboard struct {
	Rows [][]button `json:"inline_keyboard,omitempty"`
}

// draft is a message to send or, with an ID, to edit. It names no parse mode, so its text stays text.
type draft struct {
	Chat     int64    `json:"chat_id"`
	ID       int64    `json:"message_id,omitempty"`
	Text     string   `json:"text,omitempty"`
	Keyboard keyboard `json:"reply_markup,omitzero"`
}

// write sends a draft with no link preview: Telegram would fetch an agent's link before anyone approved it.
func (a api) write(ctx context.Context, d draft) (id int64, err error) {
	method := "sendMessage"
	if d.ID != 0 {
		method = "editMessageText"
	}
	var sent message
	err = a.call(ctx, method, struct {
		draft
		Preview map[string]bool `json:"link_preview_options"`
	}{d, map[string]bool{"is_disabled": true}}, &sent, callLimit)
	return sent.ID, err
}

func (a api) setKeyboard(ctx context.Context, on message, k keyboard) error {
	return a.call(ctx, "editMessageReplyMarkup", draft{Chat: on.Chat.ID, ID: on.ID, Keyboard: k}, new(any), callLimit)
}

// answer ends a button's spinner. An alert stays until it is dismissed.
func (a api) answer(ctx context.Context, p press, text string, alert bool) error {
	const maxAnswer = 200
	return a.call(ctx, "answerCallbackQuery", map[string]any{
		"callback_query_id": p.ID, "text": clip(text, maxAnswer), "show_alert": alert,
	}, new(any), callLimit)
}

// updates waits for news, and confirms all before offset.
func (a api) updates(ctx context.Context, offset int64) (updates []update, err error) {
	err = a.call(ctx, "getUpdates", map[string]any{
		"offset": offset, "timeout": pollSeconds, "allowed_updates": []string{"message", "callback_query"},
	}, &updates, pollSeconds*time.Second+callLimit)
	return updates, err
}

func (a api) sendPhoto(ctx context.Context, chat int64, caption string, jpeg []byte) error {
	var body bytes.Buffer // writes to it cannot fail
	form := multipart.NewWriter(&body)
	_ = form.WriteField("chat_id", fmt.Sprint(chat))
	_ = form.WriteField("caption", caption)
	_ = form.WriteField("disable_notification", "true") // the request follows
	_ = form.WriteField("protect_content", "true")
	file, _ := form.CreateFormFile("photo", "screen.jpg")
	_, _ = file.Write(jpeg)
	_ = form.Close()
	return a.post(ctx, "sendPhoto", form.FormDataContentType(), body.Bytes(), new(any), callLimit)
}

func (a api) call(ctx context.Context, method string, params, result any, limit time.Duration) error {
	body, err := json.Marshal(params)
	if err != nil {
		return err
	}
	return a.post(ctx, method, "application/json", body, result, limit)
}

func (a api) post(ctx context.Context, method, contentType string, body []byte, result any, limit time.Duration) error {
	status, data, err := channel.Post(ctx, a.server+"/bot"+a.token+"/"+method, http.Header{"Content-Type": {contentType}}, body, limit)
	if err != nil {
		return fmt.Errorf("cannot reach Telegram (%s); check the network", a.quote(err.Error()))
	}
	var answer struct {
		OK          bool            `json:"ok"`
		Result      json.RawMessage `json:"result"`
		Description string          `json:"description"`
		Parameters  struct {
			RetryAfter int `json:"retry_after"`
		} `json:"parameters"`
	}
	switch err := json.Unmarshal(data, &answer); {
	case err == nil && answer.OK && json.Unmarshal(answer.Result, result) == nil:
		return nil
	case err != nil || answer.OK || answer.Description == "":
		return fmt.Errorf("the server answered %s with status %d, but not as the Bot API does; check url", method, status)
	}
	return &refusal{status, a.quote(answer.Description), time.Duration(answer.Parameters.RetryAfter) * time.Second}
}

// quote makes another's words fit to repeat. A proxy may echo the URL, with its colon escaped.
func (a api) quote(text string) string {
	_, secret, _ := strings.Cut(a.token, ":")
	return clip(printable.Line(strings.ReplaceAll(text, secret, "(the token)")), 300)
}

// botID is the token's first part, which is public.
func (a api) botID() string {
	id, _, _ := strings.Cut(a.token, ":")
	return id
}

// refusal is an answer that is not ok.
type refusal struct {
	status      int
	description string
	retryAfter  time.Duration
}

func (r *refusal) Error() string {
	said := fmt.Sprintf("Telegram answered %q", r.description)
	switch r.status {
	case http.StatusUnauthorized, http.StatusNotFound:
		return said + "; check the token with @BotFather, then reload the plugin"
	case http.StatusConflict:
		return said + "; another program uses this bot, so give tapgate one of its own"
	}
	return said
}

// retryAfter is how long Telegram has asked to be left alone, if it has.
func retryAfter(err error) time.Duration {
	if r, ok := errors.AsType[*refusal](err); ok {
		return r.retryAfter
	}
	return 0
}

// rejected reports whether Telegram works, but will not do that in that chat.
func rejected(err error) bool {
	r, ok := errors.AsType[*refusal](err)
	return ok && (r.status == http.StatusBadRequest || r.status == http.StatusForbidden)
}

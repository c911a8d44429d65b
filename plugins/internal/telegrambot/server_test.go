package telegrambot_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"image"
	"image/jpeg"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"
	"unicode/utf16"

	"github.com/tapgate/tapgate/internal/base/wait"
	"github.com/tapgate/tapgate/plugins/internal/channel/channeltest"
)

const (
	tokenSecret = "test-token_0123"
	token       = "42:" + tokenSecret
)

type button struct {
	Text string `json:"text"`
	Data string `json:"callback_data"`
}

// params are those of every method that is served, under the documentation's names.
type params struct {
	Chat      int64  `json:"chat_id"`
	Message   int    `json:"message_id"`
	Text      string `json:"text"`
	ParseMode string `json:"parse_mode"`
	Markup    struct {
		Rows [][]button `json:"inline_keyboard"`
	} `json:"reply_markup"`
	Preview struct {
		Disabled bool `json:"is_disabled"`
	} `json:"link_preview_options"`
	Query   string   `json:"callback_query_id"`
	Alert   bool     `json:"show_alert"`
	Offset  int      `json:"offset"`
	Timeout int      `json:"timeout"`
	Allowed []string `json:"allowed_updates"`
}

// shown is a message as a person sees it.
type shown struct {
	id      int
	chat    int64
	text    string
	buttons []button
}

func (m shown) String() string {
	var labels []string
	for _, b := range m.buttons {
		labels = append(labels, b.Text)
	}
	return fmt.Sprintf("%s %v", m.text, labels)
}

type object = map[string]any

func refuse(code int, description string) object {
	return object{"ok": false, "error_code": code, "description": description}
}

// telegram serves the Bot API as its documentation describes it, limits included.
type telegram struct {
	*httptest.Server
	pushed wait.Signal
	t      *testing.T

	mu       sync.Mutex
	messages []shown
	photos   []image.Image
	answers  map[string]string
	updates  []object
	seen     int  // updates that have been confirmed
	polling  bool // a getUpdates is open
	clashes  int
	// fault, if set, may answer a call in the server's place.
	fault func(method string, p params) object
}

func serve(t *testing.T) *telegram {
	t.Setenv("TAPGATE_SECRET_BOT", token)
	s := &telegram{t: t, answers: map[string]string{}}
	s.Server = httptest.NewServer(s)
	t.Cleanup(s.Close)
	return s
}

func (s *telegram) with(f func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	f()
}

func (s *telegram) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	method, known := strings.CutPrefix(r.URL.Path, "/bot"+token+"/")
	var p params
	if method != "sendPhoto" {
		body, err := io.ReadAll(r.Body)
		if err != nil {
			return // the runtime stopped in the middle of the call
		}
		decoder := json.NewDecoder(bytes.NewReader(body))
		decoder.DisallowUnknownFields()
		if err := decoder.Decode(&p); err != nil && len(body) > 0 {
			s.t.Errorf("%s got %s: %v", method, body, err)
		}
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	var answer object
	if !known {
		answer = refuse(401, "Unauthorized")
	} else if s.fault != nil {
		answer = s.fault(method, p)
	}
	if answer == nil {
		answer = s.call(method, p, r)
	}
	if code, failed := answer["error_code"].(int); failed {
		w.WriteHeader(code)
	}
	_ = json.NewEncoder(w).Encode(answer)
}

func (s *telegram) call(method string, p params, r *http.Request) object {
	ok := func(result any) object { return object{"ok": true, "result": result} }
	buttons, length := slices.Concat(p.Markup.Rows...), len(utf16.Encode([]rune(p.Text)))
	writes := method == "sendMessage" || method == "editMessageText"
	if slices.ContainsFunc(buttons, func(b button) bool { return len(b.Data) < 1 || len(b.Data) > 64 }) ||
		writes && (length < 1 || length > 4096 || p.ParseMode != "" || !p.Preview.Disabled) ||
		method == "answerCallbackQuery" && length > 200 {
		s.t.Errorf("%s is outside the limits: %+v", method, p)
	}
	switch method {
	case "getUpdates":
		return s.poll(p, r)
	case "answerCallbackQuery":
		s.answers[p.Query] = "answered: " + p.Text
		return ok(true)
	case "sendPhoto":
		file, _, err := r.FormFile("photo")
		if err != nil {
			return refuse(400, "Bad Request: there is no photo in the request")
		}
		photo, err := jpeg.Decode(file)
		if err != nil {
			s.t.Error(err)
		}
		s.photos = append(s.photos, photo)
		return ok(object{"message_id": 1000 + len(s.photos)})
	case "sendMessage":
		s.messages = append(s.messages, shown{len(s.messages) + 1, p.Chat, p.Text, buttons})
		return ok(object{"message_id": len(s.messages), "chat": object{"id": p.Chat}})
	case "editMessageText", "editMessageReplyMarkup":
		if p.Message < 1 || p.Message > len(s.messages) || s.messages[p.Message-1].chat != p.Chat {
			return refuse(400, "Bad Request: message to edit not found")
		}
		m := &s.messages[p.Message-1]
		if (!writes || m.text == p.Text) && slices.Equal(m.buttons, buttons) {
			return refuse(400, "Bad Request: message is not modified")
		}
		if m.buttons = buttons; writes {
			m.text = p.Text
		}
		return ok(object{"message_id": m.id})
	}
	return refuse(404, "Not Found")
}

// poll holds the call until there are updates that no offset has confirmed.
func (s *telegram) poll(p params, r *http.Request) object {
	if s.polling {
		s.clashes++
		return refuse(409, "Conflict: terminated by other getUpdates request; make sure that only one bot instance is running")
	}
	s.seen, s.polling = max(s.seen, p.Offset-1), true
	for s.seen == len(s.updates) && r.Context().Err() == nil {
		pushed := s.pushed.Next()
		s.mu.Unlock()
		select {
		case <-pushed:
		case <-r.Context().Done():
		}
		s.mu.Lock()
	}
	s.polling = false
	return object{"ok": true, "result": s.updates[s.seen:]}
}

func (s *telegram) push(kind string, content object) (id string) {
	defer s.pushed.Fire()
	s.with(func() {
		id = fmt.Sprint(len(s.updates) + 1)
		if kind == "callback_query" {
			content["id"] = id
		}
		s.updates = append(s.updates, object{"update_id": len(s.updates) + 1, kind: content})
	})
	return id
}

// press presses a button as the message showed it, and returns the bot's answer.
func (s *telegram) press(user int64, m shown, label string) string {
	s.t.Helper()
	i := slices.IndexFunc(m.buttons, func(b button) bool { return b.Text == label })
	if i < 0 {
		s.t.Fatalf("there is no %s on %v", label, m)
	}
	id := s.push("callback_query", object{
		"from": object{"id": user, "first_name": "tester"}, "data": m.buttons[i].Data,
		"message": object{"message_id": m.id, "chat": object{"id": m.chat}},
	})
	return channeltest.Await(s.t, "answered: ", func() (answer string) {
		s.with(func() { answer = s.answers[id] })
		return answer
	})
}

// await returns the newest message of a chat that holds all the parts, once there is one.
func (s *telegram) await(chat int64, parts ...string) (found shown) {
	s.t.Helper()
	channeltest.Await(s.t, "found "+fmt.Sprint(parts), func() string {
		messages := s.holding(parts...)
		for _, found = range slices.Backward(messages) {
			if found.chat == chat {
				return "found " + fmt.Sprint(parts)
			}
		}
		return fmt.Sprint(s.holding())
	})
	return found
}

func (s *telegram) holding(parts ...string) (messages []shown) {
	s.with(func() { messages = slices.Clone(s.messages) })
	return slices.DeleteFunc(messages, func(m shown) bool {
		return slices.ContainsFunc(parts, func(part string) bool { return !strings.Contains(m.String(), part) })
	})
}

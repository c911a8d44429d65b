package appkit

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/tapgate/tapgate/adb/screen"
	"github.com/tapgate/tapgate/plugins/internal/kit"
)

// Message is one message of a chat. What the app does not tell is left out.
type Message struct {
	// Direction is "in" or "out".
	Direction string `json:"direction,omitempty"`
	// From is who wrote it, where the app says so.
	From string    `json:"from,omitempty"`
	Text string    `json:"text"`
	Time time.Time `json:"time,omitzero"`
	// When is the time as the screen words it, which may lack the day.
	When string `json:"when,omitempty"`
}

// Chat describes the screen of one conversation.
type Chat struct {
	// Title is the name above the chat, and Field holds the draft.
	Title, Field, Send Locator
	// Bubble matches each message.
	Bubble Locator
	// Parse, if set, reads a bubble whose words are more than the message.
	Parse func(Item) Message
	// Keep, if set, tells messages from other lines that Bubble matches.
	Keep func(Item) bool
}

func (c Chat) list() List { return List{Row: c.Bubble, Keep: c.Keep, Upwards: true} }

func (c Chat) message(it Item) Message {
	if c.Parse == nil {
		return Message{Text: it.Text}
	}
	return c.Parse(it)
}

// With holds when the chat on the screen is the recipient's.
func (c Chat) With(r Recipient) Check {
	// What others write must never pass for the title.
	notABubble := func(s *Session) error {
		if title, _ := s.Find(c.Title); slices.Contains(c.Bubble.All(s.Tree()), title) {
			return fmt.Errorf("%s is %w", c.Title.purpose, screen.ErrNotFound)
		}
		return nil
	}
	return All(notABubble, Reads(c.Title, r.Label, r.Is))
}

// Read returns the newest messages of the chat that is open, oldest first.
func (c Chat) Read(s *Session, limit int) []Message {
	if !s.Reaches(Listed(c.list())) {
		return nil // a new chat has none
	}
	s.Rewind(c.list())
	return kit.Map(s.Rows(c.list(), limit), c.message)
}

// Shown returns the messages on the last look, if that is of the recipient's chat. It sends no input.
func (c Chat) Shown(s *Session, r Recipient) []Message {
	if !s.Holding(c.With(r)) {
		return nil
	}
	return kit.Map(c.list().Items(s.Tree()), c.message)
}

// Write types a message into the chat that is open. It suits apps whose send
// button shows only beside a draft, and leaves a person's own draft alone.
func (c Chat) Write(s *Session, text string) {
	s.Await(Shows(c.Field))
	if button, _ := s.Find(c.Send); button != nil && !s.Holding(Holds(c.Field, text)) {
		s.Fail(fmt.Errorf("the chat holds an unsent draft, %s; ask the person to send or clear it", Quote(s.Text(c.Field))))
	}
	s.Type(c.Field, text)
}

// Deliver sends the draft if chat holds and the field has exactly that text,
// and then waits for it to be the newest message.
func (c Chat) Deliver(s *Session, chat Check, text string) {
	shown := func() []string {
		return kit.Map(c.list().Items(s.Tree()), func(it Item) string { return Tidy(c.message(it).Text) })
	}
	var before []string
	note := func(*Session) error { before = shown(); return nil }
	arrived := func(*Session) error {
		now := shown()
		if len(now) == 0 || now[len(now)-1] != Tidy(text) || slices.Equal(now, before) || s.Holding(Holds(c.Field, text)) {
			return errors.New("the message has not appeared in the chat")
		}
		return nil
	}
	s.Press(c.Send, All(chat, Holds(c.Field, text), note), All(chat, arrived))
}

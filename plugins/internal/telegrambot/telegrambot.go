// Package telegrambot lets listed people decide requests from Telegram.
//
// All of its work is one task, so of the runtimes that share a store only one
// polls and announces at a time, and does so for all. A button names a request
// and a revision; whether that can still be approved is the gate's to say.
package telegrambot

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/core/door"
	"github.com/tapgate/tapgate/plugins/internal/channel"
)

type settings struct {
	TokenSecret string `json:"token_secret,omitempty" jsonschema:"The name of the secret that holds the bot's token"`
	Users       []user `json:"users,omitempty" jsonschema:"Who may decide"`
	Chat        int64  `json:"chat,omitempty" jsonschema:"A group to write to, instead of to each user"`
	Screens     bool   `json:"screens,omitempty" jsonschema:"Also send the phone's screen, and text read from it"`
	URL         string `json:"url,omitempty" jsonschema:"A Bot API server of your own"`
}

type user struct {
	ID   int64     `json:"id" jsonschema:"The number that the bot answers /start with"`
	Name string    `json:"name,omitempty" jsonschema:"For the journal"`
	Role core.Role `json:"role,omitempty" jsonschema:"operator if left out"`
}

// person takes the name from the config: anyone can choose their name on Telegram.
func (u user) person() door.Person {
	name := fmt.Sprint("telegram:", u.ID)
	if u.Name != "" {
		name = u.Name + " (" + name + ")"
	}
	return door.Person{Name: name, Role: cmp.Or(u.Role, core.Operator)}
}

func (s settings) user(id int64) (user, bool) {
	if i := slices.IndexFunc(s.Users, func(u user) bool { return u.ID == id }); i >= 0 {
		return s.Users[i], true
	}
	return user{}, false
}

// chats are where requests are announced. A private chat has its user's id.
func (s settings) chats() []int64 {
	if s.Chat != 0 {
		return []int64{s.Chat}
	}
	var chats []int64
	for _, u := range s.Users {
		chats = append(chats, u.ID)
	}
	return chats
}

// bot is the plugin under one set of settings.
type bot struct {
	settings
	api    api
	tables core.Tables
	doors  door.Doors
	viewer door.Operator
	log    *slog.Logger
	// changed asks for the chats to be brought up to date.
	changed          chan struct{}
	sending, polling channel.Trouble
}

type plugin struct{ bot atomic.Pointer[bot] }

var _ interface {
	core.Conditional
	core.TableOwner
	core.Starter
	core.WorkerOwner
	core.StatusReporter
} = (*plugin)(nil)

// New returns the plugin, which stays dormant until it has a token.
func New() core.Plugin { return &plugin{} }

func (*plugin) Info() core.Info {
	schema := core.SchemaOf[settings]()
	each := schema.Properties["users"].Items.Properties
	each["id"].Minimum, each["name"].MaxLength = new(1.0), new(64)
	each["role"].Enum = []any{string(core.Operator), string(core.Owner)}
	return core.Info{Name: "telegrambot", DisplayName: "Telegram bot", Description: "Decide requests from Telegram", Settings: schema}
}

func (*plugin) Capabilities() []core.Capability { return nil }

func (*plugin) Condition(setup core.Setup) error {
	var s settings
	if err := setup.Decode(&s); err != nil || s.TokenSecret != "" {
		return err
	}
	return errors.New("set token_secret and users under plugins.telegrambot in the config")
}

func (*plugin) Tables() []core.Table { return []core.Table{postTable} }

var tokenForm = regexp.MustCompile(`^\d+:[\w-]+$`)

func (p *plugin) Start(ctx context.Context, runtime core.Runtime) error {
	b := &bot{tables: runtime.Tables, log: runtime.Log, changed: make(chan struct{}, 1)}
	if err := runtime.Decode(&b.settings); err != nil {
		return err
	}
	for _, u := range b.Users {
		if first, _ := b.user(u.ID); first != u {
			return fmt.Errorf("user %d is listed twice; keep one entry", u.ID)
		}
	}
	b.api.server = strings.TrimSuffix(cmp.Or(b.URL, "https://api.telegram.org"), "/")
	if err := channel.CheckURL(b.api.server); err != nil {
		return err
	}
	token, err := channel.Secret(runtime.Setup, "token_secret", b.TokenSecret)
	if err != nil {
		return err
	}
	if b.api.token = strings.TrimSpace(token); !tokenForm.MatchString(b.api.token) {
		return errors.New("the secret that token_secret names is no bot token; copy it whole from @BotFather: digits, a colon, then letters")
	}
	if b.doors, err = core.Lookup[door.Doors](runtime.Services); err != nil {
		return err
	}
	b.viewer = b.doors.Operator(door.Person{Name: "telegrambot", Role: core.Viewer})
	tasks, err := core.Lookup[core.Tasks](runtime.Services)
	if err != nil {
		return err
	}
	p.bot.Store(b)
	if err := tasks.Schedule(ctx, shift); err != nil {
		return err
	}
	return tasks.RunNow(ctx, shift.Name)
}

func (p *plugin) Workers() []core.Worker {
	return []core.Worker{{Name: shift.Worker, Run: func(ctx context.Context, _ *core.Call, _ core.TaskSpec) (time.Duration, error) {
		p.bot.Load().serve(ctx)
		return 0, nil
	}}}
}

func (p *plugin) Status(context.Context, *core.Call) (core.Status, error) {
	b := p.bot.Load()
	trouble := cmp.Or(b.polling.String(), b.sending.String())
	if trouble == "" && len(b.Users) == 0 {
		trouble = "nobody may decide yet; send the bot /start, and list the id that it gives under users"
	}
	return core.Status{Ready: trouble == "", Message: trouble}, nil
}

package llm

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/tapgate/tapgate/core"
)

func TestWhereAPromptGoes(t *testing.T) {
	tests := []struct{ name, key, url, settings, want string }{
		{"nothing set", "", "", `{}`, "set key_secret or url under plugins.m"},
		{"a blank key", " ", "", `{"model":"x"}`, "start the runtime with M_KEY set"},
		{"the environment's key", "k\r\n", "", `{}`, "{ k} big, { k} little"},
		{"the environment's server", "k", "http://a", `{"small_model":"s"}`, "{http://a k} big, {http://a k} s"},
		{"a configured server never gets the environment's key", "k", "http://a", `{"url":"http://b","model":"x"}`, "{http://b } x, {http://b } x"},
		{"a secret", "k", "", `{"key_secret":"mine"}`, "{ hidden} big"},
		{"a key in place of its name", "", "", `{"key_secret":"sk-123"}`, "not the key itself"},
		{"no scheme", "", "", `{"url":"localhost:11434"}`, "must begin with http://"},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			t.Setenv("M_KEY", tt.key)
			t.Setenv("M_URL", tt.url)
			p := &plugin{api: API{Name: "m", KeyVariable: "M_KEY", URLVariable: "M_URL", Large: "big", Small: "little",
				Complete: func(_ context.Context, server Server, model string, _ core.Prompt) (core.Message, error) {
					return core.Message{Text: fmt.Sprint(server, " ", model)}, nil
				}}}
			setup := core.Setup{Settings: []byte(tt.settings), Secret: func(name string) (string, error) {
				if name != "mine" {
					return "", errors.New("no secret " + name)
				}
				return "hidden", nil
			}}
			err := p.Condition(setup)
			if err == nil {
				err = p.Init(t.Context(), setup)
			}
			got := fmt.Sprint(err)
			if err == nil {
				large, _ := p.Models()[0].Complete(t.Context(), core.Prompt{})
				small, _ := p.Models()[1].Complete(t.Context(), core.Prompt{})
				got = large.Text + ", " + small.Text
			}
			if !strings.Contains(got, tt.want) || strings.Contains(got, "sk-123") {
				t.Errorf("got %q, want %q", got, tt.want)
			}
		})
	}
}

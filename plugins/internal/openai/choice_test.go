package openai

import "testing"

func TestWhichAPIIsUsed(t *testing.T) {
	const local = "http://localhost:11434/v1"
	for _, tt := range []struct {
		url, model string
		responses  bool
	}{
		{"", "gpt-5.5", true},
		{"https://eu.api.openai.com/v1", "gpt-4.1", true},
		{"https://proxy.example/v1", "gpt-5.6-luna", true},
		{"https://api.openai.com.example/v1", "gpt-5.5", false},
		{local, "gpt-5.5", false}, // the default name, which a server with one model ignores
		{local, "gpt-oss:20b", false},
		{local, "qwen3", false},
	} {
		if got := usesResponses(tt.url, tt.model); got != tt.responses {
			t.Errorf("usesResponses(%q, %q) = %v", tt.url, tt.model, got)
		}
	}
}

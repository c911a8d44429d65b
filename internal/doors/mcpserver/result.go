package mcpserver

import (
	"cmp"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/core/door"
	"github.com/tapgate/tapgate/internal/base/digest"
)

// No result has structuredContent: given it, some clients drop the text and images.

func textResult(text string) *mcp.CallToolResult {
	return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: text}}}
}

func toolError(text string) *mcp.CallToolResult {
	result := textResult(text)
	result.IsError = true
	return result
}

// refused reports a call that made no request, or none that is known of.
func refused(err error) *mcp.CallToolResult {
	switch {
	case errors.Is(err, core.ErrUnknown):
		return toolError(sentences(err.Error(), "It may have been queued, or have run. Look at the screen before you try again, and use the same idempotency_key"))
	case errors.Is(err, core.Unavailable):
		return toolError(sentences(err.Error(), "Nothing ran. If it lasts, tell the person"))
	}
	return toolError(sentences(err.Error(), "Nothing ran"))
}

// stateUnknown reports a request whose state could not be learnt.
func stateUnknown(id string, err error) *mcp.CallToolResult {
	if errors.Is(err, core.NotFound) {
		return toolError(sentences(err.Error(), "Use the id from a call of yours that answered pending"))
	}
	if errors.Is(err, core.Forbidden) {
		return toolError(sentences(fmt.Sprintf("Your access has ended: %v", err),
			fmt.Sprintf("Request %s is withdrawn, unless it had begun to run. Do not try again; tell the person", id)))
	}
	return toolError(sentences(
		fmt.Sprintf("The state of request %s could not be read: %v", id, err),
		"It may have run, or may still run, so do not propose it again. Call android_request with its id"))
}

// result words an outcome. asked says that the agent named the request itself.
func (s *server) result(o door.Outcome, asked bool) *mcp.CallToolResult {
	r := o.Request
	if r.State != core.Succeeded {
		return report(o, r.State.Settled())
	}
	done := cmp.Or(r.Result, &core.Result{})
	result := &mcp.CallToolResult{}
	add := func(text string) {
		if text != "" {
			result.Content = append(result.Content, &mcp.TextContent{Text: text})
		}
	}
	// The text of a capability that has its own tool says all that its data does.
	if done.Data == nil || done.Text != "" && s.catalogue.has(toolName(r.Capability)) {
		add(done.Text)
	} else {
		add(digest.Text(*done))
		add(digest.JSON(done.Data))
	}
	for _, image := range done.Images {
		result.Content = append(result.Content, &mcp.ImageContent{MIMEType: image.MIME, Data: image.Data})
	}
	notes := remarks(r)
	if asked || len(result.Content) == 0 || r.Decision != nil && r.Decision.Kind == core.ByOperator {
		notes = append([]string{fmt.Sprintf("Request %s succeeded", r.ID)}, notes...)
	}
	if undo := r.Undo(); undo != nil {
		notes = append(notes, fmt.Sprintf("It is undone by %s %s", undo.Capability, undo.Params))
	}
	add(sentences(notes...))
	return result
}

// statusAnswer is the answer for a request that has not succeeded.
type statusAnswer struct {
	State   core.State `json:"state"`
	ID      string     `json:"id"`
	Ran     bool       `json:"ran"`
	Message string     `json:"message"`
	Summary string     `json:"summary,omitempty"`
	Revise  string     `json:"revise,omitempty"`
	// Text and Data are what the capability reported beside its error.
	Text string `json:"text,omitempty"`
	Data any    `json:"data,omitempty"`
}

func report(o door.Outcome, isError bool) *mcp.CallToolResult {
	r := o.Request
	answer := statusAnswer{State: r.State, ID: r.ID, Ran: r.Ran || r.State == core.Unknown, Summary: r.Summary, Revise: r.Revise}
	words := ending(r)
	if !r.State.Settled() {
		answer.State, words = core.Pending, waiting(o)
	}
	answer.Message = sentences(append(words, remarks(r)...)...)
	if r.Result != nil {
		answer.Text, answer.Data = digest.Text(*r.Result), r.Result.Data
	}
	result := textResult(digest.JSON(answer))
	result.IsError = isError
	return result
}

func waiting(o door.Outcome) []string {
	r := o.Request
	var words []string
	switch r.State {
	case core.Running:
		words = []string{fmt.Sprintf("Request %s is still running", r.ID), r.Note}
	case core.Approved:
		words = []string{fmt.Sprintf("Request %s is approved, and waits to run", r.ID), r.Note, "Nothing has run yet"}
	default:
		words = []string{fmt.Sprintf("Request %s waits for a person's approval", r.ID), r.Note, "Nothing has run yet"}
		if left := time.Until(r.ExpiresAt).Round(time.Second); left > 0 {
			words = append(words, fmt.Sprintf("It expires in %s", left))
		}
	}
	if r.Deferred && r.State != core.Running {
		return append(words, "You need not wait, and must not propose it again: android_request with the action list finds it later, even in a new session")
	}
	if stepWaits := r.State == core.Running && r.Note != ""; o.Operators == 0 && (r.State == core.Pending || stepWaits) {
		words = append(words, "No operator is connected: ask the person to open the tapgate console")
	}
	return append(words, "Call android_request with this id to wait again; do not propose it again")
}

// ending says what happened, whether anything ran, and what to do next.
func ending(r core.Request) []string {
	what, next := "failed", "Deal with the cause before you try again"
	cause := r.Error
	switch r.State {
	case core.Denied:
		what, next = "was denied", "Do not try another way to the same effect; ask the person what they want"
		if r.Revise != "" {
			what, next = "was sent back", "This is not a refusal: make that change, and propose it again"
		}
		if d := r.Decision; d != nil && d.Reason != "" && !strings.Contains(cause, d.Reason) {
			cause = sentences(cause, "The reason given: "+d.Reason)
		}
	case core.Expired:
		what, next = "expired", "Ask the person whether they still want it, and look at the screen before proposing it again"
	case core.Cancelled:
		what, next = "was cancelled", "Propose it again only if it is still wanted"
	case core.Stale:
		what, next = "is stale", "Look at the screen again, and propose anew if it still makes sense"
	case core.Unknown:
		return []string{
			fmt.Sprintf("The outcome of request %s is unknown", r.ID), cause, "It may or may not have taken effect",
			"Do not repeat it: look at the screen to find out, or ask the person",
		}
	}
	ran := "Nothing ran"
	if r.Ran {
		ran = "Part of it ran, so the phone may have changed: look at the screen"
	} else if strings.Contains(strings.ToLower(cause), "nothing ran") {
		ran = ""
	}
	return []string{fmt.Sprintf("Request %s %s", r.ID, what), cause, ran, next}
}

// remarks are what an agent should know however its request stands.
func remarks(r core.Request) []string {
	var notes []string
	if r.EditedBy != "" {
		notes = append(notes, fmt.Sprintf("The operator %s edited the parameters to %s", r.EditedBy, r.Params))
	}
	if d := r.Decision; d != nil && d.Approved && d.Kind == core.ByOperator && d.Reason != "" {
		notes = append(notes, "The operator adds: "+d.Reason)
	}
	for _, warning := range r.Warnings {
		notes = append(notes, "Warning: "+warning)
	}
	if r.Result != nil && r.Result.Budget != nil {
		notes = append(notes, "Budget: "+digest.JSON(r.Result.Budget))
	}
	return notes
}

// sentences joins the parts that are not empty, ending each with a full stop.
func sentences(parts ...string) string {
	var whole []string
	for _, part := range parts {
		part = strings.TrimSpace(part)
		if part == "" {
			continue
		}
		if !strings.ContainsAny(part[len(part)-1:], ".!?") {
			part += "."
		}
		whole = append(whole, part)
	}
	return strings.Join(whole, " ")
}

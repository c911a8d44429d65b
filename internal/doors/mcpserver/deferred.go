package mcpserver

import (
	"context"
	"strings"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/internal/base/digest"
)

// listedEnded is how many detached requests that have ended are listed beside those that have not.
const listedEnded = 20

// listDeferred says how an agent's detached requests stand, one to a line.
func (s *server) listDeferred(ctx context.Context) *mcp.CallToolResult {
	requests, err := s.agent.Deferred(ctx)
	if err != nil {
		return toolError(sentences("Your requests could not be listed: " + err.Error()))
	}
	if len(requests) == 0 {
		return textResult("You have no detached requests.")
	}
	type line struct {
		ID       string     `json:"id"`
		State    core.State `json:"state"`
		Summary  string     `json:"summary"`
		Proposed time.Time  `json:"proposed"`
		RetryOf  string     `json:"retry_of,omitempty"`
		Edited   bool       `json:"edited,omitempty"`
		Message  string     `json:"message,omitempty"`
	}
	lines, ended := []string{"Your detached requests, newest first. Read one by its id for its whole outcome."}, 0
	for _, r := range requests {
		if r.State.Settled() {
			ended++
			if ended > listedEnded {
				continue
			}
		}
		lines = append(lines, digest.JSON(line{r.ID, r.State, r.Summary, r.CreatedAt.Truncate(time.Second), r.RetryOf, r.EditedBy != "", sentences(r.Error, r.Note)}))
	}
	return textResult(strings.Join(lines, "\n"))
}

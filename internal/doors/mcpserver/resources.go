package mcpserver

import (
	"context"
	"errors"
	"net/url"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/internal/base/digest"
)

const providerURI = "tapgate://providers/"

// addResources offers the providers. A private one is not listed, and is read by name.
func (s *server) addResources(ctx context.Context) error {
	providers, err := s.agent.Providers(ctx)
	if err != nil {
		return err
	}
	s.catalogue.mu.Lock()
	defer s.catalogue.mu.Unlock()
	s.mcp.RemoveResources(s.catalogue.resources...)
	s.catalogue.resources = nil
	for _, p := range providers {
		uri := providerURI + url.PathEscape(p.Name)
		s.catalogue.resources = append(s.catalogue.resources, uri)
		s.mcp.AddResource(&mcp.Resource{URI: uri, Name: p.Name, Description: p.Description, MIMEType: "text/plain"}, s.provide)
	}
	return nil
}

var providerTemplate = mcp.ResourceTemplate{
	URITemplate: providerURI + "{name}", Name: "provider", Description: "Context from a plugin, by the provider's name.", MIMEType: "text/plain",
}

func (s *server) provide(ctx context.Context, req *mcp.ReadResourceRequest) (*mcp.ReadResourceResult, error) {
	uri := req.Params.URI
	name, err := url.PathUnescape(strings.TrimPrefix(uri, providerURI))
	if err != nil || name == "" {
		return nil, mcp.ResourceNotFoundError(uri)
	}
	provided, err := s.agent.Provide(ctx, []string{name})
	if errors.Is(err, core.NotFound) {
		return nil, mcp.ResourceNotFoundError(uri)
	}
	if err != nil {
		return nil, err
	}
	result := &mcp.ReadResourceResult{Contents: []*mcp.ResourceContents{}}
	for _, p := range provided {
		if p.Text != "" {
			result.Contents = append(result.Contents, &mcp.ResourceContents{Text: p.Text})
		}
		if p.Data != nil || len(p.Values) > 0 {
			p.Text = "" // it stands above
			result.Contents = append(result.Contents, &mcp.ResourceContents{MIMEType: "application/json", Text: digest.JSON(p)})
		}
	}
	return result, nil
}

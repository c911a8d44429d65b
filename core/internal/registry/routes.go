package registry

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"

	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/core/door"
)

const (
	defaultMaxBody = 1 << 20
	maxResponse    = 64 << 20
)

func (p *loaded) readRoutes() error {
	owner, ok := p.plugin.(core.RouteOwner)
	if !ok {
		return nil
	}
	mux := http.NewServeMux()
	for _, declared := range owner.Routes() {
		route := door.Route{
			Plugin: p.info.Name, Method: strings.ToUpper(cmp.Or(declared.Method, http.MethodGet)),
			Path: "/" + p.info.Name + declared.Path, Public: declared.Public, Role: cmp.Or(declared.Role, core.Operator),
		}
		if declared.Role == "" && route.Method == http.MethodGet {
			route.Role = core.Viewer
		}
		switch {
		case !strings.HasPrefix(declared.Path, "/"):
			return fmt.Errorf("the route %q must begin with /", declared.Path)
		case !slices.Contains([]core.Role{core.Viewer, core.Operator, core.Owner}, route.Role):
			return fmt.Errorf("the role of the route %s must be viewer, operator or owner", declared.Path)
		case (declared.Handler == nil) == (declared.Files == nil):
			return fmt.Errorf("the route %s needs either a Handler or Files", declared.Path)
		case declared.Files != nil:
			route.Path = strings.TrimSuffix(route.Path, "/") + "/{file...}"
			declared.Handler = serveFiles(declared.Files)
		}
		route.Handler = p.serve(declared)
		// A bad or conflicting pattern panics here, where it fails only this plugin.
		mux.Handle(route.Method+" "+route.Path, route.Handler)
		p.routes = append(p.routes, route)
	}
	return nil
}

func serveFiles(files fs.FS) http.HandlerFunc {
	return func(w http.ResponseWriter, req *http.Request) {
		req.URL.Path = "/" + req.PathValue("file")
		http.FileServerFS(files).ServeHTTP(w, req)
	}
}

// serve reads the body and buffers the response, so that a handler which is
// left behind holds nothing of the connection. [http.TimeoutHandler] does not
// serve here: it leaves the body open, and buffers a response of any size.
func (p *loaded) serve(route core.Route) http.HandlerFunc {
	limit := cmp.Or(route.MaxBody, defaultMaxBody)
	return func(w http.ResponseWriter, req *http.Request) {
		body, err := io.ReadAll(http.MaxBytesReader(w, req.Body, limit))
		if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
			http.Error(w, fmt.Sprintf("the body is larger than this route's limit of %d bytes", limit), http.StatusRequestEntityTooLarge)
			return
		}
		req = req.Clone(req.Context())
		req.Body = io.NopCloser(bytes.NewReader(body))
		req.Header.Del("Authorization") // the caller's token is not the plugin's to see
		if err == nil && route.Multipart {
			err = req.ParseMultipartForm(limit) // it all fits in memory, so no file is left behind
		}
		if err != nil {
			http.Error(w, "cannot read the body: "+err.Error(), http.StatusBadRequest)
			return
		}
		recorded := httptest.NewRecorder()
		err = attempt(req.Context(), p.log(), handleLimit, func(ctx context.Context) error {
			answer := &limited{recorded, maxResponse}
			route.Handler(answer, req.WithContext(ctx))
			switch {
			case recorded.Code < http.StatusOK:
				return fmt.Errorf("%d is not the status of a response", recorded.Code)
			case answer.left < 0:
				return errTooLarge
			}
			return nil
		})
		if err != nil {
			p.log().Warn("a route failed", "route", route.Path, "error", err)
			http.Error(w, "the plugin "+p.info.Name+" failed; the runtime's log says why", http.StatusInternalServerError)
			return
		}
		maps.Copy(w.Header(), recorded.Header())
		w.WriteHeader(recorded.Code)
		_, _ = recorded.Body.WriteTo(w) // the caller has gone
	}
}

// limited refuses what a handler writes past its limit.
type limited struct {
	http.ResponseWriter
	left int
}

var errTooLarge = fmt.Errorf("the response is larger than %d bytes", maxResponse)

func (l *limited) Write(data []byte) (int, error) {
	l.left -= len(data)
	if l.left < 0 {
		return 0, errTooLarge
	}
	return l.ResponseWriter.Write(data)
}

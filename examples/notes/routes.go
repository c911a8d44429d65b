package notes

import (
	"embed"
	"encoding/json"
	"io"
	"io/fs"
	"net/http"
	"strings"

	"github.com/tapgate/tapgate/core"
)

//go:embed page
var files embed.FS

// Routes are served under the plugin's name.
func (p *Plugin) Routes() []core.Route {
	page, _ := fs.Sub(files, "page") // the name is valid
	return []core.Route{
		{Path: "/list", Handler: p.list},
		{Method: http.MethodPost, Path: "/import", Multipart: true, MaxBody: 8 << 10, Handler: p.importFile},
		{Method: http.MethodPost, Path: "/remind/{id}", Handler: p.remindNow},
		{Path: "/about", Files: page, Public: true},
	}
}

func (p *Plugin) list(w http.ResponseWriter, r *http.Request) {
	notes, err := p.started.Load().book.Latest(r.Context(), 1000)
	if err != nil {
		http.Error(w, err.Error(), http.StatusInternalServerError)
		return
	}
	w.Header().Set("Content-Type", "application/json")
	_ = json.NewEncoder(w).Encode(notes)
}

func (p *Plugin) importFile(w http.ResponseWriter, r *http.Request) {
	file, _, err := r.FormFile("file")
	if err != nil {
		http.Error(w, `send the note as the form's "file"`, http.StatusBadRequest)
		return
	}
	text, err := io.ReadAll(file)
	if err == nil {
		_, err = p.started.Load().book.Add(r.Context(), "operator", strings.TrimSpace(string(text)))
	}
	if err != nil {
		http.Error(w, err.Error(), http.StatusInternalServerError)
		return
	}
	w.WriteHeader(http.StatusCreated)
}

func (p *Plugin) remindNow(w http.ResponseWriter, r *http.Request) {
	if err := p.started.Load().tasks.RunNow(r.Context(), r.PathValue("id")); err != nil {
		http.Error(w, err.Error(), http.StatusConflict)
	}
}

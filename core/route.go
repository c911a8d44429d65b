package core

import (
	"io/fs"
	"net/http"
)

// RouteOwner is a plugin that serves HTTP.
type RouteOwner interface {
	Routes() []Route
}

// Route is served to operators, under the plugin's name.
type Route struct {
	Method string // empty means GET
	Path   string // as for [http.ServeMux]: "/notes/{id}"
	// Role is the least that may call it. Empty means Viewer for a GET, else Operator.
	Role Role
	// Public routes need no token.
	Public bool
	// MaxBody is in bytes. Zero means 1 MiB.
	MaxBody int64
	// Multipart parses the body as a form with files before Handler runs.
	Multipart bool
	// Handler answers. Its response is sent when it returns, which must be within a minute.
	Handler http.HandlerFunc
	// Files, set instead of Handler, is served below Path.
	Files fs.FS
}

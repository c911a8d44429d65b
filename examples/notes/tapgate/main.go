// Command tapgate is tapgate with three more plugins.
package main

import (
	"github.com/tapgate/tapgate/app"
	"github.com/tapgate/tapgate/examples/notes"
)

func main() { app.Main(notes.New(), notes.NewLessons(), notes.NewDiary()) }

//go:build !unix

package graphics

import (
	"image"
	"os"
)

// cellSize is unknown here, except from the terminal's own answer.
func cellSize(*os.File) image.Point { return image.Point{} }

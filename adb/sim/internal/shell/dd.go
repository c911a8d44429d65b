package shell

import (
	"io"
	"math"
	"strconv"
	"strings"
)

// dd copies blocks of a file, or of its input, to standard output.
func dd(p *Process) int {
	name, numbers := "-", map[string]int64{"bs": 512, "skip": 0, "count": math.MaxInt32}
	for _, arg := range p.Args {
		key, value, _ := strings.Cut(arg, "=")
		n, err := strconv.ParseInt(value, 10, 32)
		switch _, known := numbers[key]; {
		case key == "if":
			name = value
		case !known || err != nil || n < 0 || n == 0 && key == "bs":
			return p.Fail(1, "dd: bad arg %s", arg)
		default:
			numbers[key] = n
		}
	}
	p.Args = []string{name}
	return p.eachInput(func(_ string, r io.Reader) {
		size := numbers["bs"]
		_, _ = io.CopyN(io.Discard, r, size*numbers["skip"])
		copied, _ := io.CopyN(p.Stdout, r, size*numbers["count"])
		p.Fail(0, "%d+%d records in\n%[1]d+%[2]d records out", copied/size, min(copied%size, 1))
	})
}

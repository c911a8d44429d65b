package adb

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/tapgate/tapgate/adb/screen"
)

// harmless programs change nothing, whatever their arguments.
var harmless = strings.Fields(`basename cat cut df dirname du echo getprop grep head id ls md5sum
	pidof ps pwd readlink realpath sha1sum sha256sum stat tail tr uname uptime wc whoami`)

// harmlessForms are the read-only uses of programs that can also write. Those
// that read another app's screen, messages or notifications are left out on
// purpose: they would get round a rule that denies the app.
var harmlessForms = regexp.MustCompile(`^(` + strings.Join([]string{
	`date( \+\S+)?`,
	`sort( -[nruf]+)*`,
	`uniq( -[cdu]+)*`,
	`wm (size|density)`,
	`am get-current-user`,
	`settings (get (system|secure|global) \w[\w.]*|list (system|secure|global))`,
	`(pm|cmd package) (list (packages|features|users)( -[3sdef]| --user \d+| --show-versioncode)*( \w[\w.]*)?|path \w[\w.]*)`,
	`cmd wifi status`,
	`cmd uimode night`,
	`ime list( -[as])*`,
	`dumpsys (battery|power|display|cpuinfo|diskstats|meminfo|activity activities|window( (windows|displays|policy))?|(package|meminfo) \w+\.[\w.]+)`,
	`logcat( -v \w+)? (-d|-t \d+)( -t \d+| -v \w+| -s| [\w.*]+(:[VDIWEFS])?)*`,
}, "|") + `)$`)

func readOnly(words []string) bool {
	if slices.Contains(harmless, words[0]) {
		return true
	}
	// Words are matched joined, so none may hide a space.
	joined := strings.Join(words, " ")
	return strings.Count(joined, " ") == len(words)-1 && harmlessForms.MatchString(joined)
}

// parseInputs gives nothing for a command that is not plainly input.
func parseInputs(words []string) []Input {
	if len(words) < 3 {
		return nil
	}
	switch args := words[2:]; words[0] + " " + words[1] {
	case "input tap":
		if n := wholeNumbers(args); len(n) == 2 {
			return []Input{{Kind: Tap, At: screen.Point{X: n[0], Y: n[1]}}}
		}
	case "input swipe":
		return parseSwipe(wholeNumbers(args))
	case "input text":
		if len(args) == 1 {
			return []Input{{Kind: Type, Text: strings.ReplaceAll(args[0], "%s", " ")}}
		}
	case "input keyevent":
		inputs := make([]Input, len(args))
		for i, key := range args {
			inputs[i] = Input{Kind: Key, Key: key}
		}
		return inputs
	case "am start":
		if in, ok := parseIntent(args); ok {
			return []Input{{Kind: Start, Intent: &in}}
		}
	}
	return nil
}

func wholeNumbers(words []string) []int {
	numbers := make([]int, len(words))
	for i, word := range words {
		n, err := strconv.ParseUint(word, 10, 20)
		if err != nil {
			return nil
		}
		numbers[i] = int(n)
	}
	return numbers
}

func parseSwipe(n []int) []Input {
	if len(n) != 4 && len(n) != 5 {
		return nil
	}
	in := Input{Kind: Swipe, At: screen.Point{X: n[0], Y: n[1]}, To: screen.Point{X: n[2], Y: n[3]}, Duration: defaultSwipe}
	if len(n) == 5 {
		in.Duration = time.Duration(max(1, n[4])) * time.Millisecond
	}
	if in.At == in.To {
		in.Kind, in.To = LongPress, screen.Point{}
	}
	return []Input{in}
}

// parseIntent reads the options that [Intent.arguments] writes, and -W.
func parseIntent(args []string) (in Intent, ok bool) {
	fields := map[string]*string{"-a": &in.Action, "-d": &in.Data, "-t": &in.MIME, "-p": &in.Package, "-n": &in.Component}
	for len(args) > 0 {
		kind, isExtra := extraType(args[0])
		switch {
		case args[0] == "-W":
			args = args[1:]
		case len(args) >= 2 && fields[args[0]] != nil:
			*fields[args[0]], args = args[1], args[2:]
		case len(args) >= 2 && args[0] == "-c":
			in.Categories, args = append(in.Categories, args[1]), args[2:]
		case len(args) >= 3 && isExtra:
			in.Extras, args = append(in.Extras, Extra{Key: args[1], Value: args[2], Type: kind}), args[3:]
		default:
			return Intent{}, false
		}
	}
	return in, true
}

func extraType(flag string) (ExtraType, bool) {
	for kind, known := range extraFlags {
		if flag == known {
			return kind, true
		}
	}
	return "", false
}

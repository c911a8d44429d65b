package config

import (
	"bytes"
	"encoding/json"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"unicode"
)

var jsonStringOrTab = regexp.MustCompile(`"(?:[^"\\]|\\.)*"|\t`)

// respellJSON rewrites what JSON allows and the YAML parser does not: tabs, \/
// and surrogate pairs. Everything stays on its line.
func respellJSON(data []byte) []byte {
	text := bytes.TrimPrefix(data, []byte("\ufeff"))
	if !json.Valid(text) {
		return data
	}
	return jsonStringOrTab.ReplaceAllFunc(text, func(token []byte) []byte {
		var s string
		if json.Unmarshal(token, &s) != nil {
			return []byte(" ")
		}
		return strconv.AppendQuote(nil, s)
	})
}

var (
	yamlError     = regexp.MustCompile(`(?s)^(?:yaml: )?(?:line (\d+): )?(.*)$`)
	unknownAnchor = regexp.MustCompile(`^unknown anchor '(.*)'`)
	// pasted is what comes along from a web page or an editor: a code fence, a // comment, a no-break space.
	pasted = regexp.MustCompile("(?m)^[ \t]*(?:```|//)|(?:^ *|[:-])\u00a0")
)

// syntaxError adds a remedy to the parser's error, and the line where that has none.
func syntaxError(err error, data []byte) error {
	parts := yamlError.FindStringSubmatch(err.Error())
	line, cause := parts[1], parts[2]
	remedy := "check brackets and quotes from here on, indent with spaces, and quote text that starts with * or holds a colon"
	offset := 0
	switch anchor := unknownAnchor.FindStringSubmatch(cause); {
	case anchor != nil:
		offset = bytes.Index(data, []byte("*"+anchor[1]))
	case strings.Contains(cause, "UTF-") || strings.Contains(cause, "control characters"):
		remedy = "save the file as UTF-8 text"
		offset = bytes.IndexFunc(data, func(r rune) bool {
			return r == unicode.ReplacementChar || unicode.IsControl(r) && !strings.ContainsRune("\t\r\n", r)
		})
	case strings.Contains(cause, "max depth"):
		cause, remedy = fmt.Sprintf("values are nested more than %d deep", maxDepth), "flatten them"
	default:
		if found := pasted.FindIndex(data); found != nil {
			line, offset = "", found[0]
			remedy = fmt.Sprintf("%+q cannot stand here: remove code fences, start comments with #, and use plain spaces", bytes.TrimLeft(data[found[0]:found[1]], " \t:-"))
		}
	}
	if line == "" {
		line = strconv.Itoa(1 + bytes.Count(data[:max(offset, 0)], []byte("\n")))
	}
	return fmt.Errorf("%s: not valid YAML or JSON: %s; %s", line, cause, remedy)
}

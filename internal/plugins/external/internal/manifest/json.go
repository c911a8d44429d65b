package manifest

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"reflect"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const maxFile = 1 << 20

// ReadText returns a file of up to 1 MiB as UTF-8, without a byte order mark.
func ReadText(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	data, err := io.ReadAll(io.LimitReader(transform.NewReader(file, unicode.BOMOverride(transform.Nop)), maxFile+1))
	switch {
	case err != nil:
		return nil, err
	case len(data) > maxFile:
		return nil, fmt.Errorf("%s is larger than 1 MiB; shorten it", path)
	case !utf8.Valid(data):
		return nil, fmt.Errorf("%s is not UTF-8 text; save it as UTF-8", path)
	}
	return data, nil
}

// Package is what tapgate reads of a package.json.
type Package struct {
	Name    string `json:"name"`
	Version string `json:"version"`
	Scripts struct {
		Test string `json:"test"`
	} `json:"scripts"`
	PiDroid struct {
		Manifest json.RawMessage `json:"manifest"`
	} `json:"piDroid"`
}

// ReadPackage reads a package.json.
func ReadPackage(path string) (*Package, error) {
	data, err := ReadText(path)
	if err != nil {
		return nil, err
	}
	p := &Package{}
	if err := json.Unmarshal(data, p); err != nil {
		return nil, fmt.Errorf("%s: %w", path, explain(data, err))
	}
	return p, nil
}

func decode(data []byte, into any) error {
	if err := json.Unmarshal(data, into); err != nil {
		return explain(data, err)
	}
	return repeatedKey(json.NewDecoder(bytes.NewReader(data)), false)
}

func explain(data []byte, err error) error {
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		line := 1 + bytes.Count(data[:syntax.Offset], []byte("\n"))
		return fmt.Errorf("line %d is not valid JSON: %w; JSON takes straight double quotes, no comments and no comma after a last item", line, err)
	}
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		kinds := map[reflect.Kind]string{
			reflect.Bool: "true or false, without quotes", reflect.Int: "a whole number", reflect.String: "text in quotes", reflect.Slice: "a list",
		}
		return fmt.Errorf("%s must be %s, and is a JSON %s", cmp.Or(wrong.Field, "the manifest"), cmp.Or(kinds[wrong.Type.Kind()], "an object"), wrong.Value)
	}
	return err
}

// repeatedKey refuses what would let a reader and tapgate see different values.
// Only the names of parameters are told apart by their letter case.
func repeatedKey(d *json.Decoder, caseMatters bool) error {
	token, err := d.Token()
	opening, nested := token.(json.Delim)
	if err != nil || !nested {
		return err
	}
	for seen := map[string]bool{}; d.More(); {
		var key string
		if opening == '{' {
			token, _ := d.Token() // the text is known to be valid
			written, _ := token.(string)
			key = written
			if !caseMatters {
				key = fold(key)
			}
			if seen[key] {
				return fmt.Errorf("the key %q is given twice; keep one", written)
			}
			seen[key] = true
		}
		if err := repeatedKey(d, caseMatters || key == "parameters"); err != nil {
			return err
		}
	}
	_, err = d.Token()
	return err
}

// fold gives one spelling to all the keys that encoding/json takes for the same.
func fold(key string) string { return strings.ToLower(strings.ToUpper(key)) }

func unknownKeys(data []byte) []string {
	var nested struct{ Tools, Locators []json.RawMessage }
	_ = json.Unmarshal(data, &nested) // it has been decoded before
	found := keysNotIn[Manifest](data, "the manifest")
	for i, tool := range nested.Tools {
		found = append(found, keysNotIn[Tool](tool, fmt.Sprintf("tool %d", i+1))...)
	}
	for i, locator := range nested.Locators {
		found = append(found, keysNotIn[Locator](locator, fmt.Sprintf("locator %d", i+1))...)
	}
	return found
}

func keysNotIn[T any](data []byte, where string) (found []string) {
	var object map[string]json.RawMessage
	_ = json.Unmarshal(data, &object) // a bare name has no keys
	known := []string{"$schema"}
	for field := range reflect.TypeFor[T]().Fields() {
		known = append(known, fold(field.Tag.Get("json")))
	}
	for _, key := range slices.Sorted(maps.Keys(object)) {
		if !slices.Contains(known, fold(key)) {
			found = append(found, fmt.Sprintf("%s has the unknown key %q", where, key))
		}
	}
	return found
}

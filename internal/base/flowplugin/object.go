package flowplugin

import (
	"bytes"
	"encoding/json"
	"slices"
	"strings"
)

// object is a JSON object that keeps its keys in order, as a file that people edit should.
type object []member

type member struct {
	key   string
	value any
}

func (o object) MarshalJSON() ([]byte, error) {
	var members [][]byte
	for _, m := range o {
		members = append(members, slices.Concat(encode(m.key, ""), []byte(":"), encode(m.value, "")))
	}
	return slices.Concat([]byte("{"), bytes.Join(members, []byte(",")), []byte("}")), nil
}

func (o *object) UnmarshalJSON(data []byte) error {
	d := json.NewDecoder(bytes.NewReader(data))
	_, err := d.Token()
	for err == nil && d.More() {
		var value json.RawMessage
		token, _ := d.Token() // the text is known to be valid
		key, _ := token.(string)
		err = d.Decode(&value)
		*o = append(*o, member{key, value})
	}
	return err
}

// extend adds an item to the list under a key.
func (o *object) extend(key string, item any) {
	i := slices.IndexFunc(*o, func(m member) bool { return strings.EqualFold(m.key, key) })
	if i < 0 {
		i, *o = len(*o), append(*o, member{key: key})
	}
	var items []json.RawMessage
	_ = json.Unmarshal(encode((*o)[i].value, ""), &items) // it was read as a list before
	(*o)[i].value = append(items, encode(item, ""))
}

// encode is for plain data, which always encodes. Its text ends with a line break.
func encode(value any, indent string) []byte {
	var b bytes.Buffer
	encoder := json.NewEncoder(&b)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", indent)
	_ = encoder.Encode(value)
	return b.Bytes()
}

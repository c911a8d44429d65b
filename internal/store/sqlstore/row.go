package sqlstore

import (
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"database/sql"
	"encoding/binary"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"strconv"
	"strings"
	"sync"

	"github.com/tapgate/tapgate/core"
)

// row is a request as it is stored.
type row struct {
	seq     int64 // the position of its first entry
	id      string
	key     sql.NullString
	version int64
	state   core.State
	body    string
	images  []byte
	waiting string // its search terms while it is open
}

// digest is what the request's entry in the journal vouches for.
func (r row) digest() []byte {
	return hashOf(number(r.seq), r.id, r.key.String, number(r.version), string(r.state), r.body, string(r.images), r.waiting)
}

// hashOf puts its length before each field, so that no two lists hash alike.
func hashOf(fields ...string) []byte {
	h := sha256.New()
	for _, field := range fields {
		h.Write(binary.BigEndian.AppendUint64(nil, uint64(len(field))))
		h.Write([]byte(field))
	}
	return h.Sum(nil)
}

// nameOf derives a short name, safe anywhere, from any text.
func nameOf(fields ...string) string { return hex.EncodeToString(hashOf(fields...)[:8]) }

func number(n int64) string { return strconv.FormatInt(n, 10) }

func keyOf(key string) sql.NullString {
	if key == "" {
		return sql.NullString{}
	}
	return sql.NullString{String: hex.EncodeToString(hashOf(key)), Valid: true}
}

// rowOf keeps the result's images apart from the body, which lists read.
func rowOf(r core.Request) (stored row, err error) {
	stored = row{id: storable(r.ID), version: r.Version, state: r.State}
	if r.Result != nil && len(r.Result.Images) > 0 {
		if stored.images, err = compress(r.Result.Images); err != nil {
			return stored, err
		}
		result := *r.Result
		result.Images, r.Result = nil, &result
	}
	var body strings.Builder
	encoder := json.NewEncoder(&body)
	encoder.SetEscapeHTML(false) // parameters must come back byte for byte
	err = encoder.Encode(r)
	stored.body = storable(strings.TrimSpace(body.String()))
	return stored, err
}

// decode leaves a result's data as raw JSON, so that large numbers keep their digits.
func decode(body []byte, r *core.Request) error {
	var stored struct {
		core.Request
		Result *struct {
			core.Result
			Data json.RawMessage `json:"data"`
		} `json:"result"`
	}
	if err := json.Unmarshal(body, &stored); err != nil {
		return fmt.Errorf("a stored request is damaged: %w; tapgate log verify names it", err)
	}
	*r = stored.Request
	if string(r.Params) == "null" {
		r.Params = nil
	}
	if stored.Result != nil {
		r.Result = &stored.Result.Result
		if stored.Result.Data != nil {
			r.Result.Data = stored.Result.Data
		}
	}
	return nil
}

// A compressor holds about a megabyte of tables.
var compressors = sync.Pool{New: func() any {
	w, _ := gzip.NewWriterLevel(nil, gzip.BestSpeed) // the level is valid
	return w
}}

func compress(value any) ([]byte, error) {
	var data bytes.Buffer
	w := compressors.Get().(*gzip.Writer)
	defer compressors.Put(w)
	w.Reset(&data)
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(value); err != nil {
		return nil, err
	}
	err := w.Close()
	return data.Bytes(), err
}

func expand(data []byte, value any) error {
	r, err := gzip.NewReader(bytes.NewReader(data))
	if err == nil {
		err = json.NewDecoder(r).Decode(value)
	}
	if err != nil {
		return fmt.Errorf("a stored picture is damaged: %w; tapgate log verify names it", err)
	}
	return nil
}

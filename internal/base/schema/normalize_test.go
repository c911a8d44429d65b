package schema_test

import (
	"encoding/json"
	"strconv"
	"strings"
	"testing"

	"github.com/google/jsonschema-go/jsonschema"
	"pgregory.net/rapid"

	"github.com/tapgate/tapgate/internal/base/schema"
)

const order = `{"type":"object","required":["item"],"properties":{
	"item":{"type":"string"}, "note":{"type":"string"}, "size":{"enum":["small","large"]}, "gift":{"type":"boolean"},
	"count":{"type":"integer","minimum":1}, "tip":{"type":"number"}, "floor":{"anyOf":[{"type":"integer"},{"type":"null"}]},
	"code":{"type":["string","integer"]}, "anything":{}, "sides":{"type":"array","items":{"type":"integer"},"minItems":1},
	"to":{"$ref":"#/$defs/address"}, "_own":{"type":"integer"},
	"steps":{"type":"array","items":{"type":"object","properties":{"capability":{"type":"string"},"params":{"type":"object"}}}}},
	"$defs":{"address":{"type":"object","required":["number"],"properties":{"number":{"type":"integer"}}}}}`

func normalizer(t *testing.T) (normalize func(string) string, check func(string) error) {
	var declared *jsonschema.Schema
	if err := json.Unmarshal([]byte(order), &declared); err != nil {
		t.Fatal(err)
	}
	checker, err := schema.NewChecker(declared, "parameter")
	if err != nil {
		t.Fatal(err)
	}
	find := func(name string) *jsonschema.Schema {
		return map[string]*jsonschema.Schema{"shop.order": declared}[name]
	}
	return func(sent string) string { return string(schema.Normalize([]byte(sent), declared, find)) },
		func(params string) error {
			_, err := checker.CheckJSON([]byte(params), false)
			return err
		}
}

func TestWhatClientsMeanIsNormalised(t *testing.T) {
	normalize, check := normalizer(t)
	for sent, want := range map[string]string{
		`{"item":"tea","count":" 2","tip":"-0.5","gift":"True"}`:                                                         `{"count":2,"gift":true,"item":"tea","tip":-0.5}`,
		`{"item":42,"note":false}`:                                                                                       `{"item":"42","note":"false"}`,
		`{"item":"[1]","note":"null","code":"7","anything":"7"}`:                                                         `{"anything":"7","code":"7","item":"[1]","note":"null"}`,
		`{"item":"tea","sides":"[\"1\", 2]","to":"{\"number\":\"9\"}"}`:                                                  `{"item":"tea","sides":[1,2],"to":{"number":9}}`,
		`{"item":"tea","floor":"3","count":"9007199254740993"}`:                                                          `{"count":9007199254740993,"floor":3,"item":"tea"}`,
		`{"item":"","size":"","count":0,"sides":[],"to":{},"gift":null,"tip":"","steps":"null"}`:                         `{"item":""}`,
		`{"item":"tea","note":"","tip":0,"gift":false}`:                                                                  `{"gift":false,"item":"tea","note":"","tip":0}`,
		`{"item":"tea","toolCallId":"c1","sessionId":"s","action":"sendMessage","chatInput":"hi"}`:                       `{"item":"tea"}`,
		`{"item":"tea","wait_for_previous":true,"_meta":{},"_own":"1"}`:                                                  `{"_own":1,"item":"tea"}`,
		`"{\"item\":\"<tea>\"}"`:                                                                                         `{"item":"<tea>"}`,
		`{"item":"a","steps":"[{\"capability\":\"shop.order\",\"params\":\"{\\\"item\\\":1,\\\"size\\\":\\\"\\\"}\"}]"}`: `{"item":"a","steps":[{"capability":"shop.order","params":{"item":"1"}}]}`,
		`{"item":"a","steps":[{"capability":"unknown","params":{"count":"1"}}]}`:                                         `{"item":"a","steps":[{"capability":"unknown","params":{"count":"1"}}]}`,
	} {
		if got := normalize(sent); got != want || check(got) != nil {
			t.Errorf("%s\n became %s (%v)\n   want %s", sent, got, check(got), want)
		}
	}
}

func TestWhatIsAmbiguousOrMisspeltIsRefused(t *testing.T) {
	normalize, check := normalizer(t)
	for sent, want := range map[string]string{
		`{"item":"a","count":"two"}`:                  `"count" must be an integer of 1 or more, not a string`,
		`{"item":"a","count":"010"}`:                  `"count" must be an integer`,
		`{"item":"a","count":"1.5"}`:                  `not a decimal number`,
		`{"item":"a","count":"-1"}`:                   `of 1 or more`,
		`{"item":"a","tip":"1,50"}`:                   `"tip" must be a number, not a string`,
		`{"item":1.50}`:                               `"item" must be a string`,
		`{"item":12345678901234567890}`:               `"item" must be a string`,
		`{"item":"a","gift":"1"}`:                     `"gift" must be a boolean, not a string`,
		`{"item":"a","sides":"[1,"}`:                  `not a string of broken JSON`,
		`{"item":"a","sessionId":"s"}`:                `no parameter "sessionId"`,
		`{"item":"a","toolCallId":"c1","action":"x"}`: `no parameter "action"`,
		`[]`:                         `"item" is required`,
		`{"item":"a","sides":"1"}`:   `"sides" must be an array`,
		`{"item":"a","size":"huge"}`: `must be one of "small", "large", not "huge"`,
		`{"item":"a","cuont":""}`:    `(did you mean "count"?)`,
		`{"item":null}`:              `"item" is required`,
		`{"item":"a"`:                `expected a JSON object`,
	} {
		if err := check(normalize(sent)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s gave %v, want %s", sent, err, want)
		}
	}
}

func TestTextSurvivesAndNumbersArrive(t *testing.T) {
	normalize, _ := normalizer(t)
	type params struct {
		Item  string `json:"item"`
		Count int64  `json:"count"`
	}
	rapid.Check(t, func(t *rapid.T) {
		item := rapid.OneOf(rapid.String(), rapid.StringMatching(`[0-9"\[\]{} ]*|true|null`)).Draw(t, "item")
		want, got := params{item, rapid.Int64Min(1).Draw(t, "count")}, params{}
		sent, _ := json.Marshal(map[string]string{"item": want.Item, "count": strconv.FormatInt(want.Count, 10)})
		once := normalize(string(sent))
		if err := json.Unmarshal([]byte(once), &got); err != nil || got != want || normalize(once) != once {
			t.Fatalf("%s became %s: %v", sent, once, err)
		}
	})
}

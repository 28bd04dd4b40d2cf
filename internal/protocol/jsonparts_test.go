package protocol

import (
	"encoding/json"
	"reflect"
	"strings"
	"testing"
)

func FuzzMembersAreThoseOfTheStandardDecoder(f *testing.F) {
	for _, seed := range []string{
		`{}`, "{ \n}", `{"":0}`, `{"a" : [1, {"b":"]}"}] , "c":{"d":[]},"e":null }`, `{"\u0069d":"\\","\"":"\",:","x":-1.5e3}`,
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		text = strings.ToValidUTF8(strings.TrimSpace(text), "?")
		var want map[string]json.RawMessage
		if json.Unmarshal([]byte(text), &want) != nil || want == nil {
			t.Skip()
		}
		got := map[string]json.RawMessage{}
		for key, value := range members([]byte(text)) {
			got[string(key)] = value
		}
		if !reflect.DeepEqual(got, want) {
			t.Errorf("got %s, want %s", got, want)
		}
	})
}

func TestARunOfManyTinyValuesIsReadWithFewAllocations(t *testing.T) {
	for _, results := range []string{strings.Repeat(`0,`, 100_000) + `0`, `{` + strings.Repeat(`"":0,`, 100_000) + `"":0}`} {
		file := []byte(`{"gates":{"results":[` + results + `]}}`)
		if count := testing.AllocsPerRun(1, func() { ParseFinishedRun(file) }); count > 2000 {
			t.Errorf("%.0f allocations for %.20s", count, results)
		}
	}
}

package protocol

import (
	"bytes"
	"encoding/json"
	"iter"
)

// parts yields the items of a valid JSON array, or the keys and values of a valid object in turns. It
// copies nothing: decoded as a whole, a file of a few million tiny values would take half a gigabyte.
func parts(container []byte) iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		start, depth, quoted := 1, 0, false
		for i := 1; i < len(container); i++ {
			c := container[i]
			switch {
			case c == '\\':
				i++
			case c == '"':
				quoted = !quoted
			case quoted:
			case c == '{', c == '[':
				depth++
			case depth > 0 && (c == '}' || c == ']'):
				depth--
			case depth == 0 && (c == ',' || c == ':' || c == '}' || c == ']'):
				part := bytes.TrimSpace(container[start:i])
				if len(part) > 0 && !yield(part) {
					return
				}
				start = i + 1
			}
		}
	}
}

// members yields the keys and values of a valid JSON object, repeated keys too.
func members(object []byte) iter.Seq2[[]byte, []byte] {
	return func(yield func(key, value []byte) bool) {
		var key []byte
		for part := range parts(object) {
			if key == nil {
				key = part
				continue
			}
			if !yield(unquoted(key), part) {
				return
			}
			key = nil
		}
	}
}

func unquoted(text []byte) []byte {
	if bytes.IndexByte(text, '\\') < 0 {
		return text[1 : len(text)-1]
	}
	var decoded string
	_ = json.Unmarshal(text, &decoded) // it is valid
	return []byte(decoded)
}

package resolve

import (
	"bytes"
	"encoding/json"
	"slices"
	"strings"

	"landbot/internal/land/merging/lines"
)

// jsonFormat is for versions that are all valid JSON. No string spans lines there, so a line's last
// character is never inside one.
func jsonFormat(ours, theirs []byte) format {
	return format{
		plain: withoutCommas, finish: withCommas, unfold: unfoldJSON, entries: members,
		// Most parsers take the last of two equal keys, which would drop a line with no test the wiser.
		sound: func(merged []byte) bool {
			return validJSON(merged) && repeatedKeys(merged) <= max(repeatedKeys(ours), repeatedKeys(theirs))
		},
	}
}

func unmarked(content []byte) []byte { return bytes.TrimPrefix(content, []byte(byteOrderMark)) }

func validJSON(content []byte) bool { return json.Valid(unmarked(content)) }

func withoutCommas(text []string) []string {
	plain := make([]string, len(text))
	for i, line := range text {
		end := ending(line)
		plain[i] = strings.TrimSuffix(strings.TrimSuffix(line, end), ",") + end
	}
	return plain
}

// withCommas ends each line with one where a value ends there and another follows.
func withCommas(text []string) []string {
	valueFollows := false
	for i, line := range slices.Backward(text) {
		bare, end := strings.TrimSpace(line), ending(line)
		if bare == "" {
			continue
		}
		if valueFollows && !strings.ContainsAny(bare[len(bare)-1:], "{[:") {
			text[i] = strings.TrimSuffix(line, end) + "," + end
		}
		valueFollows = !strings.ContainsAny(bare[:1], "}]:,")
	}
	return text
}

// closers ends each kind of block.
var closers = map[byte]string{'{': "}", '[': "]"}

// unfoldJSON opens a member that the base has as {} or [], or that both sides add.
func unfoldJSON(base, ours, theirs []string) []string {
	if len(base) > 1 || len(ours) == 0 || len(theirs) == 0 || ours[0] != theirs[0] {
		return nil
	}
	opener := ours[0]
	bare, end := strings.TrimSpace(opener), ending(opener)
	if bare == "" {
		return nil
	}
	closer, opens := closers[bare[len(bare)-1]]
	wasEmpty := len(base) == 1 && strings.TrimSpace(base[0]) == bare+closer
	isNew := len(base) == 0 && bare[0] == '"'
	if !opens || !wasEmpty && !isNew {
		return nil
	}
	return []string{opener, opener[:lines.Indent(opener)] + closer + end}
}

// members names the one-line members of objects that are in no array, with the lines that open those objects.
func members(text []string) map[int]string {
	const deepest, longest = 8, 200 // so that the names take little more room than the file
	entries, openers := map[int]string{}, []string{}
	unfit := func(opener string) bool { return strings.HasSuffix(opener, "[") || len(opener) > longest }
	for i, line := range text {
		bare := strings.TrimSpace(line)
		if len(openers) > 0 && strings.IndexAny(bare, "}]") == 0 {
			openers = openers[:len(openers)-1]
		}
		switch {
		case strings.HasSuffix(bare, "{"), strings.HasSuffix(bare, "["):
			openers = append(openers, bare)
		case strings.HasPrefix(bare, `"`) && len(openers) <= deepest && !slices.ContainsFunc(openers, unfit):
			entries[i] = strings.Join(openers, "") + bare
		}
	}
	return entries
}

// repeatedKeys counts the keys in valid JSON that their object has had before.
func repeatedKeys(content []byte) (repeated int) {
	decoder := json.NewDecoder(bytes.NewReader(unmarked(content)))
	decoder.UseNumber()
	var value func()
	value = func() {
		token, _ := decoder.Token() // the text is valid, here and below
		opener, opens := token.(json.Delim)
		if !opens {
			return
		}
		for keys := map[json.Token]bool{}; decoder.More(); value() {
			if opener == '{' {
				key, _ := decoder.Token()
				if keys[key] {
					repeated++
				}
				keys[key] = true
			}
		}
		_, _ = decoder.Token()
	}
	value()
	return repeated
}

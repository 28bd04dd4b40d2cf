package mcp

import "strings"

// tailBytes is how much of a command's output a caller gets. More would only crowd an agent's context.
const tailBytes = 16 << 10

// tail keeps the end of what is written to it.
type tail struct{ kept []byte }

func (t *tail) Write(output []byte) (int, error) {
	t.kept = append(t.kept, output...)
	t.kept = t.kept[max(0, len(t.kept)-tailBytes):]
	return len(output), nil
}

func (t *tail) String() string { return strings.ToValidUTF8(string(t.kept), "\ufffd") }

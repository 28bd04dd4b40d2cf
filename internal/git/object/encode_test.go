package object_test

import (
	"strings"
	"testing"

	"landbot/internal/git/object"
)

func TestTreeIsEncodedInGitsOrder(t *testing.T) {
	one, other := strings.Repeat("\x11", 20), strings.Repeat("\x22", 20)
	raw := "100755 a.b\x00" + one + "40000 a\x00" + one + "120000 a0\x00" + one
	tree, err := object.ParseTree(object.ID(strings.Repeat("1", 40)), raw)
	if err != nil || string(tree.Encode()) != raw {
		t.Fatalf("got %q and %v", tree.Encode(), err)
	}
	tree[0] = tree[0].Holding(object.ID(strings.Repeat("2", 40)))
	if want := strings.Replace(raw, "a\x00"+one, "a\x00"+other, 1); string(tree.Encode()) != want {
		t.Errorf("got %q", tree.Encode())
	}
}

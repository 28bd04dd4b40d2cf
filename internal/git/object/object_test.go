package object_test

import (
	"reflect"
	"strings"
	"testing"
	"time"

	"landbot/internal/git/object"
	"landbot/test/testkit"
)

var a, b, c = object.ID(strings.Repeat("a", 40)), object.ID(strings.Repeat("b", 40)), object.ID(strings.Repeat("c", 40))

func TestOnlyFullShasAreIDs(t *testing.T) {
	for text, want := range map[string]object.ID{
		strings.Repeat("A", 40):              a,
		strings.Repeat("0F", 32):             object.ID(strings.Repeat("0f", 32)),
		"":                                   "",
		"abcdef0":                            "",
		strings.Repeat("a", 41):              "",
		"a-" + strings.Repeat("a", 38):       "",
		strings.Repeat("a", 39) + "\n":       "",
		"\u212a" + strings.Repeat("a", 40-3): "",
	} {
		if got, ok := object.ParseID(text); got != want || ok != (want != "") {
			t.Errorf("ParseID(%q) = %q, %v", text, got, ok)
		}
	}
}

func TestWhatAnIDSaysOfItself(t *testing.T) {
	zero := object.ID(strings.Repeat("0", 64))
	if a.Short() != "aaaaaaa" || object.ID("").Short() != "" {
		t.Error("Short is not the first seven digits")
	}
	if !zero.IsZero() || !object.ID("").IsZero() || a.IsZero() || !zero.IsSHA256() || a.IsSHA256() {
		t.Error("IsZero or IsSHA256 is wrong")
	}
}

func TestGitAcceptsAnEncodedCommitAndItReadsBack(t *testing.T) {
	g := testkit.NewGit(t)
	first, second := g.Commit("one", testkit.Files{"a": "1"}), g.Commit("two", nil)
	want := object.Commit{Tree: g.ID("HEAD^{tree}"), Parents: []object.ID{first, second}, Time: time.Unix(1700000000, 0).UTC(), Message: "s\n\nbody\n"}
	write := g.Command("hash-object", "-t", "commit", "-w", "--stdin")
	write.Stdin = strings.NewReader(string(want.Encode()))
	id, err := write.Output()
	testkit.Must(t, err)
	g.Run("fsck", "--strict")
	got, err := object.ParseCommit([]byte(g.Run("cat-file", "commit", strings.TrimSpace(string(id))) + "\n"))
	if err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, %v", got, err)
	}
}

func TestParentsCountOnlyWhereGitCountsThem(t *testing.T) {
	raw := "tree " + a + "\nparent " + b + "\nauthor x <x> 1 +0000\nparent " + c + "\ncommitter x <x> soon\n\nparent " + c + "\n"
	got, err := object.ParseCommit([]byte(raw))
	if err != nil || !reflect.DeepEqual(got.Parents, []object.ID{b}) || !got.Time.IsZero() {
		t.Errorf("got %+v, %v", got, err)
	}
	if _, err := object.ParseCommit([]byte("parent " + b + "\n")); err == nil {
		t.Error("a commit without a tree parsed")
	}
}

func TestChangesTellAdditionsDeletionsAndLinksApart(t *testing.T) {
	added := object.Change{OldMode: object.ModeAbsent, NewMode: object.ModeExecutable}
	deleted := object.Change{OldMode: "120000", NewMode: object.ModeAbsent}
	if !added.Added() || added.Deleted() || deleted.Added() || !deleted.Deleted() || !added.NewMode.IsRegular() || deleted.OldMode.IsRegular() {
		t.Errorf("%+v or %+v is misread", added, deleted)
	}
}

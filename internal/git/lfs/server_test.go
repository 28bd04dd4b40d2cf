package lfs

import (
	"strings"
	"testing"
)

func TestOnlyTheForgesOwnLinksAreFollowed(t *testing.T) {
	const github, own = "https://github.com/acme/app.git", "https://git.example.com/acme/app.git"
	for c, want := range map[[2]string]standing{
		{own, "https://GIT.example.com/a"}:                            forge,
		{own, "http://git.example.com/a"}:                             elsewhere,
		{own, "https://git.example.com:9000/a"}:                       elsewhere,
		{own, "https://git.example.com@bucket.example.com/a"}:         elsewhere,
		{own, "https://media.git.example.com/a"}:                      storage,
		{own, "https://github-cloud.githubusercontent.com/a"}:         elsewhere,
		{github, "https://github-cloud.githubusercontent.com/a"}:      storage,
		{github, "http://github-cloud.githubusercontent.com/a"}:       elsewhere,
		{github, "https://githubusercontent.com.example.com/a"}:       elsewhere,
		{"https://acme.ghe.com/a/b.git", "https://lfs.acme.ghe.com/"}: storage,
	} {
		if got := standingOf(c[0], c[1]); got != want {
			t.Errorf("%q: got %d, want %d", c, got, want)
		}
	}
}

func TestWhatIsAPointer(t *testing.T) {
	pointer := "version https://git-lfs.github.com/spec/v1\noid sha256:" + strings.Repeat("a", 64) + "\nsize 12\n"
	for text, want := range map[string]bool{
		pointer: true,
		strings.ReplaceAll(pointer, "\n", "\r\n"):       true,
		strings.Replace(pointer, "aaaaaa", "../../", 1): false,
		strings.Replace(pointer, "12", "-1", 1):         false,
		"# " + pointer:                                  false,
	} {
		if got, ok := Parse([]byte(text)); ok != want || ok && got.Size != 12 {
			t.Errorf("%q: got %+v, %t", text, got, ok)
		}
	}
}

package supply

import (
	"errors"
	"testing"
)

func TestSubmodulesURLLeadsOnlyToASibling(t *testing.T) {
	const (
		forge, below = "https://git.example.com/acme/app.git", "http://git.example.com:3000/forge/acme/app.git"
		lib          = "https://git.example.com/acme/lib.git"
		foreign, bad = "foreign", "malformed"
	)
	for _, c := range [][3]string{
		{forge, "../lib.git", lib},
		{forge, "./../lib.git/", lib},
		{forge, "../../other/lib", "https://git.example.com/other/lib"},
		{forge, "./", forge},
		{forge, "HTTPS://Git.Example.com:443/acme/lib.git", lib},
		{forge, "http://alice:pw@git.example.com/acme/lib.git", lib},
		{forge, "git@git.example.com:acme/lib.git", lib},
		{forge, "ssh://git@git.example.com:2222/acme/lib.git", lib},
		{below, "git@git.example.com:acme/lib.git", "http://git.example.com:3000/forge/acme/lib.git"},
		{below, "http://git.example.com:3000/forge/acme/lib.git", "http://git.example.com:3000/forge/acme/lib.git"},
		{"git@host:acme/app.git", "../lib.git", "git@host:acme/lib.git"},
		{"git@host:app.git", "../lib.git", "git@host:lib.git"},
		{"ssh://git@host:22/srv/git/app.git", "mallory@host:/srv/git/lib.git", "ssh://git@host:22/srv/git/lib.git"},
		{"/srv/my git/app.git", "../lib.git", "/srv/my git/lib.git"},
		{"file:///srv/git/app.git", "/srv/git/lib.git", "file:///srv/git/lib.git"},

		{forge, "https://other.example.com/acme/lib.git", foreign},
		{forge, "https://git.example.com:8443/acme/lib.git", foreign},
		{forge, "https://git.example.com@other.example.com/acme/lib.git", foreign},
		{forge, "git@git.example.com.other.example:acme/lib.git", foreign},
		{"/srv/git/app.git", lib, foreign},

		{forge, "", bad},
		{forge, "/acme/lib.git", bad},
		{forge, "file:///acme/lib.git", bad},
		{forge, "ext::sh -c id", bad},
		{forge, "ftp://git.example.com/acme/lib.git", bad},
		{forge, "./lib.git", bad},
		{forge, "../../../lib.git", bad},
		{forge, "../../../other.example.com/acme/lib.git", bad},
		{forge, "https://git.example.com/acme/..", bad},
		{forge, "../%2e%2e", bad},
		{forge, "../lib.git?a=b", bad},
		{forge, "../lib\n.git", bad},
		{below, "../../../admin/acme/lib.git", bad},
		{below, "http://git.example.com:3000/acme/lib.git", bad},
		{"git@host:app.git", "../-oProxyCommand", bad},
		{"/srv/git/app.git", "../../data/mirror.git", bad},
		{"/srv/git/app.git", "/var/lib/mirror.git", bad},
	} {
		own, _ := parseAddress(c[0])
		at, err := own.sibling(c[1])
		got := at.url()
		if errors.Is(err, errForeign) {
			got = foreign
		} else if err != nil {
			got = bad
		}
		if got != c[2] {
			t.Errorf("%q in %s: got %s, want %s", c[1], c[0], got, c[2])
		}
	}
}

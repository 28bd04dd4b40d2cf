package starter

import (
	"testing"
)

func TestInitGuessesFromAnSSHOrigin(t *testing.T) {
	for _, origin := range []string{"git@github.com:acme/a.git", "ssh://git@github.com:22/acme/a"} {
		if server, repo := splitOrigin(origin); server != "https://github.com" || repo != "acme/a" {
			t.Errorf("%s gave %s and %s", origin, server, repo)
		}
	}
}

package config

import (
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"landbot/test/testkit"
)

func withAccountIDs(ids string) string {
	return strings.Replace(hosted, "token: t", "token: t, account_ids: "+ids, 1)
}

func TestAccountIDsAreKeptByLoginInLowerCase(t *testing.T) {
	got := mustParse(t, withAccountIDs(`{Alice: 1, "@Bob": 2, "renovate[bot]": 9007199254740993}`)).Forges["g"].AccountIDs
	if !maps.Equal(got, map[string]int64{"alice": 1, "bob": 2, "renovate[bot]": 9007199254740993}) {
		t.Errorf("got %v", got)
	}
}

func TestEachMistakeInAccountIDsGetsOneError(t *testing.T) {
	for ids, want := range map[string]string{
		"{acme/agents: 1}":        ".…: must be one login",
		"{alice bob: 1}":          ".…: must be one login",
		"{alice: 0}":              ".alice: must be a whole number from 1",
		"{alice: -1}":             ".alice: must be a whole number from 1",
		"{alice: bob}":            ".alice: must be a whole number from 1",
		"{alice: }":               ".alice: is required",
		"{alice: 1, alice: 2}":    ".alice: duplicate key",
		"{alice: 1, Alice: 1}":    ".Alice: names a login twice",
		"{alice: 1, '@alice': 2}": ".…: names a login twice",
		"[alice]":                 ": must hold keys",
	} {
		_, err := parse(withAccountIDs(ids))
		if got := fmt.Sprint(err); !strings.HasPrefix(got, "c.yaml:1: forges.g.account_ids"+want) || strings.Contains(got, "\n") {
			t.Errorf("%s gave %s, want %s", ids, got, want)
		}
	}
}

func TestAnIDForALoginThatNothingNamesIsWarnedOf(t *testing.T) {
	c := mustParse(t, withAccountIDs("{ALICE: 1, bob: 2, carol: 3, dave: 4, eve: 5}")+
		"    coordinators: ['@Carol', acme/leads]\n    owners: [dave]\n    rules: [{user: Bob, paths: a}, {paths: b}]\n"+
		"  - {name: acme/plain, owners: [eve]}")
	if got := c.Logins("g"); !slices.Equal(got, []string{"alice", "bob", "carol", "dave"}) {
		t.Errorf("the logins are %q", got)
	}
	got := slices.DeleteFunc(c.Warnings(), func(warning string) bool { return !strings.Contains(warning, "account_ids") })
	if !slices.Equal(got, []string{"forges.g: account_ids names eve, who has no role and no rule there"}) {
		t.Errorf("got %q", got)
	}
}

// Records carry the digest, so an upgrade must not change it for a config that stayed the same.
func TestTheFirstReleasesExampleKeepsItsDigest(t *testing.T) {
	released := []string{
		"sha256:7b3be49d2ead63d2c9196cad409ea31d3aa3621b1b27fd19628b94f28c78f0da",
		"sha256:e9345958c34a62bf3fd726cdbebb4b1fa77a7ffdc29b3fb2c7111432373bb75f",
	}
	t.Setenv("LANDBOT_TOKEN", "t")
	t.Setenv("LANDBOT_WEBHOOK_SECRET", "s")
	c, err := Load(filepath.Join("testdata", "first-release.yaml"))
	testkit.Must(t, err)
	if got := []string{c.Repos[0].Digest, c.Repos[1].Digest}; !slices.Equal(got, released) {
		t.Errorf("got %s", got)
	}
	if mustParse(t, withAccountIDs("{alice: 1}")).Repos[0].Digest != mustParse(t, hosted).Repos[0].Digest {
		t.Error("account_ids changes an entry's digest")
	}
}

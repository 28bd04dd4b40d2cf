package config

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"landbot/test/testkit"
)

const (
	forges = "forges: {g: {kind: gitea, url: 'https://git.example.com/', token: t, webhook_secret: s}}\n"
	plain  = "repos:\n  - name: acme/a\n"
	hosted = forges + plain + "    forge: g\n    workers: [alice]\n"
)

func parse(text string) (*Config, error) {
	return Parse("c.yaml", []byte(text), func(name string) string { return map[string]string{"SET": "hunter2\n"}[name] })
}

func mustParse(t *testing.T, text string) *Config {
	t.Helper()
	c, err := parse(text)
	testkit.Must(t, err)
	return c
}

func TestExampleLoadsWithoutWarnings(t *testing.T) {
	t.Setenv("LANDBOT_TOKEN", "t")
	t.Setenv("LANDBOT_WEBHOOK_SECRET", "s")
	c, err := Load(filepath.Join(testkit.Root(), "config.example.yaml"))
	testkit.Must(t, err)
	if warnings := c.Warnings(); warnings != nil || c.Find("acme/wordcount", "release/1").Gate.Slots != 4 {
		t.Errorf("warnings %q in %+v", warnings, c)
	}
}

func TestDefaults(t *testing.T) {
	c := mustParse(t, "\ufeff{\r\n\t\"repos\": [{\"name\": \"acme/a\", \"rules\": [], \"fence\": []}]\r\n}")
	r := c.Repos[0]
	if c.Listen != "127.0.0.1:8080" || c.Poll != 30*time.Second || c.DataDir != filepath.Join(filepath.Dir(c.Path), "landbot-data") ||
		!r.HasBranch("main") || r.Evidence.RunsDir != "runs" || !r.Evidence.Required || r.Gate != nil || !r.Fence.Match(".GitHub/actions/a") {
		t.Errorf("got %+v", c)
	}
	r = mustParse(t, hosted+"    desk:\n\u00a0   watch:\u00a0{checks: ci}\n    regenerate: [{paths: api, command: make}]\n    gate: {network: yes, timeout: 5m}").Repos[0]
	if !r.Desk.FileIssues || !r.Watch.Revert || r.Gate != nil || !r.Sandbox.Network || r.Sandbox.Timeout != 5*time.Minute {
		t.Errorf("got %+v", r)
	}
}

func TestEachMistakeGetsOneErrorWithItsLine(t *testing.T) {
	for text, want := range map[string]string{
		"":                                    "1: the file is empty",
		"poll: 1s":                            "1: repos: must list",
		plain + "pol: 1s":                     "3: pol: unknown key; the nearest valid key is poll",
		plain + "    brnaches: [a]":           "3: repos[0].brnaches: unknown key; the nearest valid key is branches",
		plain + "    name: acme/b":            "3: repos[0].name: duplicate key; it is already set on line 2",
		plain + "poll: 30":                    "3: poll: must be a positive duration",
		plain + "listen: 8080":                "3: listen: must be host:port",
		plain + "---\npoll: 1s":               "3: a second YAML document",
		plain + "\tfence: [a]":                "3: not valid YAML",
		plain + "    fence: [*.sh]":           "3: not valid YAML: a value that starts with *",
		plain + "    fence: [../a]":           "3: repos[0].fence[0]: pattern",
		plain + "    fence: ci/, a":           "3: repos[0].fence: write several",
		plain + "    branches: [landbot/x]":   "3: repos[0].branches[0]: branches under landbot/",
		plain + "    union_merge: [a]":        "3: repos[0].union_merge: needs a gate",
		plain + "    required_checks: [a]":    "3: repos[0].required_checks: needs a forge",
		plain + "    gate: {checks: [a]}":     "3: repos[0].gate.checks: needs a forge",
		plain + "    gate: {slots: 2}":        "3: repos[0].gate: needs checks or command",
		plain + "    gate: make":              "3: repos[0].gate: must hold keys",
		plain + "    brief_limit: []":         "3: repos[0].brief_limit: is empty",
		plain + "    evidence: {runs_dir: .}": "3: repos[0].evidence.runs_dir: must be a folder",
		plain + "    owner_keys: [a]":         "3: repos[0].owner_keys[0]: must be one SSH public key",
		plain + "    rules: [{epic: a-*}]":    "3: repos[0].rules[0].paths: is required",
		plain + "admin_token: ${UNSET}":       "3: admin_token: the environment variable UNSET",
		forges + plain + "    forge: g":       "3: repos[0].workers: is required",

		hosted + "    rules: [{paths: a, ready_on: green}]":                          "6: repos[0].rules[0].ready_on: green needs",
		hosted + "    regenerate: {paths: a, command: b}\n    gate:\n      command:": "7: repos[0].gate: needs checks or command",
		hosted + "    required_checks: [{name: landbot}]":                            "6: repos[0].required_checks[0]: landbot is",
		hosted + "    gate: {checks: a, network: true}":                              "6: repos[0].gate.network: applies only",
		strings.Replace(hosted, "webhook_secret: s", `webhook_secret: ""`, 1):        "1: forges.g.webhook_secret: is required",
		strings.Replace(hosted, "token: t", "token: t, app_id: 1", 1):                "1: forges.g.app_id: is for kind: github",
		strings.Replace(hosted, "forge: g", "forge: gg", 1):                          "4: repos[0].forge: is not under forges; the nearest name is g",
		strings.Replace(hosted, "workers: [alice]", "workers: alice, bob", 1):        "5: repos[0].workers: must be one login",
		strings.Replace(hosted, "token: t", "token: t, token_file: nothing", 1):      "1: forges.g.token_file: give token or token_file",
	} {
		for _, lineEnd := range []string{"\n", "\r\n"} {
			_, err := parse(strings.ReplaceAll(text, "\n", lineEnd))
			if got := fmt.Sprint(err); !strings.HasPrefix(got, "c.yaml:"+want) || strings.Contains(got, "\n") {
				t.Errorf("%q gave %s, want %s", text, got, want)
			}
		}
	}
}

func TestAllErrorsComeAtOnceAndShowNoSecret(t *testing.T) {
	for text, count := range map[string]int{
		plain + "database: mysql://u:hunter2@h\nadmin_token_file: hunter2\nnotify: [{url: hunter2}, {command: c, url:hunter2}]\npublic_url: http://u:hunter2@h": 5,
		plain + "admin_token: *hunter2": 1, plain + "admin_token: !hunter2": 1, plain + "admin_token: [hunter2]": 1,
	} {
		if _, err := parse(text); strings.Count(fmt.Sprint(err), "c.yaml:") != count || strings.Contains(fmt.Sprint(err), "hunter2") {
			t.Errorf("%q gave %v", text, err)
		}
	}
}

func TestSecretsComeFromValuesVariablesAndFiles(t *testing.T) {
	file := filepath.Join(t.TempDir(), "token")
	testkit.Must(t, os.WriteFile(file, []byte("\ufefffrom-file\r\n"), 0o600))
	c := mustParse(t, plain+"admin_token_file: "+file+"\ndatabase: postgres://u:${SET}@h/d\nnotify: [{url: 'https://h/hook'}]")
	want := []string{"postgres://u:hunter2@h/d", "https://h/hook", "from-file", "hunter2"}
	if !slices.Equal(c.Secrets(), want) || !slices.Equal(c.SecretFiles, []string{file}) {
		t.Errorf("got %q from %q", c.Secrets(), c.SecretFiles)
	}
	encoded, err := json.Marshal(c)
	testkit.Must(t, err)
	for _, secret := range want {
		if strings.Contains(fmt.Sprintf("%+v %#v %s", c, c, encoded), secret) {
			t.Errorf("printing the config shows %s", secret)
		}
	}
}

func TestFindTakesTheFirstMatch(t *testing.T) {
	c := mustParse(t, "repos:\n  - &base {name: acme/a, branches: ['release/*'], fence: ci/}\n  - {<<: *base, name: 'acme/*', branches: ['**']}")
	for query, want := range map[[2]string]*Repo{
		{"Acme/A", "release/1"}: &c.Repos[0], {"acme/a", ""}: &c.Repos[0], {"acme/a", "main"}: &c.Repos[1],
		{"acme/b", "landbot/x"}: nil, {"acme2/a", "main"}: nil,
	} {
		if got := c.Find(query[0], query[1]); got != want || got != nil && !got.Fence.Match("ci/run") {
			t.Errorf("%v found %+v", query, got)
		}
	}
}

func TestDigestFollowsMeaningNotSpelling(t *testing.T) {
	digest := func(more string) string { return mustParse(t, plain+more).Repos[0].Digest }
	standalone, err := Standalone("acme/a", []string{"src", "docs"}, nil)
	testkit.Must(t, err)
	if same := digest("    mode: enforce\n    rules: [{paths: ['./docs/**', src/]}]"); same != standalone.Digest {
		t.Errorf("%s differs from %s", same, standalone.Digest)
	}
	if digest("    rules: [{paths: [src]}]") == standalone.Digest || digest("    fence: a") == digest("") {
		t.Error("different policies share a digest")
	}
}

func TestWarnings(t *testing.T) {
	for text, want := range map[string]string{
		hosted + "    rules: [{epic: 'wc-*', paths: a}]":                           "binds nobody",
		hosted + "    rules: [{epic: 'wc-*', paths: a}, {epic: 'WC-3', paths: b}]": "rules[1] never applies",
		hosted + "    coordinators: [Alice]":                                       "alice is both a worker and a coordinator",
		hosted + "    owners: ['@alice']":                                          "alice is both a worker and an owner",
		plain + "    owners: [dave]":                                               "no effect without a forge",
		plain + "    gate: {command: make, sandbox: none}":                         "sandbox: none",

		hosted + "    rules: [{paths: a, ready_on: green}]\n    gate: {checks: a}": "land without anyone asking",

		"repos: [{name: 'acme/*'}, {name: acme/a}]": "repos[0] matches first",
	} {
		if got := strings.Join(mustParse(t, text).Warnings(), "\n"); !strings.Contains(got, want) {
			t.Errorf("%q warns %q, want %q", text, got, want)
		}
	}
}

func TestAliasesCannotMultiplyWithoutBound(t *testing.T) {
	many := func(item string) string { return strings.Repeat(", "+item, 2000) }
	for _, text := range []string{
		"repos: [&r {name: a, rules: [&u {paths: [a" + many("a") + "]}" + many("*u") + "]}" + many("*r") + "]",
		"repos: [&r {name: a, <<: [*r, *r]}]",
	} {
		if _, err := parse(text); err == nil {
			t.Errorf("%.60q was accepted", text)
		}
	}
}

func TestScopeDigestFollowsOnlyWhatAnEpicMayTouch(t *testing.T) {
	digest := func(more string) string { return mustParse(t, plain+more).Repos[0].ScopeDigest() }
	narrow := digest("    rules: [{paths: [src]}]")
	if digest("    fence: a\n    rules: [{paths: [src], evidence_required: false}]") != narrow {
		t.Error("keys that decide no scope change it")
	}
	for _, other := range []string{"rules: [{paths: [src, docs]}]", "rules: [{epic: 'wc-*', paths: [src]}]", "brief_limit: src\n    rules: [{paths: [src]}]"} {
		if digest("    "+other) == narrow {
			t.Errorf("%s does not change it", other)
		}
	}
}

package config

import (
	"slices"
	"strings"
	"testing"
)

func TestSetupAndLimits(t *testing.T) {
	r := mustParse(t, plain+`    gate: {command: a, setup: b, setup_hosts: [Packages.test, "[::1]:04873"], memory: 2GiB, processes: 512}`).Repos[0]
	if r.Gate.Setup != "b" || !slices.Equal(r.Gate.SetupHosts, []string{"packages.test:80", "packages.test:443", "[::1]:4873"}) ||
		r.Sandbox.Memory != 2<<30 || r.Sandbox.Processes != 512 {
		t.Errorf("got %+v and %+v", r.Gate, r.Sandbox)
	}
	for keys, want := range map[string]string{
		"checks: a, setup: b":                                 "setup: needs command",
		"checks: a, memory: 1GiB":                             "memory: applies only to a command gate",
		"command: a, setup_hosts: a":                          "setup_hosts: needs setup",
		"command: a, setup: b, setup_hosts: 'http://a.test'":  "setup_hosts: must be a host",
		"command: a, setup: b, setup_hosts: '*.test'":         "setup_hosts: must be a host",
		"command: a, setup: b, setup_hosts: 'a:70000'":        "setup_hosts: must be a host",
		"command: a, memory: 512":                             "memory: must be at least 128MiB",
		"command: a, processes: 2":                            "processes: must be a whole number from 32",
		"command: a, processes: 512, sandbox: none":           "processes: has no effect",
		"command: a, setup: b, setup_hosts: a, sandbox: none": "setup_hosts: has no effect",
	} {
		if _, err := parse(hosted + "    gate: {" + keys + "}"); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s gave %v, want %q", keys, err, want)
		}
	}
}

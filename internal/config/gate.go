package config

import (
	"regexp"
	"strings"
	"time"

	"landbot/internal/protocol/scope"

	"go.yaml.in/yaml/v4"
)

// Gate tests what will land. Exactly one of Checks and Command is set.
type Gate struct {
	Checks     []Check
	Command    string
	WhenStale  bool // when: stale
	Slots      int
	Retries    int
	Timeout    time.Duration
	Reports    scope.Set `json:",omitzero"` // the files in which Command says how each test ended
	Quarantine []string  `json:",omitzero"` // tests whose failure alone fails no run
}

// Sandbox confines a command that runs a worker's code.
type Sandbox struct {
	None    bool     // sandbox: none
	Mounts  []string // read-only, at the same path inside
	Cache   string   // writable and kept between runs, at the same path inside
	Env     map[string]string
	Network bool
	Timeout time.Duration // the gate's
}

// ownCheck is the status that landbot itself sets.
const ownCheck = "landbot"

var variableName = regexp.MustCompile(`^[A-Za-z_][A-Za-z0-9_]*$`)

// readGate reads the gate, and the sandbox options that it shares with regenerate.
func readGate(v value, r *Repo) (*Gate, Sandbox) {
	s := v.section()
	defer s.finish()
	gate := &Gate{
		Checks:     each(s.get("checks"), readCheck),
		Command:    s.get("command").text(""),
		WhenStale:  s.get("when").oneOf("always", "stale") == "stale",
		Slots:      int(s.get("slots").number(4, 1, 1000)),
		Retries:    int(s.get("retries").number(0, 0, 100)),
		Timeout:    s.get("timeout").duration(defaultTimeout),
		Reports:    s.get("reports").paths(),
		Quarantine: each(s.get("quarantine"), func(v value) string { return v.text("") }),
	}
	if gate.Command == "" {
		s.forbid("needs command beside it: landbot reads only the files that its own command writes", "reports")
	}
	if gate.Reports.Empty() {
		s.forbid("needs reports beside it, which say which tests failed", "quarantine")
	}
	sandbox := readSandbox(s)
	sandbox.Timeout = gate.Timeout
	switch hasChecks, hasCommand := len(gate.Checks) > 0, gate.Command != ""; {
	case !v.written() || s.broken:
		return nil, sandbox
	case hasChecks && hasCommand:
		s.get("command").fail("give checks or command, not both")
	case hasChecks:
		if r.Forge == "" {
			s.forbid(needsForge, "checks")
		}
		if len(r.Regenerate) == 0 {
			s.forbid("applies only to a command gate, or to regenerate", "sandbox", "mounts", "cache", "env", "network")
		}
	case !hasCommand && len(r.Regenerate) > 0 && !s.get("command").written() && !s.get("checks").written():
		s.forbid("needs checks or command beside it", "when", "slots", "retries")
		return nil, sandbox
	case !hasCommand:
		s.fail("needs checks or command")
	}
	return gate, sandbox
}

func readSandbox(s *section) Sandbox {
	sandbox := Sandbox{
		None:    s.get("sandbox").oneOf("bubblewrap", "none") == "none",
		Mounts:  each(s.get("mounts"), func(v value) string { return v.file("") }),
		Cache:   s.get("cache").file(""),
		Network: s.get("network").flag(false),
	}
	env := s.get("env").section()
	for _, name := range env.keys {
		v := env.entries[name]
		if !variableName.MatchString(name) {
			v.fail("is not a valid name for a variable")
		}
		if sandbox.Env == nil {
			sandbox.Env = map[string]string{}
		}
		sandbox.Env[name], _ = v.scalar()
		if variable.MatchString(sandbox.Env[name]) {
			v.fail("is passed as written, and ${NAME} is not filled in: workers' code can read it")
		}
	}
	if sandbox.None {
		s.forbid("has no effect with sandbox: none, where the command sees every file", "mounts")
		if s.get("network").present() && !sandbox.Network {
			s.get("network").fail("cannot be turned off with sandbox: none")
		}
	}
	return sandbox
}

func readCheck(v value) Check {
	var check Check
	if v.node.Kind == yaml.MappingNode {
		s := v.section()
		check = Check{Name: s.get("name").required().text(""), From: strings.TrimPrefix(s.get("from").text(""), "@")}
		s.finish()
	} else {
		check.Name = v.text("")
	}
	if strings.EqualFold(check.Name, ownCheck) {
		v.fail("%s is landbot's own status, so it would wait for itself", ownCheck)
	}
	return check
}

func readRegenerate(v value) Regenerate {
	s := v.section()
	defer s.finish()
	regenerate := Regenerate{Paths: s.get("paths").paths(), Command: s.get("command").required().text("")}
	if regenerate.Paths.Empty() {
		s.get("paths").fail("must list the files that the command writes")
	}
	return regenerate
}

func readWatch(v value) *Watch {
	if !v.written() {
		return nil
	}
	s := v.section()
	defer s.finish()
	watch := &Watch{
		Checks:  each(s.get("checks"), readCheck),
		Revert:  s.get("revert").flag(true),
		Timeout: s.get("timeout").duration(defaultTimeout),
	}
	if len(watch.Checks) == 0 {
		s.get("checks").fail("must list the checks to follow")
	}
	return watch
}

func readDesk(v value) *Desk {
	if !v.written() {
		return nil
	}
	s := v.section()
	defer s.finish()
	return &Desk{
		FileIssues:  s.get("file_issues").flag(true),
		SilentAfter: s.get("silent_after").duration(0),
		MaxReturns:  int(s.get("max_returns").number(0, 0, 1000)),
		Collisions:  s.get("collisions").flag(false),
	}
}

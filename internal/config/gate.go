package config

import (
	"net"
	"regexp"
	"slices"
	"strconv"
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
	Setup      string    `json:",omitzero"` // runs before Command, and may download
	SetupHosts []string  `json:",omitzero"` // host:port that Setup may reach, beside the public web
	Ignore     scope.Set `json:",omitzero"` // what no test reads; ask Repo.Ignores
}

// Sandbox confines a command that runs a worker's code.
type Sandbox struct {
	None    bool     // sandbox: none
	Mounts  []string // read-only, at the same path inside
	Cache   string   // writable and kept between runs, at the same path inside
	Env     map[string]string
	Network bool
	Timeout time.Duration // the gate's

	Memory    int64 `json:",omitzero"` // bytes for one command; zero is no limit
	Processes int64 `json:",omitzero"` // with threads; zero is no limit
}

// ownCheck is the status that landbot itself sets.
const ownCheck = "landbot"

// Under these limits not even a shell and a small program can be relied on to start.
const (
	leastMemory    = 128 << 20
	leastProcesses = 32
)

const mostSetupHosts = 100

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
		Setup:      s.get("setup").text(""),
		SetupHosts: slices.Concat(each(s.get("setup_hosts"), readSetupHost)...),
		Ignore:     s.get("ignore").paths(),
	}
	if gate.Setup == "" {
		s.forbid("needs setup beside it", "setup_hosts")
	} else if len(gate.SetupHosts) > mostSetupHosts {
		s.get("setup_hosts").fail("may name at most %d ports", mostSetupHosts)
	}
	if gate.Command == "" {
		s.forbid("needs command beside it, which it prepares for", "setup")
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
			s.forbid("applies only to a command gate, or to regenerate", "sandbox", "mounts", "cache", "env", "network", "memory", "processes")
		}
	case !hasCommand && len(r.Regenerate) > 0 && !s.get("command").written() && !s.get("checks").written():
		s.forbid("needs checks or command beside it", "when", "slots", "retries", "ignore")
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

		Memory:    s.get("memory").size(0),
		Processes: s.get("processes").number(0, leastProcesses, 1<<22),
	}
	if sandbox.Memory > 0 && sandbox.Memory < leastMemory {
		s.get("memory").fail("must be at least %dMiB", leastMemory>>20)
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
		s.forbid("has no effect with sandbox: none, where nothing limits the command", "memory", "processes", "setup_hosts")
		if s.get("network").present() && !sandbox.Network {
			s.get("network").fail("cannot be turned off with sandbox: none")
		}
	}
	return sandbox
}

var setupHostName = regexp.MustCompile(`^[a-z0-9_-]+(\.[a-z0-9_-]+)*$`)

// readSetupHost gives a host without a port those of HTTP and HTTPS.
func readSetupHost(v value) []string {
	text := strings.ToLower(v.text(""))
	host, port, err := net.SplitHostPort(text)
	if err != nil {
		host, port = text, "443"
	}
	number, portErr := strconv.ParseUint(port, 10, 16)
	if text != "" && (portErr != nil || number == 0 || !setupHostName.MatchString(host) && net.ParseIP(host) == nil) {
		v.fail("must be a host or host:port, such as packages.example.com:8443")
	}
	if err != nil {
		return []string{net.JoinHostPort(host, "80"), net.JoinHostPort(host, port)}
	}
	return []string{net.JoinHostPort(host, strconv.FormatUint(number, 10))}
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

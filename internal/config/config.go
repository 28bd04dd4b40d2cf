// Package config loads and validates landbot's YAML file. A loaded Config has its defaults
// filled in, its secrets read and its paths absolute.
package config

import (
	"slices"
	"time"

	"golang.org/x/crypto/ssh"

	"landbot/internal/protocol/scope"
)

// Config is the whole file.
type Config struct {
	Path           string // of the file itself
	Listen         string
	AdminListen    string
	AdminHosts     []string // further Host names that the admin port answers to
	AdminAsks      bool     // a read from loopback needs the token too
	AdminToken     Secret   // empty: made in DataDir
	PublicURL      string   // where forges reach Listen, for setup and doctor
	DataDir        string
	Database       Secret          // a PostgreSQL URL; empty: SQLite in DataDir
	SigningKeyFile string          // empty: made in DataDir
	TrustedKeys    []ssh.PublicKey // other signing keys in use, or about to be
	RetiredKeys    []ssh.PublicKey // earlier ones: their records verify, and no hook takes new ones
	Poll           time.Duration
	Notify         []Sink
	Forges         map[string]Forge
	Repos          []Repo
	SecretFiles    []string // every file that a secret or key was read from, for the sandbox to hide
}

// Secret is a credential. It prints as a placeholder; string(s) is the value.
type Secret string

// Sink receives notifications: at a URL, or as a command's input.
type Sink struct {
	URL     Secret
	Command string
}

// Repo is one entry under repos: the policy for the repositories and branches that it matches.
type Repo struct {
	Name              string // owner/name or owner/*
	Forge             string // empty: a plain git remote
	Branches          []string
	Observe           bool // mode: observe
	BranchPrefix      string
	Workers           []string
	Coordinators      []string
	Owners            []string
	OwnerKeys         []ssh.PublicKey
	OverrideKeys      []ssh.PublicKey
	Rules             []Rule
	BriefLimit        scope.Set // empty: no limit
	ProtectedTags     []string
	Fence             scope.Set // with the built-in paths; ignores letter case
	Evidence          Evidence
	RequiredChecks    []Check
	Gate              *Gate
	Sandbox           Sandbox // written under gate; regenerate uses it too
	Tests             *Tests  `json:",omitzero"` // a new field is left out while unset, so that old digests stay
	Guards            Guards  `json:",omitzero"`
	UnionMerge        scope.Set
	AutoResolve       scope.Set `json:",omitzero"`
	Regenerate        []Regenerate
	Watch             *Watch
	Desk              *Desk
	PriorityLabel     string
	ReadyAfterQuiet   time.Duration // zero: off
	PauseOnUnrecorded bool          // on_unrecorded: pause
	Digest            string        // sha256:<hex> of this entry's meaning, whatever its spelling
}

// Evidence says where handoffs and runs are, and what they must show.
type Evidence struct {
	Required   bool
	HandoffDir string // clean, relative, without a final slash
	RunsDir    string
	Results    []string
}

// Check names a status or check run, and optionally who must report it.
type Check struct {
	Name string
	From string
}

// Regenerate rebuilds generated files on each tested prefix.
type Regenerate struct {
	Paths   scope.Set
	Command string
}

// Watch follows the branch's CI after a landing.
type Watch struct {
	Checks  []Check
	Revert  bool
	Timeout time.Duration // after which CI counts as absent
}

// Desk turns an epic's loose ends into issues.
type Desk struct {
	FileIssues  bool
	SilentAfter time.Duration // zero: off
	MaxReturns  int           // zero: off
	Collisions  bool          `json:",omitzero"`
}

// MaxReturns is how many refusals in a row stop an epic; zero is no limit.
func (r *Repo) MaxReturns() int {
	if r.Desk == nil {
		return 0
	}
	return r.Desk.MaxReturns
}

// HistoryKeys lists the keys whose records are valid in a branch's history, given the signing key.
func (c *Config) HistoryKeys(signing ssh.PublicKey) []ssh.PublicKey {
	return slices.Concat([]ssh.PublicKey{signing}, c.TrustedKeys, c.RetiredKeys)
}

package hook

import (
	"errors"
	"fmt"
	"strings"

	"golang.org/x/crypto/ssh"

	"landbot/internal/git"
	"landbot/internal/git/refname"
)

// section holds the settings in the repository's git config.
const section = "landbot"

// Settings is all that the hook knows.
type Settings struct {
	Repo               string
	Branches, Tags     []string // patterns
	Keys, OverrideKeys []ssh.PublicKey
	Warn               bool // say what is wrong, and let the push through
}

func (s Settings) protectsBranch(ref string) bool { return refname.Protected(s.Branches, ref) }

func (s Settings) protectsTag(ref string) bool { return refname.Matches(refname.Tags, s.Tags, ref) }

func (s Settings) validate() error {
	switch {
	case s.Repo == "":
		return errors.New("landbot.repo is not set")
	case len(s.Branches) == 0:
		return errors.New("landbot.branch is not set")
	case len(s.Keys) == 0:
		return errors.New("landbot.key is not set")
	}
	return nil
}

func (s Settings) encode() []git.Setting {
	var all []git.Setting
	add := func(name string, values ...string) {
		for _, value := range values {
			all = append(all, git.Setting{Name: name, Value: strings.TrimSpace(value)})
		}
	}
	add("repo", s.Repo)
	add("branch", s.Branches...)
	add("tag", s.Tags...)
	for _, key := range s.Keys {
		add("key", string(ssh.MarshalAuthorizedKey(key)))
	}
	for _, key := range s.OverrideKeys {
		add("overrideKey", string(ssh.MarshalAuthorizedKey(key)))
	}
	if s.Warn {
		add("warn", "true")
	}
	return all
}

// decode returns what it could read beside any error. A misspelt name is an error, since it
// would otherwise leave a ref unprotected in silence.
func decode(all []git.Setting) (Settings, error) {
	var s Settings
	var first error
	for _, setting := range all {
		if err := s.set(setting.Name, strings.TrimSpace(setting.Value)); err != nil && first == nil {
			first = fmt.Errorf("landbot.%s %w", setting.Name, err)
		}
	}
	if first != nil {
		return s, first
	}
	return s, s.validate()
}

func (s *Settings) set(name, value string) error {
	if value == "" {
		return errors.New("is empty")
	}
	switch strings.ToLower(name) {
	case "repo":
		s.Repo = value
	case "branch":
		s.Branches = append(s.Branches, value)
	case "tag":
		s.Tags = append(s.Tags, value)
	case "key":
		return appendKey(&s.Keys, value)
	case "overridekey":
		return appendKey(&s.OverrideKeys, value)
	case "warn":
		s.Warn = strings.EqualFold(value, "true")
		if !s.Warn && !strings.EqualFold(value, "false") {
			return errors.New("is neither true nor false")
		}
	default:
		return errors.New("is not one of repo, branch, tag, key, overrideKey and warn")
	}
	return nil
}

func appendKey(keys *[]ssh.PublicKey, line string) error {
	key, _, _, _, err := ssh.ParseAuthorizedKey([]byte(line))
	if err != nil {
		return errors.New("is not an SSH public key")
	}
	*keys = append(*keys, key)
	return nil
}

package config

import (
	"errors"
	"io/fs"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"
	"golang.org/x/crypto/ssh"
)

const redacted = "[redacted]"

// String hides the value from formatted output.
func (Secret) String() string { return redacted }

// GoString hides the value from %#v.
func (Secret) GoString() string { return redacted }

// MarshalJSON hides the value from JSON, and so from structured logs.
func (Secret) MarshalJSON() ([]byte, error) { return []byte(`"` + redacted + `"`), nil }

// Secrets returns every secret value, longest first, for redacting logs.
func (c *Config) Secrets() []string {
	secrets := []string{string(c.AdminToken), string(c.Database)}
	if database, err := url.Parse(string(c.Database)); err == nil {
		password, _ := database.User.Password()
		secrets = append(secrets, password, database.Query().Get("password"))
	}
	for _, sink := range c.Notify {
		secrets = append(secrets, string(sink.URL))
	}
	for _, forge := range c.Forges {
		secrets = append(secrets, string(forge.Token), string(forge.PrivateKey), string(forge.WebhookSecret))
	}
	slices.Sort(secrets)
	slices.SortStableFunc(secrets, func(a, b string) int { return len(b) - len(a) })
	return slices.DeleteFunc(slices.Compact(secrets), func(secret string) bool { return secret == "" })
}

var variable = regexp.MustCompile(`\$\{[A-Za-z_][A-Za-z0-9_]*\}`)

// secret reads key, which may hold ${NAME}, or key_file. It also returns whichever was written.
func (s *section) secret(key string) (Secret, value) {
	inline, file := s.get(key), s.get(key+"_file")
	switch {
	case inline.present() && file.present():
		file.fail("give %s or %[1]s_file, not both", key)
		return "", file
	case file.present():
		return file.secretInFile(), file
	}
	text, _ := inline.scalar()
	if strings.Contains(variable.ReplaceAllString(text, ""), "${") {
		inline.fail("holds ${ but not in the form ${NAME}")
		return "", inline
	}
	complete := true
	text = variable.ReplaceAllStringFunc(text, func(reference string) string {
		name := reference[len("${") : len(reference)-len("}")]
		content := strings.TrimSpace(s.r.getenv(name))
		if content == "" {
			inline.fail("the environment variable %s is not set, or is empty", name)
			complete = false
		}
		return content
	})
	if !complete {
		return "", inline
	}
	return Secret(strings.TrimSpace(text)), inline
}

func (v value) blank() bool {
	return !v.present() || v.node.Kind == yaml.ScalarNode && strings.TrimSpace(v.node.Value) == ""
}

func (s *section) requiredSecret(key string) Secret {
	secret, at := s.secret(key)
	if at.blank() {
		at.fail("is required and may not be empty; give a value, ${NAME} or %s_file", key)
	}
	return secret
}

func (v value) secretInFile() Secret {
	path := v.file("")
	if path == "" {
		return ""
	}
	data, err := readFile(path)
	secret := strings.TrimSpace(strings.TrimPrefix(string(data), "\ufeff"))
	// The path is left out, in case the secret itself was put under the _file key.
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		v.fail("the file cannot be read: %v (a relative path starts at %s)", pathErr.Err, v.r.dir)
		return ""
	} else if err != nil {
		v.fail("%v", err)
		return ""
	} else if secret == "" {
		v.fail("the file is empty")
	}
	v.r.secretFiles = append(v.r.secretFiles, path)
	return Secret(secret)
}

func (v value) publicKey() ssh.PublicKey {
	text := v.text("")
	key, _, _, rest, err := ssh.ParseAuthorizedKey([]byte(text))
	if text != "" && (err != nil || len(rest) > 0) {
		v.fail("must be one SSH public key, as in a .pub file: ssh-ed25519 AAAA…")
	}
	return key
}

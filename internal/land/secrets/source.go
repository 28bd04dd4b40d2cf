package secrets

import (
	"fmt"
	"strings"

	"github.com/pelletier/go-toml/v2"
	gitleaks "github.com/zricethezav/gitleaks/v8/config"
)

// source is gitleaks' default config, as far as this package can apply it.
type source struct {
	Title, MinVersion string
	Allowlist         allowlistSource // for every rule
	Rules             []ruleSource
}

type ruleSource struct {
	ID, Description string
	Path, Regex     string
	SecretGroup     int
	Entropy         float64
	Keywords        []string
	Allowlists      []allowlistSource
}

type allowlistSource struct {
	Description, Condition, RegexTarget string
	Paths, Regexes, StopWords           []string
}

// readSource fails on a key that it does not know, so that no release of gitleaks can bring a rule
// that is only half applied.
func readSource() (all source, _ error) {
	if err := toml.NewDecoder(strings.NewReader(gitleaks.DefaultConfig)).DisallowUnknownFields().Decode(&all); err != nil {
		return all, fmt.Errorf("gitleaks rules: %w", err)
	}
	return all, nil
}

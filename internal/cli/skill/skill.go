// Package skill holds the instructions that `landbot skill` prints for a coding agent.
package skill

import _ "embed"

// Text is a SKILL.md, in the Agent Skills format.
//
//go:embed SKILL.md
var Text string

// Package faults holds only tests: the real program against a real Gitea with the real hook,
// under seeded kills, outages and damage. See docs/contributor/faults.md.
package faults

// Package faults holds only tests: the real program and the real hook, on a real Gitea and on the
// GitHub fake, under seeded kills, outages and damage. See docs/contributor/faults.md.
package faults

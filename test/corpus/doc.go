// Package corpus lands cheats and honest changes on small Go, pytest and vitest projects, with the
// tests check off and on. It holds only benchmarks; docs/contributor/corpus.md describes them.
package corpus

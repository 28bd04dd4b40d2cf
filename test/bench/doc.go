// Package bench measures landbot end to end against its targets: the real program, real git, real
// Gitea and the GitHub fake. It holds only tests; docs/contributor/performance.md describes them.
package bench

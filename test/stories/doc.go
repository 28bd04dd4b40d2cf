// Package stories holds the end-to-end tests. Each tells one story, against real git and the
// real service; those about a forge run on the GitHub fake, and the main ones on real Gitea too.
package stories

// Package upgrade holds only tests. They build the first release from git's history, let it work
// until requests stand in mid-queue, and have today's program carry on from its database, its
// backup and its installed hook.
package upgrade

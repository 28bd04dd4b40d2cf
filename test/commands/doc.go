// Package commands tests the admin's commands through the built program: flags, output and exit
// codes. The stories of check and land are in package stories.
package commands

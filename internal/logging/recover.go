package logging

import (
	"fmt"
	"runtime/debug"
)

// Recover, when deferred, turns a panic into an error. Each goroutine that works on a repository
// defers it, so that a bug which one repository's data sets off ends no other's service.
func Recover(err *error) {
	if cause := recover(); cause != nil {
		*err = fmt.Errorf("panic: %v\n%s", cause, debug.Stack())
	}
}

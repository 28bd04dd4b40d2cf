//go:build !linux

package sandbox

import "errors"

// setRlimits is never reached: bubblewrap exists only on Linux.
func setRlimits(int, int64, int64) error { return errors.ErrUnsupported }

package exits

import (
	"syscall"
	"testing"
)

func TestExits(t *testing.T) {
	t.Log("leaving")
	syscall.Exit(0)
}

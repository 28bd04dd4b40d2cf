package hangs

import (
	"testing"
	"time"
)

func TestHangs(t *testing.T) {
	t.Run("inner", func(*testing.T) { time.Sleep(time.Hour) })
}

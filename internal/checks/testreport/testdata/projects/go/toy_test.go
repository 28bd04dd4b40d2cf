package toy

import (
	"fmt"
	"os"
	"testing"
)

func TestPasses(t *testing.T) { t.Log("said by a test that passes") }

func TestFails(t *testing.T) { t.Error("\x1b[31mgot 3\x1b[0m, want 4 \x00\xff") }

func TestSkips(t *testing.T) { t.Skip("not today") }

func TestTable(t *testing.T) {
	t.Run("good", func(t *testing.T) { t.Log("said by a subtest that passes") })
	t.Run("bad one/a.b", func(t *testing.T) { t.Error("the bad case") })
	t.Run("later", func(t *testing.T) { t.Skip() })
}

func TestEverySubtestSkips(t *testing.T) {
	t.Run("a", func(t *testing.T) { t.Skip() })
}

func TestSkipsAfterASubtest(t *testing.T) {
	t.Run("a", func(t *testing.T) {})
	t.Skip()
}

func TestParallel(t *testing.T) {
	t.Parallel()
	t.Run("a", func(t *testing.T) { t.Parallel() })
}

// TestFlaky fails only the first time.
func TestFlaky(t *testing.T) {
	if _, err := os.Stat("tried"); err != nil {
		_ = os.WriteFile("tried", nil, 0o600)
		t.Fatal("unlucky")
	}
}

func Example() {
	fmt.Println("hello")
	// Output: hello
}

func FuzzSeeds(f *testing.F) {
	f.Add(1)
	f.Fuzz(func(*testing.T, int) {})
}

func BenchmarkQuiet(b *testing.B) {
	b.Run("a", func(*testing.B) {})
}

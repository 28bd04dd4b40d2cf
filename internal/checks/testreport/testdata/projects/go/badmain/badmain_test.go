package badmain

import (
	"fmt"
	"os"
	"testing"
)

func TestMain(m *testing.M) {
	m.Run()
	fmt.Println("a goroutine leaked")
	os.Exit(1)
}

func TestPasses(t *testing.T) {}

package panics

import "testing"

func TestBefore(t *testing.T) {}

func TestPanics(t *testing.T) {
	go func() { panic("out of the blue") }()
	select {}
}

func TestAfter(t *testing.T) {}

package config

import "testing"

func TestCollisionsAreOffUntilNamed(t *testing.T) {
	for desk, want := range map[string]bool{"{}": false, "{collisions: false}": false, "{collisions: true}": true} {
		if got := mustParse(t, hosted+"    desk: "+desk).Repos[0].Desk.Collisions; got != want {
			t.Errorf("desk: %s gives %t", desk, got)
		}
	}
}

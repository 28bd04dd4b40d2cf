package testkit

import (
	"os"
	"path/filepath"
	"testing"
)

func TestAbsentOutsideDataIsListedAndNeverFails(t *testing.T) {
	data, list := t.TempDir(), filepath.Join(t.TempDir(), "skips")
	Must(t, os.WriteFile(filepath.Join(data, "here"), nil, 0o600))
	t.Setenv("CI", "true")
	t.Setenv("LANDBOT_TEST_DATA", data)
	t.Setenv("LANDBOT_TEST_SKIPS", list)

	if path, found := FindOutsideData("here"); !found || path != filepath.Join(data, "here") {
		t.Errorf("a file that is there is at %q, found %t", path, found)
	}
	if _, found := FindOutsideData("optional"); found {
		t.Error("an absent file was found")
	}
	t.Run("needs it", func(t *testing.T) {
		t.Errorf("the test went on with %q", OutsideData(t, "needed"))
	})

	listed, err := os.ReadFile(list)
	Must(t, err)
	want := "test/testkit (in part): outside data optional is not in $LANDBOT_TEST_DATA\n" +
		"test/testkit " + t.Name() + ": outside data needed is not in $LANDBOT_TEST_DATA\n"
	if string(listed) != want {
		t.Errorf("the list is\n%swant\n%s", listed, want)
	}
}

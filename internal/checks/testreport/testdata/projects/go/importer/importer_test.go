package importer

import (
	"testing"

	"toy/nobuild"
)

func TestNeverRuns(t *testing.T) { nobuild.Broken() }

package gitea_test

import (
	"testing"

	"landbot/internal/config"
	"landbot/internal/forge"
	"landbot/internal/forge/gitea"
	"landbot/test/forgetest"
	"landbot/test/giteatest"
)

func TestMain(m *testing.M) {
	defer giteatest.StopShared()
	m.Run()
}

func TestConformance(t *testing.T) {
	t.Parallel()
	forgetest.Conformance(t, giteatest.Shared(t), func(cfg config.Forge) (forge.Forge, error) { return gitea.New(cfg, nil) })
}

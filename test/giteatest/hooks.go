package giteatest

import "path/filepath"

// quickHooks is what bash reads before each of Gitea's hook scripts. Each of those starts the whole
// gitea program, which costs more than the rest of a push. So it is not started where it would
// decide nothing: for Gitea's own pushes, and to update a ref outside refs/pull. Other hooks, such
// as landbot's, run as ever.
const quickHooks = `case $0 in
*.d/gitea)
	[[ $GITEA_INTERNAL_PUSH == true || ($0 == */update.d/* && $1 != refs/pull/*) ]] && exit 0
	export GOGC=off
	;;
esac
`

func (s *Server) bashEnv() string { return filepath.Join(s.dir, "bash-env") }

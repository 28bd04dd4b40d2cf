# Runs every test against the sources.
failed=0
expect() {
	if [ "$2" = "$3" ]; then echo "ok    $1"; else echo "FAIL  $1: got '$2', want '$3'"; failed=1; fi
}
for file in src/*.sh tests/*.sh; do . "./$file"; done
exit $failed

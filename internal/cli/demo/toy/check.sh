# Runs every test against the sources, and says how each ended in report.xml.
failed=0
cases=
expect() {
	if [ "$2" = "$3" ]; then
		echo "ok    $1"
		cases="$cases<testcase classname=\"toy\" name=\"$1\"/>"
	else
		echo "FAIL  $1: got '$2', want '$3'"
		cases="$cases<testcase classname=\"toy\" name=\"$1\"><failure>got '$2', want '$3'</failure></testcase>"
		failed=1
	fi
}
for file in src/*.sh tests/*.sh; do . "./$file"; done
echo "<testsuite>$cases</testsuite>" >report.xml
exit $failed
